#include "analysis/queries/cells.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {

std::string durationCell(std::optional<uint64_t> nanoseconds) {
  return nanoseconds ? formatDuration(*nanoseconds) : "-";
}

std::string bytesCell(std::optional<int64_t> bytes) {
  return bytes ? formatBytes(*bytes) : "-";
}

std::string shareCell(std::optional<uint64_t> part, std::optional<uint64_t> whole) {
  if (!part || whole.value_or(0) == 0)
    return "-";
  return fmt::format("{:.1f}%", 100.0 * static_cast<double>(*part) / static_cast<double>(*whole));
}

std::string clockOf(const Process& process) {
  return commonClock({std::string(process.property(format::property::clock))});
}

std::string commonClock(const std::set<std::string>& clocks) {
  std::set<std::string> labels;
  for (const std::string& clock : clocks)
    labels.insert(clock == "none" ? "" : printable(clock));
  return labels.size() > 1 ? "mixed ticks" : labels.empty() ? "" : *labels.begin();
}

std::string timeCell(std::optional<uint64_t> time, std::string_view clock) {
  return time && !clock.empty() ? fmt::format("{} {}", formatCount(*time), clock)
                                : durationCell(time);
}

std::string lowerBoundCell(const std::string& cell, bool atLeast) {
  return atLeast && cell != "-" ? "at least " + cell : cell;
}

std::string_view timeUnit(const Process& process) {
  const std::string_view clock = process.property(format::property::clock);
  const auto hasOrderOnly = [](const Step& step) {
    return !step.timed && step.status != StepStatus::Unfinished;
  };
  if (clock == "none" ||
      (std::ranges::none_of(process.steps, [](const Step& step) { return step.timed; }) &&
       std::ranges::any_of(process.steps, hasOrderOnly)))
    return "steps";
  return clock;
}

bool isNotable(std::optional<uint64_t> part, std::optional<uint64_t> whole) {
  return part.value_or(0) != 0 && whole && *part >= *whole / 20;
}

} // namespace passtrace
