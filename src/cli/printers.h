#pragma once

// How the results that several commands share look on a terminal.

#include "analysis/queries/ranking.h"
#include "analysis/queries/step_diff.h"

#include <set>

namespace passtrace::cli {

/// Empty if no line differs.
std::string diffText(const UnitDiff& diff, size_t context);
/// It says how many lines it leaves out.
void printDiff(const UnitDiff& diff, size_t context = 3, size_t maxLines = SIZE_MAX);

/// What a process's times count, such as a GPU's "cycles". Empty for nanoseconds.
std::string clockOf(const Process& process);
/// The same for a sum over processes, from their `clock` properties.
std::string commonClock(const std::set<std::string>& clocks);
std::string timeCell(std::optional<uint64_t> time, std::string_view clock);
/// Marks a measurement of something that did not finish.
std::string lowerBoundCell(const std::string& cell, bool atLeast);

void printCaveat(const Caveat& caveat);
/// Warns on standard error if what a command prints comes from a damaged recording.
void warnOfDamage(const std::vector<Caveat>& caveats);

} // namespace passtrace::cli
