#pragma once

#include "gpu/simulate/machine/wave.h"

namespace passtrace::gpu {

struct Launch {
  /// In workgroups.
  Dimensions grid{1, 1, 1};
  Dimensions block{1, 1, 1};
  /// Summed over the waves of one workgroup.
  uint64_t instructionLimit = 0;

  uint64_t workgroupCount() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
  uint64_t workgroupSize() const { return uint64_t{block[0]} * block[1] * block[2]; }
};

/// Workgroups take turns on the two compute units that markers are limited to by default.
constexpr unsigned computeUnitCount = 2;

/// Runs workgroups one after another on the calling thread. Runners share the program's buffers.
class WorkgroupRunner {
public:
  using TakeTrace = decltype(Workgroup::takeTrace);

  WorkgroupRunner(Program& program, const Launch& launch, TakeTrace takeTrace);
  WorkgroupRunner(const WorkgroupRunner&) = delete;
  WorkgroupRunner& operator=(const WorkgroupRunner&) = delete;

  /// Puts the waves at the start of the kernel, with their clocks at zero.
  void prepare(uint64_t workgroup);
  /// Runs them to their ends, or until `isCancelled`. Throws an Error if the kernel goes wrong.
  void run(const std::function<bool()>& isCancelled);

  const std::vector<Wave>& waves() const { return waves_; }
  /// These two tell of the workgroup so far, even if it went wrong.
  std::vector<Race> races() const;
  Printed takePrinted() { return group_.printer.take(*group_.program); }

private:
  [[noreturn]] void stopAtBarrier() const;

  Launch launch_;
  std::vector<Allocation> ownGlobals_;
  std::vector<Allocation> lds_;
  Workgroup group_;
  std::vector<Wave> waves_;
};

} // namespace passtrace::gpu
