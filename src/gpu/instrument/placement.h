#pragma once

#include "gpu/instrument/plan.h"

namespace passtrace::gpu {

/// A marker between two accesses keeps the back end from merging them. This moves each such marker
/// to before the first of them or, if its address is not known there yet, to after the last. The
/// sites end up in the order of their instructions.
void placeAroundMerges(FunctionPlan& plan, const EmittedCode& code);

} // namespace passtrace::gpu
