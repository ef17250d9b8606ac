#include "analysis/compare/compile.h"

#include "analysis/compare/back_end.h"
#include "analysis/queries/report.h"
#include "analysis/queries/selection.h"
#include "model/assembly_store.h"

#include <algorithm>

namespace passtrace {
namespace {

std::string pathOf(const Process& process, UnitId id) {
  std::string path;
  for (; id != UnitId::None && !process.unit(id).isFile; id = process.unit(id).parent) {
    const Unit& unit = process.unit(id);
    if (unit.members.empty())
      path +=
          (unit.isSymbol ? std::string(withoutLtoSuffix(unit.name)) : unit.kind + unit.name) + '\0';
  }
  return path;
}

/// The properties that decide which versions of a unit are kept.
auto versionFiltersOf(const Process& process) {
  auto filters = process.properties;
  std::erase_if(filters, [](const auto& entry) {
    return !entry.first.starts_with(format::property::filterPrefix) || entry.first == "filter-unit";
  });
  return filters;
}

} // namespace

Compile::Compile(const Recording& recording, Process loaded)
    : recording(recording), process(std::move(loaded)),
      store(recording.file(process.index), process), wasCutShort(!findProblems(process).empty()),
      hasFilter(passtrace::hasFilter(process)),
      keepsEveryVersion(versionFiltersOf(process).empty()),
      lowerings_(groupByLowering(process, successionsOf(process))),
      stepsByUnit_(process.units.size()), children_(process.units.size()),
      inBackEnd_(backEndSteps(process)) {
  for (const Counter& counter : process.counters)
    counters_[counter.name][counter.unit] += counter.value;
  for (size_t i = 1; i < process.units.size(); ++i)
    children_[static_cast<size_t>(process.units[i].parent)].push_back(static_cast<UnitId>(i));
  addSymbols();
  sharedLevels_ = levels_;
  for (StepIndex i = 0; i < process.steps.size(); ++i) {
    const Step& step = process.steps[i];
    if (process.pass(step.pass).container || step.skipped)
      continue;
    const UnitId owner = process.ownerOf(step.unit);
    stepsByUnit_[static_cast<size_t>(owner)].push_back(i);
    for (const UnitId member : process.unit(owner).members)
      stepsByUnit_[static_cast<size_t>(member)].push_back(i);
  }
}

void Compile::addSymbols() {
  std::map<std::tuple<std::string_view, std::string, Level>, size_t> namesakes;
  // Threads may see units in any order, but number them in the order of the text.
  for (const Lowering& lowering : lowerings_) {
    Levels* translated = nullptr;
    for (const Succession& succession : lowering) {
      const Level level = process.unit(succession[0]).level;
      const std::string_view file = process.fileOf(succession[0]);
      const std::string path = pathOf(process, succession[0]);
      std::map<std::string, Levels>& inFile = symbols_[file];
      Levels& levels = translated != nullptr
                           ? *translated
                           : inFile[path + std::to_string(namesakes[{file, path, level}]++)];
      levels[level] = &succession;
      levels_.insert(level);
      if (level == Level::Mlir)
        translated = &levels;
    }
  }
}

Compile::Levels Compile::findSymbol(std::string_view symbol) const {
  for (const auto& [file, symbols] : symbols_)
    for (const auto& [key, levels] : symbols)
      if (const Unit& unit = process.unit(levels.begin()->second->front());
          unit.isSymbol && unit.name == symbol)
        return levels;
  return {};
}

bool Compile::keptIrLike(const Compile& other) const {
  return versionFiltersOf(process) == versionFiltersOf(other.process);
}

void Compile::match(const Compile& other) {
  leavesOutBackEnd_ = lacksBackEnd(other.process);
  sharedLevels_ = other.levels_;
}

std::vector<UnitState> Compile::statesOf(const Succession& succession) const {
  std::vector<UnitState> states;
  for (const UnitId unit : succession)
    for (const uint32_t index : process.unit(unit).changes) {
      const Change& change = process.changes[index];
      const auto moment = static_cast<Moment>(index + 1);
      if (isLeftOut(change.step))
        return states;
      if (change.version != 0)
        states.push_back({unit, moment, change.step});
      else if (change.kind == ChangeKind::Deleted && unit == succession.back() && !states.empty())
        states.push_back({UnitId::None, moment, change.step});
    }
  return states;
}

std::vector<std::pair<UnitState, Level>> Compile::sizedStatesOf(const Levels& levels) const {
  std::vector<std::pair<UnitState, Level>> sized;
  for (const Level level :
       {Level::Other, Level::Halide, Level::Hlo, Level::Mlir, Level::Llvm, Level::Mir}) {
    if (!levels.contains(level) || !sharedLevels_.contains(level))
      continue;
    std::vector<UnitState> states = statesOf(*levels.at(level));
    // Machine code is freed once it has been written, and a function once it has been translated.
    if (level == Level::Mir && !states.empty() && states.back().unit == UnitId::None)
      states.pop_back();
    while (
        !sized.empty() && !states.empty() &&
        (sized.back().first.moment > states[0].moment || sized.back().first.unit == UnitId::None))
      sized.pop_back();
    for (const UnitState& state : states)
      sized.emplace_back(state, level);
  }
  return sized;
}

UnitId Compile::unitAt(const Levels& levels, Moment moment) const {
  UnitId unit{};
  for (const auto& [state, level] : sizedStatesOf(levels))
    if (state.moment <= moment)
      unit = state.unit;
  return unit;
}

std::vector<StepIndex> Compile::pipelineOf(const Succession& succession) const {
  std::vector<StepIndex> steps;
  for (const UnitId own : succession) {
    for (UnitId unit = own; unit != UnitId::None; unit = process.unit(unit).parent)
      std::ranges::copy(stepsByUnit_[static_cast<size_t>(unit)], std::back_inserter(steps));
    for (const uint32_t index : process.unit(own).changes)
      steps.push_back(process.changes[index].step);
  }
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  std::erase(steps, noStep);
  return steps;
}

std::optional<uint64_t> Compile::timeOf(const Levels& levels) const {
  std::optional<uint64_t> time;
  for (const auto& [level, succession] : levels)
    for (const UnitId unit : *succession)
      for (const StepIndex index : stepsByUnit_[static_cast<size_t>(unit)])
        if (const Step& step = process.steps[index];
            step.timed && !isLeftOut(index) && process.unit(step.unit).members.empty())
          time = time.value_or(0) + step.self;
  return time;
}

std::optional<uint64_t> Compile::counterOf(UnitId unit, std::string_view name) const {
  const auto values = counters_.find(name);
  if (values == counters_.end() || !values->second.contains(unit))
    return std::nullopt;
  return values->second.at(unit);
}

std::string_view Compile::functionAt(uint64_t offset) {
  std::call_once(startsAreRead_, [&] {
    for (size_t i = 1; i < process.units.size(); ++i)
      if (process.units[i].level == Level::Asm)
        if (const auto code = AssemblyStore::of(store).codeOf(static_cast<UnitId>(i)))
          starts_.emplace(code->start, process.units[i].name);
  });
  const auto found = starts_.find(offset);
  return found != starts_.end() ? found->second : std::string_view();
}

void Compile::forget(const Levels& levels) {
  for (const auto& [level, succession] : levels)
    for (const UnitId unit : *succession)
      store.forget(unit);
}

} // namespace passtrace
