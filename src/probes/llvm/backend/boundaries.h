#pragma once

namespace passtrace::llvm_probe {

/// From now on, each code generator pipeline in this process is recorded.
void watchCodeGenPipelines();

} // namespace passtrace::llvm_probe
