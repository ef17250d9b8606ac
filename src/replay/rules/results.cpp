#include "replay/rules/results.h"

#include "analysis/compare/json_fields.h"

namespace passtrace {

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
