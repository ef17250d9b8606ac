#pragma once

#include <array>
#include <string_view>

namespace passtrace::format {

/// The remarks in which the AMDGPU back end says what a kernel needs.
constexpr std::string_view kernelRemarks = "kernel-resource-usage";

struct KernelCounter {
  /// The key in those remarks.
  std::string_view key;
  /// The name of the kernel's counter, and of its field in JSON.
  std::string_view name;
};

/// The last comes for kernels alone, and after all the others.
constexpr std::array<KernelCounter, 8> kernelCounters{{{"NumVGPR", "vgprs"},
                                                       {"NumAGPR", "agprs"},
                                                       {"NumSGPR", "sgprs"},
                                                       {"VGPRSpill", "vgpr_spills"},
                                                       {"SGPRSpill", "sgpr_spills"},
                                                       {"ScratchSize", "scratch_bytes"},
                                                       {"Occupancy", "occupancy"},
                                                       {"BytesLDS", "lds_bytes"}}};

/// Empty for a key that has no counter.
constexpr std::string_view kernelCounterFor(std::string_view key) {
  for (const KernelCounter& counter : kernelCounters)
    if (counter.key == key)
      return counter.name;
  return {};
}

} // namespace passtrace::format
