#include "gpu/decode/wave_decoder.h"

#include "gpu/decode/framing.h"

#include <bit>

namespace passtrace::gpu {

void AccessTotals::add(const AccessTotals& later) {
  count += later.count;
  activeLanes += later.activeLanes;
  conflictCycles += later.conflictCycles;
  lines.touched += later.lines.touched;
  lines.ideal += later.lines.ideal;
  if (later.worstCycles <= worstCycles)
    return;
  worstCycles = later.worstCycles;
  worstExec = later.worstExec;
  worstAddresses = later.worstAddresses;
}

WaveDecoder::WaveDecoder(const Codebook& codebook, const DecoderOptions& options)
    : codebook_(codebook), options_(options), wave_{.codebook = &codebook} {}

void WaveDecoder::add(std::span<const TraceRecord> records) {
  size_t size = words_.size();
  words_.resize(size + records.size());
  times_.resize(size + records.size());
  uint64_t latest = latestTime_;
  for (const TraceRecord& record : records) {
    words_[size] = record.value;
    times_[size++] = latest = std::max(latest, record.time);
  }
  latestTime_ = latest;
  wave_.records += records.size();
  const size_t lookahead =
      options_.mayLoseRecords ? Framing::lookahead(codebook_) : codebook_.longestPayload();
  if (size > lookahead + lookahead / 4)
    decodeUpTo(size - lookahead);
}

DecodedWave WaveDecoder::finish() && {
  decodeUpTo(words_.size());
  return std::move(wave_);
}

void WaveDecoder::decodeUpTo(size_t limit) {
  size_t position = next_;
  while (position < limit) {
    const Framing framing(codebook_, words_, times_, lastExec_,
                          wave_.losses.strayRecords + wave_.losses.cutPayloads != 0);
    if (isLost_ && !framing.isFooting(position)) {
      ++wave_.losses.strayRecords;
      ++position;
      continue;
    }
    const Marker marker = codebook_.split(words_[position]);
    const Meaning* meaning = codebook_.meaningOf(marker);
    const size_t payloadWords = meaning != nullptr ? meaning->payloadWords : 0;
    const bool isUnknown = meaning == nullptr && !isPlainExit(marker);
    const bool isCut =
        payloadWords != 0 && (options_.mayLoseRecords ? !framing.isWhole(position, *meaning)
                                                      : position + payloadWords >= words_.size());
    isLost_ = isCut || (isUnknown && options_.mayLoseRecords && !framing.isUnknownMarker(position));
    if (isLost_) {
      ++(isCut ? wave_.losses.cutPayloads : wave_.losses.strayRecords);
      ++position;
      continue;
    }
    wave_.losses.unknownIds += isUnknown ? 1 : 0;
    takeMarker(marker, meaning, position);
    position += 1 + payloadWords;
  }
  next_ = std::min(position, Framing::lookbehind);
  words_.erase(words_.begin(), words_.begin() + (position - next_));
  times_.erase(times_.begin(), times_.begin() + (position - next_));
}

void WaveDecoder::takeMarker(const Marker& marker, const Meaning* meaning, size_t position) {
  const uint64_t time = times_[position];
  if (isAtBarrier_)
    wave_.arrivals.back().passedBy = time;
  const bool isBarrier = meaning != nullptr && meaning->kind == SiteKind::Barrier;
  if (isBarrier)
    wave_.arrivals.push_back({marker.id, time});
  isAtBarrier_ = isBarrier && meaning->entry->name != "barrier_signal";

  const auto payload =
      std::span(words_).subspan(position + 1, meaning != nullptr ? meaning->payloadWords : 0);
  const bool isAddressBlock = meaning != nullptr && meaning->rules;
  if (isAddressBlock) {
    takeAddresses(*meaning, payload);
    if (!options_.keepsAddresses)
      return;
  }
  wave_.events.push_back({time, marker.id, static_cast<uint16_t>(payload.size()), marker.enters,
                          marker.exitsPrevious, isAddressBlock});
  if (!payload.empty())
    wave_.payloads.insert(wave_.payloads.end(), payload.begin(), payload.end());
}

void WaveDecoder::takeAddresses(const Meaning& meaning, std::span<const uint32_t> payload) {
  const unsigned waveSize = codebook_.table().waveSize;
  const std::optional<AddressBlock> block = decodeAddressBlock(*meaning.entry, waveSize, payload);
  lastExec_ = block->exec;
  AccessTotals& totals = wave_.accesses[meaning.siteId];
  ++totals.count;
  totals.activeLanes += std::popcount(block->exec);
  if (const Space space = meaning.entry->access->space; space == Space::Lds) {
    const uint64_t cycles = conflictCycles(*meaning.rules, block->exec, block->addresses);
    totals.conflictCycles += cycles;
    if (cycles > totals.worstCycles) {
      totals.worstCycles = cycles;
      totals.worstExec = block->exec;
      totals.worstAddresses.assign(block->addresses.begin(), block->addresses.begin() + waveSize);
    }
  } else if (space != Space::Permute) {
    const CacheLines lines = cacheLines(*meaning.rules, *block);
    totals.lines.touched += lines.touched;
    totals.lines.ideal += lines.ideal;
  }
}

} // namespace passtrace::gpu
