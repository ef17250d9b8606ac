#pragma once

namespace llvm {
class DiagnosticInfoOptimizationBase;
} // namespace llvm

namespace passtrace::llvm_probe {

/// Keeps the figure in one of the AMDGPU back end's remarks on what a kernel needs.
void recordKernelFigure(const llvm::DiagnosticInfoOptimizationBase& remark);

/// For a kernel whose remarks could not be asked for.
void noteMissingKernelFigures();

} // namespace passtrace::llvm_probe
