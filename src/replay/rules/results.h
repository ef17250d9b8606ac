#pragma once

#include "model/process.h"
#include "replay/rules/rule.h"
#include "support/json.h"

namespace passtrace {

constexpr std::string_view rulesCheck = "rules";

enum class RuleStatus : uint8_t { Holds, Broken, Unchecked };

/// "holds", "broken", "unchecked".
std::string_view nameOf(RuleStatus status);

struct Judgement {
  RuleStatus status{};
  /// What was measured, or what stood in the way.
  std::string text;
  /// The step that decided against the rule, if one did.
  std::optional<StepId> step;
  std::string pass;
};

/// One rule on one function of one compile. Without a function, the rule could not be checked.
struct RuleResult {
  Rule rule;
  std::string unit;
  std::string file;
  Judgement judgement;
};

/// A line of the table of results. It points into them.
struct RuleRow {
  const Rule* rule = nullptr;
  RuleStatus status{};
  std::string found;
  std::optional<StepId> step;
  std::string unit;
};

/// For each rule, a row for each function that does not keep it, or else one for all. `mostRows`
/// limits those of one rule and status.
std::vector<RuleRow> ruleRowsOf(std::span<const RuleResult> results, size_t mostRows);

void writeJson(Json& json, const RuleResult& result);

} // namespace passtrace
