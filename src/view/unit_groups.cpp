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

/// Also the units that passes ran on but whose IR was not kept.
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
  return successions;
}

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
  for (Lowering& lowering : groupByLowering(process, allSuccessions(process))) {
    for (const Succession& succession : lowering)
      for (const UnitId unit : succession)
        indexOfUnit_[static_cast<size_t>(unit)] = groups_.size();
    groups_.push_back({std::move(lowering)});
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
