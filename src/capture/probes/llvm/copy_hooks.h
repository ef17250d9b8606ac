#pragma once

namespace passtrace::llvm_probe {

class ModuleTracker;

/// Hooks the functions of LLVM that copy and vectorise instructions, once. That changes its code,
/// so it is done only when lineage was asked for. Where it cannot be done, copies are inferred.
void hookCopying();

/// The module in which this thread's copies are made from now on, or null.
void noteCopiesIn(ModuleTracker* module);

} // namespace passtrace::llvm_probe
