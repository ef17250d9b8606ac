#pragma once

// Measurements as the command line and the viewer write them.

#include "model/process.h"

#include <set>

namespace passtrace {

/// A value that was not measured shows as "-".
std::string durationCell(std::optional<uint64_t> nanoseconds);
std::string bytesCell(std::optional<int64_t> bytes);
std::string shareCell(std::optional<uint64_t> part, std::optional<uint64_t> whole);

/// What a process's times count, such as a GPU's "cycles". Empty for nanoseconds.
std::string clockOf(const Process& process);
/// The same for a sum over processes, from their `clock` properties.
std::string commonClock(const std::set<std::string>& clocks);
std::string timeCell(std::optional<uint64_t> time, std::string_view clock);
/// Marks a measurement of something that did not finish.
std::string lowerBoundCell(const std::string& cell, bool atLeast);

/// For an axis: "cycles" or "instructions" where times count those, "steps" where they only give
/// the order, and empty for nanoseconds.
std::string_view timeUnit(const Process& process);

/// Whether a part is large enough to mention: a twentieth of the whole.
bool isNotable(std::optional<uint64_t> part, std::optional<uint64_t> whole);

} // namespace passtrace
