#include "format/lane_reader.h"

#include "support/error.h"

#include <zstd.h>

#include <algorithm>
#include <utility>

namespace passtrace::format {

LaneReader::LaneReader(const ProcessFile& file, Lane lane)
    : path_(file.path()), chunks_(file.chunksOf(lane).begin(), file.chunksOf(lane).end()),
      mapping_(file.map()) {
  for (const ProcessFile::Entry& chunk : chunks_)
    rawSize_ += chunk.header.rawSize;
  if (rawSize_ > maxLaneSize)
    fail("{} holds {} bytes of one kind of record, past the limit of 4 GiB", file.path().string(),
         rawSize_);
}

std::string_view LaneReader::storedBytes(const ProcessFile::Entry& chunk) const {
  const std::string_view bytes = mapping_->bytes();
  return bytes.substr(std::min<uint64_t>(chunk.offset, bytes.size()), chunk.header.storedSize);
}

bool LaneReader::isIntact(const ProcessFile::Entry& chunk) const {
  return !chunk.tail.empty() ||
         static_cast<uint32_t>(hashBytes(storedBytes(chunk))) == chunk.header.payloadChecksum;
}

bool LaneReader::decompress(const ProcessFile::Entry& chunk, char* records) const {
  if (!chunk.tail.empty()) {
    chunk.tail.copy(records, chunk.tail.size());
    return true;
  }
  if (!isIntact(chunk))
    return false;
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                                ZSTD_freeDCtx);
  if (!context)
    throw std::bad_alloc();
  const std::string_view stored = storedBytes(chunk);
  return ZSTD_decompressDCtx(context.get(), records, chunk.header.rawSize, stored.data(),
                             stored.size()) == chunk.header.rawSize;
}

std::optional<std::string_view> LaneReader::read(const ProcessFile::Entry& chunk,
                                                 std::string& buffer) const {
  const size_t size = chunk.header.rawSize;
  if (buffer.size() < size) {
    if (!isIntact(chunk))
      return std::nullopt;
    buffer.resize(size);
  }
  return decompress(chunk, buffer.data()) ? std::optional(std::string_view(buffer.data(), size))
                                          : std::nullopt;
}

void LaneReader::Losses::noteDamaged() {
  addCaveat(caveats_,
            {"damaged_chunks", name_ + " has a chunk that fails its checksum and is left out"});
}

bool LaneReader::Losses::followsGap(const ChunkHeader& header) {
  const uint32_t expected = std::exchange(stream_, header.stream) == header.stream ? expected_ : 0;
  expected_ = header.sequence + 1;
  if (header.sequence != expected)
    addCaveat(caveats_, {"missing_chunks", name_ + " lacks records in the middle"});
  return header.sequence != expected;
}

} // namespace passtrace::format
