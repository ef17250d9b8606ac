#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/CodeGen.h>

namespace passtrace::gpu {

/// The back end gives some private arrays a place in LDS, unless a marker is in the way. This runs
/// its pass for that beforehand, so that their accesses can be marked. It returns the new
/// variables: each is an array with an element for every work-item, and has the metadata
/// `passtrace.private`.
std::vector<llvm::GlobalVariable*> movePrivateArraysToLds(llvm::Module& module,
                                                          llvm::ArrayRef<llvm::Function*> functions,
                                                          llvm::CodeGenOptLevel level);

} // namespace passtrace::gpu
