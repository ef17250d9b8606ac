#pragma once

// viewer/src/data/timeline-types.ts describes these answers.

#include "view/catalog.h"

namespace passtrace::view {

/// Every step and phase, and the heap curve.
std::string timelineAnswer(const Process& process);

/// For each compile, how many of its steps a search finds. It matches as the page's
/// `matchingSteps` does, and so saves the page from loading a whole build.
std::string matchesAnswer(const Recording& recording, const Catalog& catalog,
                          std::string_view query);

} // namespace passtrace::view
