#pragma once

// Links from one level to the next, for compiles in which the probe could not observe them. Each
// function leaves the lines alone that `links` has.

#include "analysis/lineage/link.h"

namespace passtrace {

/// A function as the step that lowered it found it.
struct LoweringSource {
  Track* track = nullptr;
  uint32_t version = 0;
};

/// Assembly from MIR, by their order.
void inferEmission(LoweringSource source, Track& assembly, NewLinks& links);
/// MIR from LLVM IR, by source location and block.
void inferSelection(LoweringSource source, Track& machineCode, NewLinks& links);
/// LLVM IR from MLIR, by order and source location.
void inferTranslation(LoweringSource source, Track& function, NewLinks& links);

} // namespace passtrace
