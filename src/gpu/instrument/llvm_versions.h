#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

/// Everything in which LLVM 19 to 22 differ for us.

#if LLVM_VERSION_MAJOR >= 22
#define PASSTRACE_PASS_PLUGIN_HEADER "llvm/Plugins/PassPlugin.h"
#else
#define PASSTRACE_PASS_PLUGIN_HEADER "llvm/Passes/PassPlugin.h"
#endif

namespace llvm {
class LLVMTargetMachine;
class TargetMachine;
} // namespace llvm

namespace passtrace::gpu {

/// The class that has `createPassConfig`.
#if LLVM_VERSION_MAJOR >= 20
using CodeGenMachine = llvm::TargetMachine;
#else
using CodeGenMachine = llvm::LLVMTargetMachine;
#endif

/// The module's triple, in the form that `TargetRegistry` takes.
#if LLVM_VERSION_MAJOR >= 21
inline llvm::Triple tripleOf(const llvm::Module& module) {
  return module.getTargetTriple();
}
#else
inline std::string tripleOf(const llvm::Module& module) {
  return module.getTargetTriple();
}
#endif

/// Before LLVM 21, the scheduler can crash where a variable's location follows a `sched.barrier`.
constexpr bool schedulingBarriersAllowDebugInfo = LLVM_VERSION_MAJOR >= 21;

/// The tag that limits a fence to some address spaces was renamed. Each LLVM ignores the other.
constexpr const char* fenceSpaceTags[] = {"amdgpu-as", "amdgpu-synchronize-as"};

} // namespace passtrace::gpu
