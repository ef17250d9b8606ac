#pragma once

// What a list of decisions lacks, and why.

#include "analysis/decisions/query.h"

namespace passtrace {

struct NoDecisions {
  std::string reason;
  /// What would get some, or empty.
  std::string command;
};

/// For a recording that has none.
NoDecisions explainNoDecisions(const Recording& recording);

/// Empty if the remarks have their source locations.
std::string noteOnLocations(const DecisionReport& report);

void writeJson(Json& json, const NoDecisions& none);

} // namespace passtrace
