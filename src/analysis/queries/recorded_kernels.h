#pragma once

// The AMDGPU kernels that a recorded compile gave to its code generator.

#include "model/recording.h"

namespace passtrace {

struct RecordedKernels {
  /// The step whose input or result this is.
  StepId step{};
  /// The symbols of the module's kernels.
  std::vector<std::string> kernels;
  /// The whole module, as LLVM IR.
  std::string text;
  /// The MLIR that it came from, if any. That has what LLVM IR does not say about a launch.
  std::string mlir;
};

/// The symbols of the kernels in some LLVM IR.
std::vector<std::string> kernelsDefinedIn(std::string_view text);

/// Each different module with kernels, as the code generator got it. For a process that stopped
/// before code generation, this is the module after its last step. Modules whose IR was not kept
/// are left out, which is an Error if no kernel is found.
std::vector<RecordedKernels> findRecordedKernels(const Recording& recording);

/// The module after one step. Throws an Error if it has no kernel, or its IR was not kept.
RecordedKernels kernelsAfterStep(const Recording& recording, StepId step);

} // namespace passtrace
