#pragma once

#include "model/process.h"

namespace passtrace {

/// Completes what depends on a step's children: its depth, its self time and `changedInside`.
/// On entry `self` holds the recorder's time within the step.
void deriveFromNesting(std::vector<Step>& steps);

} // namespace passtrace
