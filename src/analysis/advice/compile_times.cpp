#include "analysis/advice/compile_times.h"

#include "analysis/queries/cost.h"
#include "format/waits.h"

#include <algorithm>

namespace passtrace {

FrontendTimes::FrontendTimes(const Process& process) {
  const auto isFrontend = [&](const Step& step) {
    return process.pass(step.pass).level == Level::Frontend;
  };
  total.resize(process.steps.rend() -
               std::find_if(process.steps.rbegin(), process.steps.rend(), isFrontend));
  uint64_t lastEnd = 0;
  for (size_t i = total.size(); i-- > 0;) {
    const Step& step = process.steps[i];
    total[i] += step.self;
    if (step.parent != noStep)
      total[step.parent] += total[i];
    if (process.unit(process.ownerOf(step.unit)).kind == format::unit_kind::instantiation)
      lastEnd = std::max(lastEnd, step.end);
  }
  const auto phase = std::ranges::find(process.phases, "frontend", &Phase::name);
  if (phase == process.phases.end() || lastEnd == 0 || lastEnd >= phase->end ||
      lastEnd <= phase->start)
    return;
  // Waits outside steps are known only for the phase as a whole.
  const double waited = static_cast<double>(
      counterOf(process, std::string(format::counter::waitedInPhase) + phase->name).value_or(0));
  const double running = 1 - std::min(1.0, waited / static_cast<double>(phase->end - phase->start));
  makingIr = static_cast<uint64_t>(running * static_cast<double>(phase->end - lastEnd));
}

FunctionTimes functionTimesOf(const Process& process) {
  std::vector<FunctionTime> byUnit(process.units.size());
  for (const Step& step : process.steps) {
    FunctionTime& function = byUnit[static_cast<size_t>(process.ownerOf(step.unit))];
    const Pass& pass = process.pass(step.pass);
    function.time += step.selfTime().value_or(0);
    function.irPasses += pass.level == Level::Llvm && !pass.container && !step.skipped ? 1 : 0;
  }
  FunctionTimes functions;
  for (size_t i = 1; i < byUnit.size(); ++i) {
    const Unit& unit = process.units[i];
    if (byUnit[i].time == 0 || !unit.isSymbol ||
        (unit.level != Level::Llvm && unit.level != Level::Mir))
      continue;
    FunctionTime& sum = functions.try_emplace(unit.name, static_cast<UnitId>(i)).first->second;
    sum.time += byUnit[i].time;
    sum.irPasses += byUnit[i].irPasses;
  }
  return functions;
}

} // namespace passtrace
