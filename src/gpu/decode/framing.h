#pragma once

#include "gpu/decode/codebook.h"

#include <span>

namespace passtrace::gpu {

/// Tells headers from payloads in a wave's words, of which any may be missing. A capture does not
/// flag a loss, and a small LDS address looks just like a marker, so a payload counts as whole only
/// if what follows it makes sense too.
class Framing {
public:
  /// The words must reach `lookahead` beyond any position that is asked about, or to the wave's
  /// end.
  Framing(const Codebook& codebook, std::span<const uint32_t> words,
          std::span<const uint64_t> times, uint64_t lastExec, bool hasLosses)
      : codebook_(codebook), words_(words), times_(times), lastExec_(lastExec),
        hasLosses_(hasLosses) {}

  /// How many words before a position are looked at too, where there are any.
  static constexpr size_t lookbehind = 4;
  static size_t lookahead(const Codebook& codebook);

  /// Whether the marker at `position` has all of its payload.
  bool isWhole(size_t position, const Meaning& meaning) const;
  /// Whether an unknown word is a marker, rather than the rest of a payload whose header is lost.
  bool isUnknownMarker(size_t position) const;
  /// Whether the next word is the first sign of a loss.
  bool precedesStray(size_t position) const;
  /// Whether decoding can start again here after a loss.
  bool isFooting(size_t position) const;

private:
  /// Where a run of markers other than address blocks leads.
  struct Run {
    enum End {
      Nonsense,
      /// It goes on and on, but so could a row of equal addresses.
      Unsure,
      /// To the wave's end, or on through markers that no aligned address looks like.
      Sure,
      Block
    } end = Nonsense;
    /// For a block.
    const Meaning* block = nullptr;
    size_t position = 0;
  };
  Run followMarkers(size_t position, bool allowsUnknown) const;

  std::optional<uint64_t> execAfter(size_t header) const;
  bool isFamiliarBlock(size_t position) const;
  bool leadsToFamiliarBlock(size_t position) const;
  bool leadsOn(size_t position) const;
  bool continuesLanes(size_t position, size_t step) const;
  bool holdsImpossibleAddress(size_t header, const Meaning& meaning) const;
  bool endsInLateMarker(size_t header, const Meaning& meaning) const;

  const Codebook& codebook_;
  std::span<const uint32_t> words_;
  std::span<const uint64_t> times_;
  uint64_t lastExec_;
  /// A wave that has lost records before is doubted sooner.
  bool hasLosses_;
};

} // namespace passtrace::gpu
