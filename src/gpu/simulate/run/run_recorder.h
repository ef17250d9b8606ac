#pragma once

#include "gpu/decode/dispatch_writer.h"
#include "gpu/decode/marker_log.h"
#include "gpu/simulate/run/grid.h"
#include "gpu/simulate/run/request.h"

namespace passtrace::gpu {

/// Places each workgroup in time after the last one on its compute unit, and writes it to the
/// recording and to whatever else was asked for.
class RunRecorder {
public:
  RunRecorder(const RunRequest& request, const std::string& kernel, const MarkerTable& table);

  void add(WorkgroupTrace& trace);
  void addRace(const Program& program, const Race& race, const Dimensions& workgroup);
  /// `failure` says why the run stopped early, or is empty.
  DecodedDispatch finish(std::string_view failure);

private:
  std::string kernel_;
  std::optional<CaptureWriter> capture_;
  std::optional<MarkerLog> log_;
  std::optional<DispatchWriter> writer_;
  std::array<uint64_t, computeUnitCount> busyUntil_{};
  uint64_t startAlignment_ = 1;
};

} // namespace passtrace::gpu
