#pragma once

#include "gpu/instrument/plan.h"
#include "gpu/instrument/target.h"

namespace passtrace::gpu {

/// Adds the code for every site of a plan whose entries have their ids.
void emitMarkers(llvm::Module& module, const Plan& plan, const GpuTarget& target,
                 const Settings& settings);

} // namespace passtrace::gpu
