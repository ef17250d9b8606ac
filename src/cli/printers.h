#pragma once

// How the results that several commands share look on a terminal.

#include "analysis/queries/cells.h"
#include "analysis/queries/ranking.h"
#include "analysis/queries/step_diff.h"

namespace passtrace::cli {

/// Empty if no line differs.
std::string diffText(const UnitDiff& diff, size_t context);
/// It says how many lines it leaves out.
void printDiff(const UnitDiff& diff, size_t context = 3, size_t maxLines = SIZE_MAX);

void printCaveat(const Caveat& caveat);
/// Warns on standard error if what a command prints comes from a damaged recording.
void warnOfDamage(const std::vector<Caveat>& caveats);

} // namespace passtrace::cli
