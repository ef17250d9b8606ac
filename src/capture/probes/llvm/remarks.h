#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace passtrace::llvm_probe {

/// Records the remarks of the module's context from now on: all under `--decisions`, and otherwise
/// those on an AMDGPU kernel's needs. The host's own handler still gets exactly those that it asked
/// for. Call it again whenever the host may have set a new handler.
void recordRemarks(const llvm::Module& module);

} // namespace passtrace::llvm_probe
