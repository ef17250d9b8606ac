#pragma once

#include "gpu/decode/wave_decoder.h"
#include "gpu/simulate/machine/workgroup_runner.h"
#include "gpu/simulate/run/capture_writer.h"

namespace passtrace::gpu {

/// What a workgroup did. Times count from its start.
struct WorkgroupTrace {
  Dimensions id{};
  /// Both are by wave.
  std::vector<RawWave> raw;
  std::vector<DecodedWave> decoded;
  Printed printed;
  std::vector<Race> races;
  /// The Error that stopped it, if any. Its waves are then left out.
  std::exception_ptr failure;
};

struct GridOptions {
  unsigned threads = 1;
  bool keepsRecords = false;
  bool keepsAddresses = false;
};

/// Runs all workgroups and decodes their markers, on several threads. `take` gets them one at a
/// time and in order. If it throws, the run stops and that is thrown again.
void runGrid(Program& program, const Launch& launch, const Codebook& codebook,
             const GridOptions& options, const std::function<void(WorkgroupTrace&)>& take);

} // namespace passtrace::gpu
