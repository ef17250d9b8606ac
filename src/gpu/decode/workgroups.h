#pragma once

#include "gpu/decode/wave_decoder.h"

namespace passtrace::gpu {

/// One wave's way through the barriers.
struct WaveAtBarriers {
  const Codebook* codebook = nullptr;
  uint64_t start = 0;
  uint64_t end = 0;
  std::vector<BarrierArrival> arrivals;
};

/// Splits waves of one kernel on one compute unit, in order of launch, into workgroups. A wave
/// joins those before it if it met the same number of barriers, and none of them passed one before
/// all had come. The result holds the size of each workgroup.
std::vector<size_t> inferWorkgroups(std::span<const WaveAtBarriers> waves, size_t mostWaves);

} // namespace passtrace::gpu
