#pragma once

// Passes copy whole blocks, and simplify a little as they go. So a copy shows as a run of new
// instructions that is like a run of old ones.

#include "analysis/lineage/link.h"

namespace passtrace {

struct CopySource {
  Track* track = nullptr;
  std::shared_ptr<const Snapshot> lines;
  /// It is known to have been copied from, so that even a short run counts.
  bool isCallee = false;
};

/// Links those of `added` that are copies, or with `widens` vector forms, of lines of the sources.
void matchCopies(const Snapshot& now, std::span<const Snapshot::Line* const> added,
                 std::span<const CopySource> sources, bool widens, NewLinks& links);

} // namespace passtrace
