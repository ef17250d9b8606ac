#pragma once

#include "format/layout.h"

namespace passtrace::format {

/// Sums of a finished process's events, appended afterwards. No compiler writes this lane, and
/// nothing is lost without it. See analysis/queries/totals.h.
constexpr Lane totalsLane{5};

} // namespace passtrace::format
