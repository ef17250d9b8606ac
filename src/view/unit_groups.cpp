#include "view/unit_groups.h"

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
  std::erase_if(successions, [&](const Succession& units) {
    return process.unit(units[0]).level == Level::Asm;
  });
  std::ranges::stable_partition(successions, [&](const Succession& units) {
    return process.unit(units[0]).level != Level::Mir;
  });
  return successions;
}

/// Deleting a unit is news only if nothing takes its place. A machine function is always freed.
bool isShown(const Process& process, const Succession& succession, const Change& change) {
  return change.version != 0 ||
         (change.kind == ChangeKind::Deleted && change.unit == succession.back() &&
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
  std::map<std::pair<UnitId, std::string_view>, size_t> functions;
  for (Succession& succession : allSuccessions(process)) {
    const Unit& last = process.unit(succession.back());
    const std::pair<UnitId, std::string_view> symbol(
        last.parent, process.nameAt(succession.back(), process.lastMoment()));
    size_t index = groups_.size();
    if (last.level != Level::Mir)
      functions[symbol] = index;
    else if (const auto function = functions.find(symbol); function != functions.end())
      index = function->second;
    groups_.resize(std::max(groups_.size(), index + 1));
    for (const UnitId unit : succession)
      indexOfUnit_[static_cast<size_t>(unit)] = index;
    groups_[index].successions.push_back(std::move(succession));
  }
}

const UnitGroup* UnitGroups::of(UnitId unit) const {
  const size_t index = indexOfUnit_[static_cast<size_t>(process_.ownerOf(unit))];
  return index != noUnitGroup ? &groups_[index] : nullptr;
}

std::string keyOf(const Process& process, const UnitGroup& group) {
  return fmt::format("{}.{}", process.index, static_cast<uint32_t>(group.first()));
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
        if (!isShown(process, succession, change) ||
            (change.version == 0 && versions.size() == first))
          continue;
        if (versions.size() > first && change.step != noStep &&
            versions.back().change->step == change.step)
          versions.pop_back();
        const auto moment = static_cast<Moment>(index + 1);
        versions.push_back({moment,
                            &change,
                            versions.size() > first ? versions.back().after : UnitAt{},
                            {change.version != 0 ? unit : UnitId::None, moment}});
      }
  }
  std::ranges::sort(versions, {}, &Version::moment);
  // A machine function starts from the IR that was selected.
  for (size_t i = 1; i < versions.size(); ++i)
    if (versions[i].before.unit == UnitId::None)
      versions[i].before = versions[i - 1].after;
  return versions;
}

} // namespace passtrace::view
