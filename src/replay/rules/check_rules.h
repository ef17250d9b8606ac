#pragma once

#include "replay/engine/consent.h"
#include "replay/rules/results.h"

namespace passtrace {

/// At least one result for each rule, in the order of the rules. It replays the compiles that lack
/// what a rule needs. No rule holds for want of a measurement.
std::vector<RuleResult> checkRules(const Recording& recording, std::span<const Rule> rules,
                                   const AskToRun& ask,
                                   const std::function<void(std::string_view)>& progress);

} // namespace passtrace
