#pragma once

#include "gpu/simulate/run/grid.h"

namespace passtrace::gpu {

/// Triton and IREE multiply whole tiles, read the rows that a mask left unwritten, and then drop
/// what came of them. In their kernels, such a read is a fault only if the results depend on it.
class PaddingReads {
public:
  /// Takes the buffers as they are before the run.
  explicit PaddingReads(const Program& program) : initial_(program.globals) {}

  /// Takes over the reads of unwritten LDS of a workgroup that did not go wrong otherwise.
  void setAside(WorkgroupTrace& trace);

  /// If there were any, runs the grid again with other bytes in LDS. Returns the first workgroup's
  /// if that changes a buffer or causes a fault, and else none. The buffers end up as they were.
  WorkgroupTrace findHarmful(Program& program, const Launch& launch, const Codebook& codebook,
                             unsigned threads) const;

private:
  std::vector<Allocation> initial_;
  WorkgroupTrace first_;
};

} // namespace passtrace::gpu
