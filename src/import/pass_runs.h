#pragma once

// Pairs the dumps before and after each run of a pass, and finds how each run ended.

#include "import/dump_series.h"

namespace passtrace::importers {

using RunIndex = uint32_t;
constexpr RunIndex noRun = UINT32_MAX;
constexpr uint32_t noDump = UINT32_MAX;

struct PassRun {
  /// The dumps before and after it. It has at least one.
  uint32_t before = noDump;
  uint32_t after = noDump;
  /// With no dump after it: the first dump that is known to come after its end, if it lasts beyond
  /// the next one.
  uint32_t lastsUntil = 0;
  /// MLIR's inliner, if this run may be nested in it and lacks a dump on one side.
  RunIndex inliner = noRun;
  /// A run with no dump before it that failed because this one did.
  RunIndex failedAround = noRun;
  StepStatus status = StepStatus::Ok;
  bool saidUnchanged = false;
  /// Its dumps may be mixed with those of another operation of that name, on another thread.
  bool overlapsNamesake = false;

  bool isPaired() const { return before != noDump && after != noDump; }
  uint32_t firstDump() const { return std::min(before, after); }
};

struct PassRuns {
  std::vector<PassRun> all;
  /// By dump.
  std::vector<RunIndex> ofDump;
  /// No pass that changed something ran without a dump.
  bool hasEveryPass = false;
  /// The run in which the compiler stopped, if it stopped early in one that has a dump.
  RunIndex stoppedIn = noRun;
};

PassRuns findRuns(const DumpSeries& series, Compile& compile);

} // namespace passtrace::importers
