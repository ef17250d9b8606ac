#pragma once

#include "support/name_filter.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace passtrace::gpu {

using FunctionSet = llvm::SetVector<llvm::Function*>;

/// The functions to instrument, in the module's order: all of them, or the kernels that the filter
/// matches and what those call. Where other kernels call such a function too, it is copied, so that
/// they stay as they are.
FunctionSet selectFunctions(llvm::Module& module, const NameFilter& kernels);

/// clang puts the body of an OpenCL kernel in a function of its own.
bool isKernelBody(llvm::StringRef symbol);

/// The symbol that the user knows a function by: that of the kernel for a kernel's body, and that
/// of the original for a copy.
llvm::StringRef sourceSymbol(const llvm::Function& function);

} // namespace passtrace::gpu
