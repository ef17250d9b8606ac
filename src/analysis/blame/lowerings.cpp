#include "analysis/blame/lowerings.h"

#include <algorithm>
#include <unordered_map>

namespace passtrace {
namespace {

constexpr size_t noLowering = SIZE_MAX;

/// Finds the function that another was lowered from, among the groups of its name.
class SourceFinder {
public:
  SourceFinder(const Process& process, const std::vector<Lowering>& groups)
      : process_(process), groups_(groups), firstSteps_(process.units.size(), noStep) {
    for (StepIndex step = process.steps.size(); step-- > 0;)
      firstSteps_[static_cast<size_t>(process.steps[step].unit)] = step;
  }

  /// An index into the groups, or `noLowering`.
  size_t sourceOf(UnitId unit) const {
    size_t best = noLowering;
    auto [entry, end] = byName_.equal_range(process_.unit(unit).name);
    for (; entry != end; ++entry)
      if (const size_t group = entry->second;
          leadsTo(groups_[group], unit) &&
          (best == noLowering || fitOf(groups_[best], unit) < fitOf(groups_[group], unit)))
        best = group;
    return best;
  }

  /// Call it for each succession that a group gets.
  void add(size_t group) {
    const UnitId last = groups_[group].back().back();
    if (process_.unit(last).isSymbol)
      byName_.emplace(process_.nameAt(last, process_.lastMoment()), group);
  }

private:
  /// XLA declares a helper in many modules, and defines it in each only after the translation.
  bool mayHaveBody(const Unit& function) const {
    return std::ranges::none_of(function.changes,
                                [&](uint32_t i) { return process_.changes[i].version != 0; }) ||
           std::ranges::any_of(function.changes,
                               [&](uint32_t i) { return process_.changes[i].size > 1; });
  }

  bool wasDeleted(const Unit& unit) const {
    return !unit.changes.empty() &&
           process_.changes[unit.changes.back()].kind == ChangeKind::Deleted;
  }

  bool leadsTo(const Lowering& group, UnitId id) const {
    const Unit& above = process_.unit(group.back().back());
    const Unit& unit = process_.unit(id);
    switch (unit.level) {
    case Level::Asm: return above.level == Level::Mir;
    case Level::Mir: return above.level == Level::Llvm && above.parent == unit.parent;
    // What was translated may be linked with libraries, or read back, in another module.
    case Level::Llvm:
      if (above.level == Level::Mlir)
        return unit.isSymbol && above.kind == "llvm.func" && mayHaveBody(above);
      return unit.isSymbol && above.level == Level::Llvm && above.parent != unit.parent &&
             process_.unit(group.front().front()).level == Level::Mlir && !wasDeleted(above);
    default: return false;
    }
  }

  /// Several targets or threads may compile functions of one name at once.
  std::tuple<bool, bool, UnitId> fitOf(const Lowering& group, UnitId unit) const {
    const UnitId above = group.back().back();
    const StepIndex ours = firstStepAround(unit);
    const StepIndex theirs = firstStepAround(above);
    StepIndex outer = ours;
    while (outer != noStep && process_.pass(process_.steps[outer].pass).level != Level::Mlir)
      outer = process_.steps[outer].parent;
    return {process_.unit(above).parent == process_.unit(unit).parent ||
                (outer != noStep && encloses(process_.steps[outer].unit, above)),
            ours != noStep && theirs != noStep &&
                process_.steps[ours].thread == process_.steps[theirs].thread,
            above};
  }

  StepIndex firstStepAround(UnitId unit) const {
    while (unit != UnitId::None && firstSteps_[static_cast<size_t>(unit)] == noStep)
      unit = process_.unit(unit).parent;
    return firstSteps_[static_cast<size_t>(unit)];
  }

  bool encloses(UnitId outer, UnitId unit) const {
    while (unit > outer)
      unit = process_.unit(unit).parent;
    return unit == outer;
  }

  const Process& process_;
  const std::vector<Lowering>& groups_;
  std::vector<StepIndex> firstSteps_;
  std::unordered_multimap<std::string_view, size_t> byName_;
};

} // namespace

std::vector<Lowering> groupByLowering(const Process& process, std::vector<Succession> successions) {
  std::ranges::sort(successions, {}, [](const Succession& units) { return units.front(); });
  std::vector<Lowering> groups;
  SourceFinder sources(process, groups);
  for (Succession& succession : successions) {
    const size_t index = std::min(sources.sourceOf(succession.front()), groups.size());
    groups.resize(std::max(groups.size(), index + 1));
    groups[index].push_back(std::move(succession));
    sources.add(index);
  }
  return groups;
}

} // namespace passtrace
