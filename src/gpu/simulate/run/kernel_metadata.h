#pragma once

#include "gpu/simulate/run/request.h"
#include "gpu/simulate/translate/kernel_module.h"

namespace passtrace::gpu {

/// What a kernel's compiler says about launching it.
struct KernelMetadata {
  std::optional<Dimensions> block;
  /// Empty if the user has to give it.
  std::optional<Dimensions> grid = Dimensions{1, 1, 1};
  uint64_t ldsBytes = 0;
  /// 0 for the target's usual size.
  unsigned waveSize = 0;
  /// The runtime adds a buffer for each after the user's arguments, with so many bytes for each
  /// workgroup.
  std::vector<uint64_t> hiddenBuffers;
  /// Of the user's arguments. Empty if unknown.
  std::vector<std::string> parameterNames;
  /// See PaddingReads.
  bool readsPadding = false;
};

/// From the IR, and for Triton and IREE from the files beside it or from the request's MLIR.
KernelMetadata readMetadata(const KernelModule& module, const RunRequest& request);

} // namespace passtrace::gpu
