#include "analysis/compare/summary.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {

Headline headlineOfFunctions(const Comparison& comparison, size_t ranked) {
  if (ranked != 0)
    return {fmt::format("{} changed, from A to B", plural(ranked, "function"))};
  const std::string unknown = comparison.stops.empty()
                                  ? comparison.irWarning
                                  : "a compile stopped, so what its functions would be is unknown";
  if (comparison.functionsMeasured == 0)
    return {"No function was measured in both recordings", unknown};
  return {fmt::format("No change of size in {}", plural(comparison.functionsMeasured, "function")),
          unknown.empty() && !comparison.divergences.empty() ? "the IR diverges all the same"
                                                             : unknown};
}

Headline headlineOfDivergences(const Comparison& comparison) {
  const uint64_t count = comparison.divergences.size();
  if (count != 0)
    return {fmt::format("The IR diverges in {} of {}", formatCount(count),
                        plural(std::max(comparison.unitsCompared, count), "unit"))};
  if (comparison.unitsCompared == 0)
    return {"No IR was compared", comparison.irWarning};
  return {fmt::format("No divergence in {}", plural(comparison.unitsCompared, "unit")),
          comparison.irWarning.empty() ? "each went through the same versions in both"
                                       : comparison.irWarning};
}

Headline headlineOfCosts(const Comparison& comparison) {
  if (comparison.costs.empty())
    return {"No cost is known",
            "neither recording has the time, memory or code of a whole compile"};
  return {"The totals, and each pass, unit and decision whose cost changed"};
}

std::vector<FirstCause> firstCausesOf(std::span<const Divergence> divergences) {
  std::map<std::string, uint64_t> counts;
  for (const Divergence& row : divergences)
    ++counts[row.firstDiffersAt()];
  std::vector<FirstCause> causes;
  causes.reserve(counts.size());
  for (const auto& [text, units] : counts)
    causes.push_back({text, units});
  std::ranges::stable_sort(causes, std::greater(), &FirstCause::units);
  return causes;
}

void writeJson(Json& json, const Headline& headline) {
  json.beginObject().field("title", headline.title).field("text", headline.text).endObject();
}

void writeJson(Json& json, const FirstCause& cause) {
  json.beginObject().field("text", cause.text).field("units", cause.units).endObject();
}

} // namespace passtrace
