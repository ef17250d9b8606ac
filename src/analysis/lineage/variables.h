#pragma once

#include "analysis/lineage/track.h"

namespace passtrace {

/// By life: whether the line ever gave the value or the address of a source variable of this name,
/// or loaded or stored it. Debug records say so, and so do the names that a frontend gives.
std::vector<bool> linesOfVariable(Track& track, std::string_view name);

} // namespace passtrace
