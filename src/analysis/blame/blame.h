#pragma once

#include "analysis/blame/history.h"

namespace passtrace {

/// Each line of the unit as it stood at `moment`, or just before its deletion, with the steps that
/// added and last changed it. Throws an Error if no IR of it was kept.
std::vector<BlamedLine> blameLines(IrStore& store, UnitId unit, Moment moment);

} // namespace passtrace
