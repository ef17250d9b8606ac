#include "gpu/decode/marker_log.h"

#include "support/error.h"

#include <cstring>

namespace passtrace::gpu {
namespace {

std::string_view actionOf(const Event& event) {
  if (event.enters)
    return event.exitsPrevious ? "exit_enter" : "enter";
  return event.exitsPrevious ? "exit" : "point";
}

template <typename Lanes>
void writeLanes(Json& json, std::string_view key, const Lanes& lanes, uint64_t exec,
                unsigned waveSize) {
  json.key(key).beginArray();
  for (unsigned lane = 0; lane < waveSize; ++lane)
    json.value((exec >> lane & 1) != 0 ? std::optional(lanes[lane]) : std::nullopt);
  json.endArray();
}

void writeAddresses(Json& json, const MarkerEntry& entry, unsigned waveSize,
                    std::span<const uint32_t> payload) {
  const AddressBlock block = *decodeAddressBlock(entry, waveSize, payload);
  json.field("compact", entry.form == BlockForm::Compact);
  writeLanes(json, "addresses", block.addresses, block.exec, waveSize);
  if (!isBuffer(entry.access->space))
    return;
  json.field("base", block.descriptor % (uint64_t{1} << 48) + block.scalarOffset);
  if (entry.access->space == Space::StructBuffer)
    writeLanes(json, "indices", block.indices, block.exec, waveSize);
}

} // namespace

MarkerLog::MarkerLog(std::string path) : path_(std::move(path)), file_(path_, std::ios::binary) {
  check();
}

void MarkerLog::add(std::string_view dispatch, std::string_view name, const DecodedWave& wave,
                    uint64_t timeOffset) {
  const Codebook& codebook = *wave.codebook;
  std::span<const uint32_t> payloads = wave.payloads;
  for (const Event& event : wave.events) {
    const Meaning* meaning = codebook.find(event.id);
    const MarkerEntry* site = meaning != nullptr ? codebook.find(meaning->siteId)->entry : nullptr;
    json_.beginObject()
        .field("dispatch", dispatch)
        .field("wave", name)
        .field("time", event.time + timeOffset)
        .field("event", actionOf(event))
        .field("id", site != nullptr ? site->id : event.id)
        .field("name", site != nullptr ? site->name : std::optional<std::string_view>());
    const auto payload = payloads.first(event.payloadWords);
    payloads = payloads.subspan(event.payloadWords);
    if (event.isAddressBlock)
      writeAddresses(json_, *meaning->entry, codebook.table().waveSize, payload);
    else if (!payload.empty())
      json_.field("payload", std::vector(payload.begin(), payload.end()));
    file_ << json_.endObject().take() << '\n';
  }
  check();
}

void MarkerLog::close() {
  file_.close();
  check();
}

void MarkerLog::check() {
  if (!file_)
    fail("cannot write {}: {}", path_, std::strerror(errno));
}

} // namespace passtrace::gpu
