#include "replay/origins/requests.h"

#include "analysis/queries/step_diff.h"
#include "capture/recorder/origin_requests.h"

#include <fmt/format.h>
#include <set>

namespace passtrace {
namespace {

/// The places, before the step, of the lines that it may have changed in place. Catching a change
/// is slow, so where lines have ids these are only the ones that are asked about.
std::set<uint32_t> linesToCatch(IrStore& store, const Step& step, UnitId unit,
                                std::span<const LinePlace> asked) {
  if (!store.keptAt(unit, step.before))
    return {};
  std::set<LineId> ids;
  std::set<uint32_t> results;
  for (const LinePlace& place : asked) {
    ids.insert(store.linesAt(unit, place.moment).head(place.index).id);
    if (place.moment > step.before)
      results.insert(place.index);
  }
  const UnitId after = store.keptAt(unit, step.after) ? unit : UnitId::None;
  const UnitDiff diff = diffUnit(store, {unit, step.before}, {after, step.after});
  std::set<LineId> survivors;
  for (const IrLine& line : diff.after)
    survivors.insert(line.id);
  std::set<uint32_t> places;
  for (const ir::DiffLine& line : diff.lines) {
    if (line.kind == ir::DiffLine::Added)
      continue;
    const IrLine& old = diff.before[line.before];
    // A line whose operand was replaced may have the text that it had.
    const bool mayDiffer =
        line.kind == ir::DiffLine::Removed || results.contains(diff.after[line.after].index);
    if (old.id != LineId::None ? ids.contains(old.id) && survivors.contains(old.id) : mayDiffer)
      places.insert(old.index);
  }
  return places;
}

/// Which of the runs with its key a step is, or 0 if that depends on how threads take turns.
uint64_t runNumberOf(const Process& process, std::span<const uint64_t> unitKeys, StepIndex index) {
  const Step& step = process.steps[index];
  const auto keyOf = [&](const Step& run) { return unitKeys[static_cast<size_t>(run.unit)]; };
  uint64_t number = 0;
  for (StepIndex i = 0; i < process.steps.size(); ++i) {
    const Step& other = process.steps[i];
    if (keyOf(other) != keyOf(step) ||
        process.pass(other.pass).name != process.pass(step.pass).name)
      continue;
    if (other.unit != step.unit && other.thread != step.thread)
      return 0;
    number += i <= index ? 1 : 0;
  }
  return number;
}

} // namespace

std::vector<uint64_t> unitKeysOf(const Process& process) {
  std::vector<uint64_t> keys(process.units.size());
  for (size_t i = 1; i < keys.size(); ++i) {
    const Unit& unit = process.units[i];
    keys[i] = recorder::unitKey(keys[static_cast<size_t>(unit.parent)], unit.kind, unit.name);
  }
  return keys;
}

std::string requestsFor(IrStore& store, std::span<const OriginQuestion> questions) {
  const Process& process = store.process();
  std::map<std::pair<StepIndex, UnitId>, std::vector<LinePlace>> asked;
  for (const OriginQuestion& question : questions)
    asked[{static_cast<uint64_t>(question.step) - process.firstStepId, question.place.unit}]
        .push_back(question.place);
  const std::vector<uint64_t> keys = unitKeysOf(process);
  std::map<StepIndex, uint64_t> runNumbers;
  std::string text;
  for (auto& [key, places] : asked) {
    const auto [index, unit] = key;
    const Step& step = process.steps[index];
    if (!runNumbers.contains(index))
      runNumbers[index] = runNumberOf(process, keys, index);
    std::ranges::sort(places, {}, &LinePlace::moment);
    text += fmt::format(
        "{} {} {}",
        recorder::stepKey(keys[static_cast<size_t>(step.unit)], process.pass(step.pass).name),
        runNumbers[index], keys[static_cast<size_t>(unit)]);
    for (const uint32_t line : linesToCatch(store, step, unit, places))
      text += fmt::format(" {}", line);
    text += '\n';
  }
  return text;
}

} // namespace passtrace
