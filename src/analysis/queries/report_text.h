#pragma once

// The sentences of a report, for a terminal, for its JSON and for the viewer.

#include "analysis/queries/report.h"

namespace passtrace {

struct Total {
  /// "Time", "Memory" or "Code".
  std::string label;
  /// The figure that `text` starts with.
  std::string value;
  std::string text;
};

void writeJson(Json& json, const Total& total);

/// "2 processes (clang-22, ld.lld)"
std::string describeProcesses(const Report& report);
/// Those that were measured.
std::vector<Total> describeTotals(const Report& report);
std::vector<std::string> describeOutcomes(const Report& report);
Statement describeProblem(const Recording& recording, const Problem& problem);
/// One for each blow-up.
std::vector<Statement> describeGrowth(const Report& report);

struct KernelColumn {
  std::string title;
  std::function<std::optional<int64_t>(const GpuKernel&)> amount;
  std::function<std::string(const GpuKernel&)> cell;
};

std::vector<KernelColumn> kernelColumns();
std::string describeKernel(const GpuKernel& kernel);
constexpr std::string_view occupancyNote =
    "Occupancy is in waves per SIMD, and leaves out any LDS that is added at launch.";

} // namespace passtrace
