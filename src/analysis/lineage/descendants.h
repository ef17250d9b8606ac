#pragma once

#include "analysis/lineage/ancestry.h"

namespace passtrace {

/// What became of some lines, within their level and process.
struct Descendants {
  struct Line {
    Life life;
    /// To another of the lines.
    std::optional<Link> link;
  };
  /// A line that an inlined function had, and that the caller did not get.
  struct Folded {
    Life line;
    Track* caller = nullptr;
    uint32_t version = 0;
  };

  /// The given ones, and then their copies and replacements in order of time.
  std::vector<Line> lines;
  std::vector<Folded> folded;
};

Descendants findDescendants(Ancestry& ancestry, TrackSet& tracks, std::span<const Life> lines);

} // namespace passtrace
