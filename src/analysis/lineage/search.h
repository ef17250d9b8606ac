#pragma once

#include "analysis/lineage/track_set.h"

namespace passtrace {

/// What a user asks of a line. It must meet all that is set.
struct LineChoice {
  std::optional<std::string> text;
  std::optional<SourceLine> source;
  /// A source variable whose value or address the line gives, or that it loads or stores.
  std::optional<std::string> variable;
};

struct FoundLines {
  std::vector<Life> lines;
  /// Whether there was IR to search, and whether any of it had a source location.
  bool sawIr = false;
  bool sawLocations = false;
  /// Instructions whose location the recording never defines, so that `LineChoice::source` could
  /// not be checked.
  uint64_t unlocated = 0;
};

/// The lines of these units that met the choice at some time in their lives.
FoundLines findLines(TrackSet& tracks, std::span<const UnitId> units, const LineChoice& choice);

/// The instructions of one version that meet it, in order.
std::vector<Life> findInstructions(Track& track, uint32_t version, const LineChoice& choice);

} // namespace passtrace
