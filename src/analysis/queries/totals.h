#pragma once

// What `report` and `top` need of a process. A finished process keeps it at the end of its file,
// so that a build can be summed without decompressing its steps.

#include "analysis/queries/growth.h"
#include "analysis/queries/shares.h"
#include "format/lane_reader.h"
#include "model/recording.h"

namespace passtrace {

struct ProcessSummary {
  std::string tool;
  /// The property of that name.
  std::string clock;
  uint64_t steps = 0;
  uint64_t versions = 0;
  /// Its time is the lifetime, with the waits.
  Cost cost;
  std::optional<uint64_t> recorderTime;
  bool hasProblems = false;
  bool hasGpuKernels = false;
  std::vector<Caveat> caveats;
  std::vector<BlowUp> blowUps;
};

/// Reads the kept totals if they were made from just the events that the file now holds, and
/// otherwise loads the steps.
class ProcessTotals {
public:
  ProcessTotals(const Recording& recording, size_t index);

  size_t index() const { return index_; }
  const ProcessSummary& summary() const { return summary_; }
  /// The result must not outlive this.
  Shares sharesBy(RankBy by);
  /// Loads it at the first call.
  const Process& process();

private:
  bool readSummary();

  const Recording& recording_;
  size_t index_;
  /// Empty unless the kept totals can be used.
  std::optional<format::LaneReader> kept_;
  ProcessSummary summary_;
  std::optional<Process> process_;
  std::optional<ShareMaker> maker_;
};

/// Calls `visit` for every process, on several threads and in any order.
void visitTotals(const Recording& recording, const std::function<void(ProcessTotals&)>& visit);

/// Appends its totals to each finished, undamaged process file that has none. A file that cannot be
/// read or written is left as it is.
void keepTotals(const Recording& recording);

} // namespace passtrace
