#pragma once

#include "gpu/instrument/instrument.h"

namespace passtrace::gpu {

/// Prints what was done to a module, and leaves a note of it for `gpu instrument`.
void reportSummary(const llvm::Module& module, const Summary& summary);

} // namespace passtrace::gpu
