#pragma once

#include "model/recording.h"
#include "support/json.h"

namespace passtrace {

/// What the AMDGPU back end says that a kernel needs.
struct GpuKernel {
  std::string symbol;
  std::string file;
  /// "gfx942". Empty if unknown.
  std::string device;
  /// The step that printed it, which tells apart kernels of one name.
  std::optional<uint64_t> step;
  /// By the names in format/kernel_counters.h. One that the compiler left open is absent.
  std::map<std::string, int64_t, std::less<>> figures;
  /// The LDS that Triton asks for at launch, which is in neither `lds_bytes` nor `occupancy`.
  std::optional<uint64_t> dynamicLdsBytes;

  std::optional<int64_t> figure(std::string_view name) const;
};

/// In the order in which they were compiled.
std::vector<GpuKernel> findGpuKernels(const Recording& recording, const Process& process);

/// Those that spill come first, then those with the lowest occupancy.
void sortWorstFirst(std::vector<GpuKernel>& kernels);

void writeJson(Json& json, const GpuKernel& kernel);

} // namespace passtrace
