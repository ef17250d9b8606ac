#pragma once

// Passes copy whole blocks, and simplify a little as they go. So a copy shows as a run of new
// instructions that is like a run of old ones.

#include "analysis/lineage/link.h"
#include "analysis/lineage/rewrite.h"

namespace passtrace {

struct CopySource {
  Track* track = nullptr;
  std::shared_ptr<const Snapshot> lines;
  /// It is known to have been copied from, so that even a short run counts.
  bool isCallee = false;
  /// If the lines are the same function's before the step.
  const Rewrite* rewrite = nullptr;
};

enum class CopyKind : uint8_t { Plain, Vector };

/// Links those of `added` that are copies of lines of the sources.
void matchCopies(const Snapshot& now, std::span<const Snapshot::Line* const> added,
                 std::span<const CopySource> sources, CopyKind kind, NewLinks& links);

} // namespace passtrace
