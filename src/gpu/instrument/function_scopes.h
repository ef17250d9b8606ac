#pragma once

#include "gpu/instrument/selection.h"
#include "gpu/markers/settings.h"

namespace passtrace::gpu {

/// Puts placeholders at the entry and the exit of each device function above the threshold.
void addFunctionScopes(const FunctionSet& functions, FunctionThreshold threshold,
                       Ordering ordering);

/// Moves the function's fixed-size variables to its very start, and returns what follows them.
/// Behind a branch, they would be allocated at run time.
llvm::Instruction* gatherVariables(llvm::Function& function);

} // namespace passtrace::gpu
