#include "analysis/compare/rows.h"

#include "analysis/compare/json_fields.h"
#include "support/demangle.h"

#include <fmt/core.h>

namespace passtrace {

std::string_view nameOf(DivergenceKind kind) {
  switch (kind) {
  case DivergenceKind::Input: return "input";
  case DivergenceKind::Result: return "result";
  case DivergenceKind::Reaction: return "reaction";
  case DivergenceKind::Pipeline: return "pipeline";
  case DivergenceKind::Unrecorded: return "unrecorded";
  default: return "missing";
  }
}

std::string Divergence::text() const {
  const std::string_view side = letterOf(onlyIn == "a" ? 0 : 1);
  switch (kind) {
  case DivergenceKind::Input: return "The input differs, so no pass is to blame.";
  case DivergenceKind::Result:
    return fmt::format("The unit was the same before {}, and differs after it.", pass);
  case DivergenceKind::Reaction:
    return fmt::format("The unit was the same before {}, but that pass also reads {}, which "
                       "differed already.",
                       pass, demangle(follows));
  case DivergenceKind::Pipeline: return fmt::format("Only {} ran {} at this point.", side, pass);
  case DivergenceKind::Unrecorded: return "It came to differ in a step whose IR was not kept.";
  default: return fmt::format("Only {} has this unit.", side);
  }
}

std::optional<double> CostChange::percent() const {
  if (!change() || *a == 0)
    return std::nullopt;
  return 100 * static_cast<double>(*change()) / static_cast<double>(*a);
}

void writeJson(Json& json, const Stop& stop) {
  json.beginObject()
      .field("row", "stop")
      .field("side", stop.side == 0 ? "a" : "b")
      .field("file", unlessEmpty(stop.file))
      .field("step", stop.step)
      .field("pass", unlessEmpty(stop.pass))
      .field("unit", unlessEmpty(stop.unit))
      .field("text", stop.text)
      .endObject();
}

void writeJson(Json& json, const Divergence& divergence) {
  json.beginObject()
      .field("row", "divergence")
      .field("file", divergence.file)
      .field("unit", divergence.unit)
      .field("level", nameOf(divergence.level))
      .field("kind", nameOf(divergence.kind))
      .field("pass", unlessEmpty(divergence.pass))
      .field("step_a", numberOf(divergence.stepA))
      .field("step_b", numberOf(divergence.stepB))
      .field("only_in", unlessEmpty(divergence.onlyIn))
      .field("same_at_end", divergence.sameAtEnd)
      .field("follows", unlessEmpty(divergence.follows))
      .field("text", divergence.text())
      .field("diff", unifiedText(divergence.diff))
      .endObject();
}

void writeJson(Json& json, const CostChange& cost) {
  json.beginObject()
      .field("row", "cost")
      .field("by", cost.by)
      .field("name", unlessEmpty(cost.name))
      .field("metric", cost.metric)
      .field("a", cost.a)
      .field("b", cost.b)
      .field("change", cost.change())
      .field("percent", cost.percent())
      .field("only_in", unlessEmpty(cost.onlyIn))
      .endObject();
}

void writeJson(Json& json, const Comparison& comparison) {
  json.beginObject()
      .field("units_compared", comparison.unitsCompared)
      .field("units_not_compared", comparison.unitsNotCompared)
      .field("units_without_definitions", comparison.unitsWithoutDefinitions)
      .field("ignored", ir::whatIsIgnored(comparedEquality))
      .field("warnings", comparison.warnings)
      .field("stops", comparison.stops)
      .field("order", measureNames[static_cast<size_t>(comparison.order)].key)
      .field("functions", comparison.functions)
      .field("divergences", comparison.divergences)
      .field("costs", comparison.costs)
      .endObject();
}

} // namespace passtrace
