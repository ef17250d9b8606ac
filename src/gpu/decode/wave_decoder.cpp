#include "gpu/decode/wave_decoder.h"

#include <bit>

namespace passtrace::gpu {
namespace {

/// The shortest address block has this many.
constexpr size_t burstGaps = 4;
constexpr unsigned payloadsUntilTrusted = 8;

} // namespace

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
  if (size <= lookahead + lookahead / 4)
    return;
  decodeUpTo(size - lookahead);
  const size_t done = next_ - std::min(next_, Framing::lookbehind);
  words_.erase(words_.begin(), words_.begin() + done);
  times_.erase(times_.begin(), times_.begin() + done);
  next_ -= done;
}

DecodedWave WaveDecoder::finish() && {
  const bool isShort = next_ == 0;
  decodeUpTo(words_.size());
  if (isShort && hasLosses_ && options_.mayLoseRecords) {
    // All of it is still here, so what came before the first sign of a loss can be doubted too.
    for (size_t position = 0; position < times_.size(); ++position)
      measureBurst(position);
    wave_ = {.codebook = &codebook_, .records = wave_.records};
    next_ = lastExec_ = 0;
    isLost_ = isAtBarrier_ = false;
    probation_ = payloadsUntilTrusted;
    decodeUpTo(words_.size());
  }
  return std::move(wave_);
}

void WaveDecoder::decodeUpTo(size_t limit) {
  size_t position = next_;
  while (position < limit) {
    const Framing framing(codebook_, words_, times_, lastExec_, hasLosses_);
    if (isLost_ && !framing.isFooting(position)) {
      measureBurst(position++);
      ++wave_.losses.strayRecords;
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
      measureBurst(position++);
      hasLosses_ = true;
      probation_ = payloadsUntilTrusted;
      continue;
    }
    if (options_.mayLoseRecords && isDoubtful(framing, meaning, position)) {
      ++wave_.losses.doubtful;
      wave_.losses.strayRecords += payloadWords;
    } else {
      probation_ -= probation_ != 0 && payloadWords != 0 ? 1 : 0;
      wave_.losses.unknownIds += isUnknown ? 1 : 0;
      takeMarker(marker, meaning, position);
    }
    position += 1 + payloadWords;
  }
  next_ = position;
}

void WaveDecoder::measureBurst(size_t position) {
  if (position + burstGaps < times_.size())
    burst_ = std::min(burst_, times_[position + burstGaps] - times_[position]);
}

/// A wave sends a payload in one burst, and does some work between markers. So a word that follows
/// or precedes another closely may be an address, and a payload with a pause may be two.
bool WaveDecoder::isDoubtful(const Framing& framing, const Meaning* meaning, size_t position) {
  if (codebook_.longestPayload() < burstGaps)
    return false;
  const auto followsPause = [&](size_t at) {
    return at == 0 || at == times_.size() || times_[at] - times_[at - 1] > burst_;
  };
  if (meaning == nullptr || meaning->payloadWords == 0) {
    if (probation_ == 0 && !framing.precedesStray(position))
      return false;
    measureBurst(position);
    return !followsPause(position + 1) || (probation_ != 0 && !followsPause(position));
  }
  if (probation_ == 0)
    return false;
  measureBurst(position);
  for (size_t word = 1; word <= meaning->payloadWords; ++word)
    if (followsPause(position + word))
      return true;
  return !followsPause(position) || !followsPause(position + 1 + meaning->payloadWords);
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
