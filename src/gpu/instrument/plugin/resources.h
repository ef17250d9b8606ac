#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/CodeGen.h>

#include <map>
#include <string>

namespace passtrace::gpu {

/// What the back end makes of one kernel, as figures by name. One that it does not know is absent.
using KernelResources = std::map<std::string, uint64_t>;
using ModuleResources = std::map<std::string, KernelResources>;

enum class SourceMarkers { Keep, Remove };

/// Compiles a copy of the module. That happens in another process, so that a failure in the back
/// end costs only the figures, which are then empty.
ModuleResources measureResources(const llvm::Module& module, llvm::CodeGenOptLevel level,
                                 SourceMarkers markers);

/// "VGPRs 12 -> 14, SGPRs 20, ...", with an arrow for each figure that changed.
std::string describeChange(const KernelResources& before, const KernelResources& after);

} // namespace passtrace::gpu
