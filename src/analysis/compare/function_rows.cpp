#include "analysis/compare/function_rows.h"

#include "analysis/compare/json_fields.h"
#include "format/checksum.h"
#include "support/demangle.h"

#include <fmt/core.h>

namespace passtrace {
namespace {

template <typename T> void writeBoth(Json& json, std::string_view name, const Both<T>& values) {
  json.field(std::string(name) + "_a", values[0]).field(std::string(name) + "_b", values[1]);
}

void writeSteps(Json& json, const Both<std::optional<StepId>>& steps) {
  writeBoth(json, "step", std::array{numberOf(steps[0]), numberOf(steps[1])});
}

std::string_view nameOf(CauseKind kind) {
  switch (kind) {
  case CauseKind::Pass: return "pass";
  case CauseKind::Pipeline: return "pipeline";
  case CauseKind::CodeGenerator: return "code-generator";
  case CauseKind::Input: return "input";
  case CauseKind::Earlier: return "earlier";
  default: return "unknown";
  }
}

} // namespace

std::string SymbolAddress::id() const {
  return fmt::format("{:016x}",
                     format::hashBytes(fmt::format("{} {} {}\n{}\n{}", process[0], process[1],
                                                   file[0], file[1], key[0])));
}

void writeJson(Json& json, const CurvePoint& point) {
  json.beginObject().field("pass", point.pass).field("level", nameOf(point.level));
  writeSteps(json, point.step);
  writeBoth(json, "size", point.size);
  writeBoth(json, "growth", point.growth);
  writeBoth(json, "time_ns", point.time);
  json.field("parting", point.parting != 0 ? std::optional(point.parting) : std::nullopt)
      .endObject();
}

void writeJson(Json& json, const Cause::Operation& operation) {
  json.beginObject().field("name", operation.name).field("change", operation.change).endObject();
}

void writeJson(Json& json, const Cause& cause) {
  json.beginObject().field("kind", nameOf(cause.kind)).field("pass", unlessEmpty(cause.pass));
  writeSteps(json, cause.step);
  json.field("reaction", unlessEmpty(cause.reaction))
      .field("reasoning", cause.reasoning)
      .field("operations", cause.operations)
      .field("diff", unifiedText(cause.diff))
      .endObject();
}

void writeJson(Json& json, const ComparedFunction& function) {
  json.beginObject()
      .field("row", "function")
      .field("id", function.address.id())
      .field("file", function.file)
      .field("unit", function.unit[0])
      .field("unit_b", function.unit[1])
      .field("name", demangle(function.unit[0]))
      .field("only_in", unlessEmpty(function.onlyIn));
  for (size_t i = 0; i < measureCount; ++i)
    writeBoth(json, measureNames[i].key, function.measures[i].of);
  json.field("curve", function.curve.empty() ? std::nullopt : std::optional(function.curve))
      .field("cause", function.cause)
      .field("note", unlessEmpty(function.note))
      .endObject();
}

} // namespace passtrace
