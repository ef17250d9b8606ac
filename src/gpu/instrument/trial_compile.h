#pragma once

#include "format/gpu_emitted_record.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/CodeGen.h>

#include <map>
#include <memory>
#include <optional>

namespace llvm {
class TargetMachine;
}

namespace passtrace::gpu {

/// What the back end makes of one kernel, as figures by name. One that it does not know is absent.
using KernelResources = std::map<std::string, uint64_t>;
using ModuleResources = std::map<std::string, KernelResources>;
/// The other names are those of LLVM's `kernel-resource-usage` remarks.
constexpr const char* codeBytesKey = "CodeBytes";

/// A memory instruction of the machine code, and the IR that it was made from.
struct EmittedAccess {
  /// It has no name if the back end made something of the anchor that we cannot follow.
  EmittedInstruction instruction;
  bool writes = false;
  /// The access from whose address its offset counts.
  llvm::Instruction* anchor = nullptr;
  /// The accesses that it does the work of, or part of it. The anchor is one of them.
  std::vector<llvm::Instruction*> members;
  /// Where it runs. Null if that is in a block of the back end's own.
  llvm::BasicBlock* block = nullptr;
};

struct Trial {
  ModuleResources resources;
  std::vector<EmittedAccess> accesses;
  /// Memory instructions that come from no access of the IR.
  uint32_t untraced = 0;
};

struct TrialOptions {
  llvm::CodeGenOptLevel level = llvm::CodeGenOptLevel::Default;
  /// If set, the other kernels are left out.
  const llvm::Function* kernel = nullptr;
  /// Debug info takes time, and may move a register or two.
  bool keepsDebugInfo = true;
};

/// Null if this LLVM has no AMDGPU back end.
std::unique_ptr<llvm::TargetMachine> machineFor(const llvm::Module& module,
                                                llvm::CodeGenOptLevel level);

/// Compiles a copy of the module, less its source markers. That happens in another process, so
/// that a failure in the back end costs only the result.
std::optional<Trial> compileTrial(llvm::Module& module, const TrialOptions& options);

} // namespace passtrace::gpu
