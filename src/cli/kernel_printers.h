#pragma once

#include "analysis/queries/gpu_kernels.h"
#include "analysis/queries/register_pressure.h"

namespace passtrace::cli {

/// The table of `report`. It prints nothing if there are no kernels.
void printGpuKernels(const std::vector<GpuKernel>& kernels);

/// ": live VGPRs 24 -> 40, SGPRs 18 -> 16", with only what changed, or nothing.
std::string describePressure(const std::optional<PressureChange>& change);

} // namespace passtrace::cli
