#pragma once

// Tells the pass that makes two compiles part from the passes that only react to it, by running one
// side's passes on the other side's IR.

#include "analysis/compare/stages.h"
#include "replay/engine/consent.h"

namespace passtrace {

struct CauseOptions {
  /// Otherwise it says only what the recordings show.
  bool mayReplay = true;
  /// Asked before running options or plugins from someone else's recording.
  AskToRun mayRun;
  std::function<void(std::string_view)> progress;
};

/// Why the sizes part at that row. What stands in the way gives `CauseKind::Unknown`.
Cause findCause(const PairedPipelines& pipelines, size_t row, const CauseOptions& options);

} // namespace passtrace
