#include "replay/rules/results.h"

#include "analysis/compare/json_fields.h"
#include "support/demangle.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {
namespace {

RuleRow ruleRowOf(const RuleResult& result, bool isOnlyFunction) {
  const Judgement& judgement = result.judgement;
  const bool ruleNamesIt = isOnlyFunction && demangleName(result.unit) == result.rule.function;
  return {&result.rule, judgement.status,
          result.unit.empty() || ruleNamesIt
              ? judgement.text
              : fmt::format("{} in {}: {}", demangle(result.unit), result.file, judgement.text),
          judgement.step, result.unit};
}

/// The results are those of one rule.
void addRuleRows(std::span<const RuleResult> results, size_t mostRows, std::vector<RuleRow>& rows) {
  const Rule* rule = &results[0].rule;
  const size_t before = rows.size();
  for (const RuleStatus status : {RuleStatus::Broken, RuleStatus::Unchecked}) {
    size_t count = 0;
    for (const RuleResult& result : results)
      if (result.judgement.status == status && ++count <= mostRows)
        rows.push_back(ruleRowOf(result, results.size() == 1));
    if (count > mostRows)
      rows.push_back(
          {rule, status, fmt::format("({} more with --json)", formatCount(count - mostRows))});
  }
  if (rows.size() == before)
    rows.push_back(results.size() == 1 ? ruleRowOf(results[0], /*isOnlyFunction=*/true)
                                       : RuleRow{rule, RuleStatus::Holds,
                                                 "for " + plural(results.size(), "function")});
}

} // namespace

std::vector<RuleRow> ruleRowsOf(std::span<const RuleResult> results, size_t mostRows) {
  std::vector<RuleRow> rows;
  while (!results.empty()) {
    const size_t count = std::ranges::count(
        results, results[0].rule.line, [](const RuleResult& result) { return result.rule.line; });
    addRuleRows(results.first(count), mostRows, rows);
    results = results.subspan(count);
  }
  return rows;
}

std::string_view nameOf(RuleStatus status) {
  return status == RuleStatus::Holds    ? "holds"
         : status == RuleStatus::Broken ? "broken"
                                        : "unchecked";
}

void writeJson(Json& json, const RuleResult& result) {
  json.beginObject()
      .field("check", rulesCheck)
      .field("step", numberOf(result.judgement.step))
      .field("pass", unlessEmpty(result.judgement.pass))
      .field("unit", unlessEmpty(result.unit))
      .field("text", result.judgement.text)
      .field("kind", result.rule.name)
      .field("file", unlessEmpty(result.file))
      .field("status", nameOf(result.judgement.status))
      .field("rule", result.rule.text)
      .field("line", result.rule.line)
      .endObject();
}

} // namespace passtrace
