#include "analysis/advice/advice.h"

#include "analysis/advice/dominant_function.h"
#include "analysis/advice/extern_templates.h"
#include "analysis/advice/precompiled_headers.h"
#include "analysis/queries/cells.h"
#include "analysis/queries/cost.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

namespace passtrace {
namespace {

/// A change must save this much, and this part of the build, to be worth making.
constexpr uint64_t leastSavingNs = 10'000'000;
constexpr uint64_t leastPartOfBuild = 500;

/// What a plain compile would have taken.
uint64_t workOf(const Process& process) {
  uint64_t inSteps = 0;
  for (const Step& step : process.steps)
    inSteps += step.selfTime().value_or(0);
  const uint64_t notWork =
      waitOf(process).value_or(0) + counterOf(process, format::counter::recorderTime).value_or(0);
  return std::max(inSteps, process.end - std::min(process.end, notWork));
}

} // namespace

std::string_view nameOf(Advice::Kind kind) {
  switch (kind) {
  case Advice::Precompile: return "precompile";
  case Advice::ExternTemplate: return "extern-template";
  default: return "dominant-function";
  }
}

void writeJson(Json& json, const Advice& advice) {
  json.beginObject()
      .field("kind", nameOf(advice.kind))
      .field("name", advice.name)
      .field("symbol", advice.symbol)
      .field("saving_ns", advice.saving)
      .field("text", advice.text)
      .field("lines", advice.lines);
  json.key("files").beginArray();
  for (const FileName& file : advice.files)
    json.value(file.path);
  json.endArray().endObject();
}

BuildAdvice advise(const Recording& recording) {
  BuildAdvice advice{.caveats = recording.caveats()};
  PrecompiledHeaders headers;
  ExternTemplates templates;
  std::mutex lock;
  recording.visitInParallel([&](const Process& process) {
    const std::scoped_lock guard(lock);
    for (const Caveat& caveat : process.caveats)
      addCaveat(advice.caveats, caveat);
    if (process.state != ProcessState::Finished ||
        !process.property(format::property::clock).empty()) {
      ++advice.leftOut;
      return;
    }
    const uint64_t work = workOf(process);
    advice.buildTime += work;
    const FrontendTimes frontend(process);
    const FunctionTimes functions = functionTimesOf(process);
    headers.add(process, frontend);
    templates.add(process, frontend, functions);
    if (std::optional<Advice> dominant = adviseOnDominantFunction(process, functions, work))
      advice.rows.push_back(std::move(*dominant));
  });

  const uint64_t least = std::max(leastSavingNs, advice.buildTime / leastPartOfBuild);
  std::erase_if(advice.rows, [&](const Advice& row) { return row.saving < least; });
  std::ranges::move(headers.advise(least), std::back_inserter(advice.rows));
  std::ranges::move(templates.advise(least), std::back_inserter(advice.rows));
  for (Advice& row : advice.rows)
    std::ranges::sort(row.files, {}, &FileName::path);
  std::ranges::sort(advice.rows, [](const Advice& a, const Advice& b) {
    return std::tie(b.saving, a.name) < std::tie(a.saving, b.name);
  });
  return advice;
}

std::string describeSaving(const Advice& advice, uint64_t buildTime) {
  return fmt::format("{} ({})", formatDuration(advice.saving), shareCell(advice.saving, buildTime));
}

std::string describeLeftOut(const BuildAdvice& advice) {
  return advice.leftOut == 0 ? ""
                             : fmt::format("left out {} that did not finish or had no times",
                                           plural(advice.leftOut, "process"));
}

std::string describeEstimates(const BuildAdvice& advice) {
  return fmt::format("The compiles took {}. Each saving is an estimate for that change alone.",
                     formatDuration(advice.buildTime));
}

} // namespace passtrace
