#include "gpu/simulate/machine/printer.h"

#include "gpu/simulate/machine/hostcalls.h"
#include "gpu/simulate/machine/opencl_printf.h"
#include "gpu/simulate/machine/printf_format.h"
#include "gpu/simulate/machine/wave.h"
#include "support/text.h"

#include <cstring>

namespace passtrace::gpu {
namespace {

constexpr size_t mostBufferBytes = 256 << 20;
constexpr uint32_t printfService = 2;

template <typename Number> Number takeValue(std::string_view& bytes) {
  Number number = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&number), sizeof number));
  return number;
}

std::string_view takeBytes(std::string_view& bytes, size_t count) {
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(taken.size());
  return taken;
}

/// With its NUL and its padding to 8 bytes.
std::string_view takeString(std::string_view& bytes) {
  return takeBytes(bytes, std::min(bytes.find('\0'), bytes.size()) / 8 * 8 + 8);
}

std::optional<std::string_view> findFormat(const Program& program, std::string_view prefix) {
  for (const std::string_view format : program.printfFormats)
    if (format.starts_with(prefix))
      return format.substr(prefix.size());
  return std::nullopt;
}

} // namespace

uint64_t Printer::begin(bool isError) {
  messages_[++lastId_] = std::string(8, '\0').replace(0, 1, 1, isError ? 1 : 0);
  return lastId_;
}

void Printer::append(uint64_t id, std::string_view bytes, bool isLast) {
  const auto found = messages_.find(id);
  if (found == messages_.end())
    return;
  found->second.append(bytes).append(-bytes.size() % 8, '\0');
  if (!isLast)
    return;
  std::string_view message = found->second;
  const bool isError = (takeValue<uint64_t>(message) & 1) != 0;
  const std::string_view format = takeString(message);
  printHipMessage(isError, format, message);
  messages_.erase(found);
}

void Printer::printHipMessage(bool isError, std::string_view format, std::string_view arguments) {
  (isError ? printed_.errors : printed_.output) +=
      formatPrintf(format.substr(0, format.find('\0')), [&](PrintfArgument kind) {
        return kind == PrintfArgument::String ? takeString(arguments) : takeBytes(arguments, 8);
      });
}

/// The first word says whether the message begins or ends, how many words follow, and its id.
void Printer::serveSlot(uint8_t* slot) {
  std::string_view packet(reinterpret_cast<const char*>(slot), hostcallSlotBytes);
  const auto descriptor = takeValue<uint64_t>(packet);
  const bool begins = (descriptor & 1) != 0;
  const uint64_t id = begins ? ++lastId_ : descriptor >> 8;
  if (begins)
    messages_[id].clear();
  append(id, packet.substr(0, (descriptor >> 5 & 7) * 8), (descriptor & 2) != 0);
  const uint64_t answer = id << 8 | (descriptor & 0xfe);
  std::memcpy(slot, &answer, sizeof answer);
}

void Printer::serveHostcalls(const Wave& wave, const Op* op) {
  servePackets(wave, [&](uint32_t service, uint8_t* slot) {
    if (service != printfService)
      fail("{}: unsupported call to the host: service {} is not printf", describeLocation(wave, op),
           service);
    serveSlot(slot);
  });
}

uint64_t Printer::allocate(const Wave& wave, const Op* op, uint32_t bytes) {
  const size_t offset = buffer_.size();
  if (offset + bytes > mostBufferBytes)
    fail("{}: a workgroup may give printf {} bytes", describeLocation(wave, op), mostBufferBytes);
  entries_.emplace_back(offset, bytes);
  while (buffer_.size() < offset + bytes)
    buffer_ += unwrittenWord;
  Region& region = wave.group->globals[PrintfBuffer];
  region.bytes = reinterpret_cast<uint8_t*>(buffer_.data());
  region.size = buffer_.size();
  return region.address + offset;
}

void Printer::printEntry(const Program& program, std::string_view entry) {
  const auto head = takeValue<uint32_t>(entry);
  // HIP's formats all have the id 0. Its head holds the size and two flags.
  if (!findFormat(program, "0:0:")) {
    if (const auto description = findFormat(program, fmt::format("{}:", head)))
      printed_.output += formatOpenClEntry(*description, entry);
    return;
  }
  const std::string_view format =
      (head & 2) == 0
          ? takeString(entry)
          : findFormat(program, fmt::format("0:0:{:x},", takeValue<uint64_t>(entry))).value_or("");
  printHipMessage((head & 1) != 0, format, entry);
}

Printed Printer::take(const Program& program) {
  for (const auto& [offset, size] : entries_)
    printEntry(program, std::string_view(buffer_).substr(offset, size));
  entries_.clear();
  buffer_.clear();
  messages_.clear();
  return std::exchange(printed_, {});
}

} // namespace passtrace::gpu
