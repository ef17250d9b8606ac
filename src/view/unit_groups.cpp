#include "view/unit_groups.h"

#include "ir/equality.h"
#include "replay/origins/requests.h"
#include "support/error.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::view {
namespace {

constexpr size_t noUnitGroup = SIZE_MAX;

/// Also the units that passes ran on but whose IR was not kept. They are in order of creation.
std::vector<Succession> allSuccessions(const Process& process) {
  std::vector<Succession> successions = successionsOf(process);
  std::vector<bool> listed(process.units.size());
  for (const Step& step : process.steps) {
    const UnitId owner = process.ownerOf(step.unit);
    const Unit& unit = process.unit(owner);
    const Level level = process.pass(step.pass).level;
    if (owner == UnitId::None || level == Level::Frontend || level == Level::Gpu ||
        !unit.changes.empty() || !unit.members.empty() || listed[static_cast<size_t>(owner)])
      continue;
    listed[static_cast<size_t>(owner)] = true;
    successions.push_back({owner});
  }
  std::ranges::sort(successions, {}, [](const Succession& units) { return units.front(); });
  return successions;
}

/// Finds the function that another was lowered from, among the groups of its name.
class Lowerings {
public:
  Lowerings(const Process& process, const std::vector<UnitGroup>& groups)
      : process_(process), groups_(groups), firstSteps_(process.units.size(), noStep) {
    for (StepIndex step = process.steps.size(); step-- > 0;)
      firstSteps_[static_cast<size_t>(process.steps[step].unit)] = step;
  }

  /// An index into the groups, or `noUnitGroup`.
  size_t sourceOf(UnitId unit) const {
    size_t best = noUnitGroup;
    auto [entry, end] = byName_.equal_range(process_.unit(unit).name);
    for (; entry != end; ++entry)
      if (const size_t group = entry->second;
          leadsTo(groups_[group], unit) &&
          (best == noUnitGroup || fitOf(groups_[best], unit) < fitOf(groups_[group], unit)))
        best = group;
    return best;
  }

  /// Call it for each succession that a group gets.
  void add(size_t group) {
    const UnitId last = groups_[group].successions.back().back();
    if (process_.unit(last).isSymbol)
      byName_.emplace(process_.nameAt(last, process_.lastMoment()), group);
  }

private:
  bool leadsTo(const UnitGroup& group, UnitId id) const {
    const Unit& above = process_.unit(group.successions.back().back());
    const Unit& unit = process_.unit(id);
    switch (unit.level) {
    case Level::Asm: return above.level == Level::Mir;
    case Level::Mir: return above.level == Level::Llvm && above.parent == unit.parent;
    // What was translated may be linked with libraries, or read back, in another module.
    case Level::Llvm:
      return unit.isSymbol && (above.level == Level::Mlir
                                   ? above.kind == "llvm.func"
                                   : above.level == Level::Llvm && above.parent != unit.parent &&
                                         process_.unit(group.first()).level == Level::Mlir);
    default: return false;
    }
  }

  /// Several targets or threads may compile functions of one name at once.
  std::tuple<bool, bool, UnitId> fitOf(const UnitGroup& group, UnitId unit) const {
    const UnitId above = group.successions.back().back();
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
  const std::vector<UnitGroup>& groups_;
  std::vector<StepIndex> firstSteps_;
  std::unordered_multimap<std::string_view, size_t> byName_;
};

/// Deleting a unit is news only if nothing takes its place. A machine function is always freed.
bool isShown(const Process& process, const UnitGroup& group, const Change& change) {
  return change.version != 0 ||
         (change.kind == ChangeKind::Deleted && change.unit == group.successions.back().back() &&
          process.unit(change.unit).level != Level::Mir);
}

} // namespace

std::vector<UnitId> UnitGroup::units() const {
  std::vector<UnitId> all;
  for (const Succession& succession : successions)
    all.insert(all.end(), succession.begin(), succession.end());
  std::ranges::sort(all);
  return all;
}

UnitGroups::UnitGroups(const Process& process)
    : process_(process), indexOfUnit_(process.units.size(), noUnitGroup) {
  Lowerings lowerings(process, groups_);
  for (Succession& succession : allSuccessions(process)) {
    const size_t index = std::min(lowerings.sourceOf(succession.front()), groups_.size());
    groups_.resize(std::max(groups_.size(), index + 1));
    for (const UnitId unit : succession)
      indexOfUnit_[static_cast<size_t>(unit)] = index;
    groups_[index].successions.push_back(std::move(succession));
    lowerings.add(index);
  }
  hashUnits();
}

void UnitGroups::hashUnits() {
  hashes_ = unitKeysOf(process_);
  std::unordered_map<uint64_t, uint64_t> namesakes;
  for (size_t id = 0; id < hashes_.size(); ++id)
    hashes_[id] = indexOfUnit_[id] == noUnitGroup
                      ? 0
                      : ir::mixHash(hashes_[id], namesakes[hashes_[id]]++) >> 16;
  for (UnitGroup& group : groups_)
    group.hash = hashes_[static_cast<size_t>(group.first())];
}

const UnitGroup* UnitGroups::of(UnitId unit) const {
  const size_t index = indexOfUnit_[static_cast<size_t>(process_.ownerOf(unit))];
  return index != noUnitGroup ? &groups_[index] : nullptr;
}

const UnitGroup* UnitGroups::find(std::string_view key) const {
  const std::optional<uint64_t> hash = parseUnsigned(key.substr(key.find('.') + 1));
  const auto found = hash ? std::ranges::find(hashes_, *hash) : hashes_.end();
  return found != hashes_.end() ? of(static_cast<UnitId>(found - hashes_.begin())) : nullptr;
}

std::string keyOf(const Process& process, const UnitGroup& group) {
  return fmt::format("{}.{}", process.index, group.hash);
}

const std::string& symbolOf(const Process& process, const UnitGroup& group) {
  return process.nameAt(group.successions.back().back(), process.lastMoment());
}

std::vector<Version> versionsOf(const Process& process, const UnitGroup& group) {
  std::vector<Version> versions;
  for (const Succession& succession : group.successions) {
    const size_t first = versions.size();
    for (const UnitId unit : succession)
      for (const uint32_t index : process.unit(unit).changes) {
        const Change& change = process.changes[index];
        if (!isShown(process, group, change) || (change.version == 0 && versions.size() == first))
          continue;
        if (versions.size() > first && change.step != noStep &&
            versions.back().change->step == change.step)
          versions.pop_back();
        versions.push_back({.moment = static_cast<Moment>(index + 1),
                            .succession = &succession,
                            .change = &change,
                            .unit = change.version != 0 ? unit : UnitId::None});
      }
  }
  std::ranges::sort(versions, {}, &Version::moment);
  std::map<const Succession*, std::optional<size_t>> latest;
  std::unordered_map<StepIndex, size_t> counts;
  for (size_t i = 0; i < versions.size(); ++i) {
    const StepIndex step = versions[i].change->step;
    versions[i].previous = std::exchange(latest[versions[i].succession], i);
    versions[i].name =
        fmt::format("{}-{}", step != noStep ? process.firstStepId + step : 0, counts[step]++);
  }
  return versions;
}

const Version& versionNamed(const std::vector<Version>& versions, std::string_view name) {
  const auto found = std::ranges::find(versions, name, &Version::name);
  if (found == versions.end())
    fail("this unit has no version '{}'", printable(name));
  return *found;
}

} // namespace passtrace::view
