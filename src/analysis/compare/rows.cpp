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

std::string Divergence::firstDiffersAt() const {
  const std::string side(letterOf(onlyIn == "a" ? 0 : 1));
  switch (kind) {
  case DivergenceKind::Input: return "(input)";
  case DivergenceKind::Unrecorded: return "(unrecorded)";
  case DivergenceKind::Reaction: return pass + " (after another unit)";
  case DivergenceKind::Pipeline: return pass + " (run only in " + side + ")";
  case DivergenceKind::Missing:
    return pass + (pass.empty() ? "" : " ") + "(exists only in " + side + ")";
  default: return pass;
  }
}

std::string_view titleOfMetric(std::string_view metric) {
  return metric == "time_ns"       ? "time"
         : metric == "alloc_bytes" ? "allocated"
         : metric == "code_bytes"  ? "code"
                                   : metric;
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
      .field("id", divergence.address.id())
      .field("file", divergence.file)
      .field("unit", divergence.unit)
      .field("name", demangle(divergence.unit))
      .field("level", nameOf(divergence.level))
      .field("kind", nameOf(divergence.kind))
      .field("pass", unlessEmpty(divergence.pass))
      .field("pipeline_name", unlessEmpty(divergence.pipelineName))
      .field("first_differs_at", divergence.firstDiffersAt())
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
      .field("label", unlessEmpty(demangle(cost.name)))
      .field("pipeline_name", unlessEmpty(cost.pipelineName))
      .field("metric", cost.metric)
      .field("title", titleOfMetric(cost.metric))
      .field("measured_in", measuredIn(cost.metric))
      .field("a", cost.a)
      .field("b", cost.b)
      .field("change", cost.change())
      .field("percent", cost.percent())
      .field("only_in", unlessEmpty(cost.onlyIn))
      .endObject();
}

} // namespace passtrace
