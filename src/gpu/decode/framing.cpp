#include "gpu/decode/framing.h"

#include <bit>

namespace passtrace::gpu {
namespace {

constexpr uint32_t allOnes = UINT32_MAX;
constexpr size_t longestRun = 8;
constexpr size_t execWords = 2;

bool hasFittingFlags(const Marker& marker, const Meaning& meaning) {
  return meaning.isScope() || (!marker.enters && !marker.exitsPrevious);
}

} // namespace

size_t Framing::lookahead(const Codebook& codebook) {
  return (2 * longestRun + 3) * (codebook.longestPayload() + 1) + execWords;
}

std::optional<uint64_t> Framing::execAfter(size_t header) const {
  if (header + execWords >= words_.size())
    return std::nullopt;
  const uint64_t exec = words_[header + 1] | uint64_t{words_[header + 2]} << 32;
  const bool isPossible = exec != 0 && (codebook_.table().waveSize == 64 || exec <= allOnes);
  return isPossible ? std::optional(exec) : std::nullopt;
}

Framing::Run Framing::followMarkers(size_t position, bool allowsUnknown) const {
  bool sawScope = false;
  bool sawUnknown = false;
  for (size_t count = 0; count < longestRun && position < words_.size(); ++count) {
    const uint32_t word = words_[position];
    const Marker marker = codebook_.split(word);
    const Meaning* meaning = codebook_.meaningOf(marker);
    const bool isUnknown = meaning == nullptr && !isPlainExit(marker);
    // Half of a usual EXEC is 0 or all ones.
    if (isUnknown ? !allowsUnknown || word == 0 || word == allOnes
                  : meaning != nullptr && !hasFittingFlags(marker, *meaning))
      return {};
    if (meaning != nullptr && meaning->rules)
      return {execAfter(position) ? Run::Block : Run::Nonsense, meaning, position};
    sawUnknown |= isUnknown;
    sawScope |= !isUnknown && (marker.enters || marker.exitsPrevious);
    position += 1 + (meaning != nullptr ? meaning->payloadWords : 0);
  }
  if (position >= words_.size())
    return {position == words_.size() ? Run::Sure : Run::Nonsense};
  return {sawScope ? Run::Sure : sawUnknown ? Run::Nonsense : Run::Unsure};
}

/// A header, and then an EXEC that is unlike a pair of addresses: the first so many lanes, or the
/// same as last time.
bool Framing::isFamiliarBlock(size_t position) const {
  const std::optional<uint64_t> exec = execAfter(position);
  if (!exec || ((*exec & (*exec + 1)) != 0 && *exec != lastExec_) || words_[position] % 4 != 0)
    return false;
  const Meaning* meaning = codebook_.meaningOf(codebook_.split(words_[position]));
  return meaning != nullptr && meaning->rules;
}

bool Framing::leadsToFamiliarBlock(size_t position) const {
  const Run run = followMarkers(position, false);
  return run.end == Run::Sure || (run.end == Run::Block && isFamiliarBlock(run.position));
}

/// Weaker evidence: the next block ends at a marker too.
bool Framing::leadsOn(size_t position) const {
  const Run run = followMarkers(position, true);
  if (run.end != Run::Block || isFamiliarBlock(run.position))
    return run.end != Run::Nonsense;
  return followMarkers(run.position + 1 + run.block->payloadWords, true).end != Run::Nonsense;
}

/// Whether a word is what the lanes before it lead one to expect, where each has `step` words.
bool Framing::continuesLanes(size_t position, size_t step) const {
  return position >= 2 * step && words_[position] - words_[position - step] ==
                                     words_[position - step] - words_[position - 2 * step];
}

/// The next block's EXEC, where the high word of an active lane's address should be.
bool Framing::holdsImpossibleAddress(size_t header, const Meaning& meaning) const {
  const Space space = meaning.entry->access->space;
  if (meaning.entry->form != BlockForm::Full || (space != Space::Lds && space != Space::Global))
    return false;
  const size_t wordsPerLane = space == Space::Global ? 2 : 1;
  const uint32_t* highWords = &words_[header + execWords + wordsPerLane];
  for (uint64_t lanes = *execAfter(header); lanes != 0; lanes &= lanes - 1)
    if (highWords[std::countr_zero(lanes) * wordsPerLane] == allOnes)
      return true;
  return false;
}

/// A block that lost as many words as there are plain markers after it ends in the right place. It
/// shows in a last word that is a marker, breaks the lanes' pattern and comes after a pause.
bool Framing::endsInLateMarker(size_t header, const Meaning& meaning) const {
  constexpr uint64_t pauseFactor = 3;
  const bool isFull = meaning.entry->form == BlockForm::Full;
  if (!isFull && !hasLosses_)
    return false;
  const size_t last = header + meaning.payloadWords;
  const auto isMarker = [&](size_t position) {
    const Marker marker = codebook_.split(words_[position]);
    const Meaning* other = codebook_.meaningOf(marker);
    return other == nullptr ? isPlainExit(marker)
                            : !other->rules && hasFittingFlags(marker, *other);
  };
  const size_t step = meaning.entry->access->space == Space::Global ? 2 : 1;
  if (!isMarker(last) || (isFull && !hasLosses_ && continuesLanes(last, step)))
    return false;
  size_t first = last;
  while (last - first < longestRun && first > header + execWords && isMarker(first - 1))
    --first;
  const auto longestPause = [&](size_t from, size_t to) {
    uint64_t pause = 0;
    for (size_t position = from; position <= to; ++position)
      pause = std::max(pause, times_[position] - times_[position - 1]);
    return pause;
  };
  return longestPause(first, last) > pauseFactor * longestPause(header + 1, first - 1);
}

bool Framing::isWhole(size_t position, const Meaning& meaning) const {
  const size_t end = position + 1 + meaning.payloadWords;
  if (end > words_.size())
    return false;
  if (meaning.rules && (!execAfter(position) || holdsImpossibleAddress(position, meaning) ||
                        endsInLateMarker(position, meaning)))
    return false;
  Framing after = *this;
  after.lastExec_ = meaning.rules ? *execAfter(position) : lastExec_;
  if (!hasLosses_ && after.leadsToFamiliarBlock(end))
    return true;
  for (size_t inside = position + 1; inside < end; ++inside)
    if (after.isFamiliarBlock(inside))
      return false;
  return !meaning.rules || after.leadsOn(end);
}

bool Framing::isUnknownMarker(size_t position) const {
  return codebook_.longestPayload() == 0 || leadsOn(position);
}

bool Framing::precedesStray(size_t position) const {
  if (++position == words_.size())
    return false;
  const Marker next = codebook_.split(words_[position]);
  return !isPlainExit(next) && codebook_.meaningOf(next) == nullptr && !isUnknownMarker(position);
}

bool Framing::isFooting(size_t position) const {
  if (isFamiliarBlock(position))
    return true;
  // Addresses are nearly always aligned. So an aligned word may be a last lane, and an odd EXEC is
  // most likely real.
  if (words_[position] % 4 == 0 && (continuesLanes(position, 1) || continuesLanes(position, 2)))
    return false;
  if (leadsToFamiliarBlock(position))
    return true;
  const Run run = followMarkers(position, false);
  return run.end == Run::Block && words_[run.position + 1] % 2 != 0 && leadsOn(position);
}

} // namespace passtrace::gpu
