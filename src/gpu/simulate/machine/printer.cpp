#include "gpu/simulate/machine/printer.h"

#include "gpu/simulate/machine/printf_format.h"
#include "gpu/simulate/machine/wave.h"
#include "support/text.h"

#include <cstring>

namespace passtrace::gpu {
namespace {

constexpr size_t mostBufferBytes = 256 << 20;
constexpr uint32_t printfService = 2;

/// What `__ockl_hostcall_internal` expects. Packets lie on stacks, and are named by their index
/// plus a multiple of their count, so that none is 0.
struct Hostcalls {
  /// One for each wave that a workgroup can have.
  static constexpr uint64_t packetCount = 32;
  struct Header {
    uint64_t next;
    uint64_t lanes;
    uint32_t service;
    uint32_t isPending;
  };

  uint64_t headersAddress;
  uint64_t payloadsAddress;
  uint64_t doorbellAddress;
  uint64_t freeStack;
  uint64_t readyStack;
  uint64_t indexMask;
  /// A signal with no mailbox, so that ringing it raises no interrupt.
  uint64_t doorbell[8];
  Header headers[packetCount];
  uint8_t payloads[packetCount][mostLanes][64];
};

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

/// Undoes the escapes of LLVM's printf binding.
std::string unescapeFormat(std::string_view text) {
  constexpr std::string_view letters = "abfnrv";
  std::string format;
  while (!text.empty()) {
    const size_t letter =
        text.size() > 1 && text[0] == '\\' ? letters.find(text[1]) : std::string_view::npos;
    const bool isColon = text.starts_with("\\72");
    format += isColon ? ':' : letter != std::string_view::npos ? "\a\b\f\n\r\v"[letter] : text[0];
    text.remove_prefix(isColon ? 3 : letter != std::string_view::npos ? 2 : 1);
  }
  return format;
}

/// `description` is "COUNT:SIZE:...:FORMAT".
std::string formatOpenClEntry(std::string_view description, std::string_view arguments) {
  const std::vector<std::string_view> fields = split(description, ':');
  size_t next = 1;
  return formatPrintf(unescapeFormat(fields.back()), [&](bool /*isString*/) {
    return takeBytes(arguments,
                     next + 1 < fields.size() ? parseUnsigned(fields[next++]).value_or(0) : 0);
  });
}

std::optional<std::string_view> findFormat(const Program& program, std::string_view prefix) {
  for (const std::string_view format : program.printfFormats)
    if (format.starts_with(prefix))
      return format.substr(prefix.size());
  return std::nullopt;
}

} // namespace

void addHostcallBuffer(Program& program) {
  Allocation& allocation = addGlobal(program, "the hostcall buffer", sizeof(Hostcalls));
  allocation.isPerThread = true;
  auto& buffer = *reinterpret_cast<Hostcalls*>(allocation.bytes.data());
  buffer.headersAddress = allocation.address + offsetof(Hostcalls, headers);
  buffer.payloadsAddress = allocation.address + offsetof(Hostcalls, payloads);
  buffer.doorbellAddress = allocation.address + offsetof(Hostcalls, doorbell);
  buffer.indexMask = Hostcalls::packetCount - 1;
  for (uint64_t index = 0; index < Hostcalls::packetCount; ++index)
    buffer.headers[index].next = std::exchange(buffer.freeStack, Hostcalls::packetCount + index);
}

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
      formatPrintf(format.substr(0, format.find('\0')), [&](bool isString) {
        return isString ? takeString(arguments) : takeBytes(arguments, 8);
      });
}

/// The first slot says whether the message begins or ends, how many slots follow, and its id.
void Printer::servePacket(uint8_t* slots) {
  std::string_view packet(reinterpret_cast<const char*>(slots), 64);
  const auto descriptor = takeValue<uint64_t>(packet);
  const bool begins = (descriptor & 1) != 0;
  const uint64_t id = begins ? ++lastId_ : descriptor >> 8;
  if (begins)
    messages_[id].clear();
  append(id, packet.substr(0, (descriptor >> 5 & 7) * 8), (descriptor & 2) != 0);
  const uint64_t answer = id << 8 | (descriptor & 0xfe);
  std::memcpy(slots, &answer, sizeof answer);
}

void Printer::serveHostcalls(const Wave& wave, const Op* op) {
  auto& buffer = *reinterpret_cast<Hostcalls*>(wave.group->globals[HostcallBuffer].bytes);
  uint64_t packet = std::exchange(buffer.readyStack, 0);
  for (uint64_t served = 0; packet != 0 && served < Hostcalls::packetCount; ++served) {
    const uint64_t index = packet % Hostcalls::packetCount;
    Hostcalls::Header& header = buffer.headers[index];
    if (header.service != printfService)
      fail("{}: unsupported call to the host: service {} is not printf", describeLocation(wave, op),
           header.service);
    forEachLane(header.lanes, [&](unsigned lane) { servePacket(buffer.payloads[index][lane]); });
    header.isPending = 0;
    packet = header.next;
  }
}

uint64_t Printer::allocate(const Wave& wave, const Op* op, uint32_t bytes) {
  const size_t offset = buffer_.size();
  if (offset + bytes > mostBufferBytes)
    fail("{}: a workgroup may give printf {} bytes", describeLocation(wave, op), mostBufferBytes);
  entries_.emplace_back(offset, bytes);
  buffer_.resize(offset + bytes);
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
