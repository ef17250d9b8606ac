#include "replay/check/findings.h"

#include "support/demangle.h"

#include <fmt/core.h>

namespace passtrace {

std::string headingOf(const Finding& finding) {
  std::string heading =
      finding.step ? fmt::format("Step {}, {}", static_cast<uint64_t>(*finding.step), finding.pass)
                   : finding.pass;
  if (!finding.unit.empty() && finding.unit != finding.file)
    heading += " on " + demangle(finding.unit);
  return fmt::format("{} ({}){}", heading, finding.file,
                     finding.check != validIrCheck ? ""
                     : finding.step                ? " left invalid IR"
                                                   : " is invalid");
}

void writeFields(Json& json, const Finding& finding) {
  json.field("check", finding.check)
      .field("step",
             finding.step ? std::optional(static_cast<uint64_t>(*finding.step)) : std::nullopt)
      .field("pass", finding.pass)
      .field("unit", finding.unit.empty() ? std::nullopt : std::optional(finding.unit))
      .field("text", finding.text)
      .field("kind", finding.kind)
      .field("file", finding.file)
      .field("heading", headingOf(finding));
}

void writeJson(Json& json, const Finding& finding) {
  writeFields(json.beginObject(), finding);
  json.endObject();
}

} // namespace passtrace
