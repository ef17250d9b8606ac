#include "analysis/lineage/track_set.h"

#include <algorithm>

namespace passtrace {

TrackSet::TrackSet(const Recording& recording, size_t process)
    : loaded_(recording, process), store_(loaded_.store()), texts_(store_),
      links_(recording.file(process), store_.process()), lineages_(lineagesOf(store_.process())),
      byUnit_(store_.process().units.size()), tracks_(lineages_.size()) {
  for (const Lineage& lineage : lineages_)
    for (const UnitId unit : lineage)
      byUnit_[static_cast<size_t>(unit)] = &lineage;
}

const Lineage* TrackSet::lineageOf(UnitId unit) const {
  return byUnit_[static_cast<size_t>(unit)];
}

Track* TrackSet::trackOf(UnitId unit) {
  const Lineage* lineage = lineageOf(unit);
  if (lineage == nullptr)
    return nullptr;
  std::unique_ptr<Track>& track = tracks_[lineage - lineages_.data()];
  if (!track)
    track = std::make_unique<Track>(*this, *lineage);
  return track.get();
}

void TrackSet::forget(UnitId unit) {
  const Lineage& lineage = *lineageOf(unit);
  tracks_[&lineage - lineages_.data()].reset();
  for (const UnitId each : lineage)
    store_.forget(each);
}

std::vector<UnitId> TrackSet::unitsNamed(std::string_view symbol, Level level) {
  if (byName_.empty())
    for (const Lineage& lineage : lineages_)
      for (const UnitId id : lineage) {
        const Unit& unit = process().unit(id);
        byName_.emplace(withoutLtoSuffix(unit.name), id);
        for (const auto& [moment, name] : unit.renames)
          byName_.emplace(withoutLtoSuffix(name), id);
      }
  std::vector<UnitId> units;
  for (auto [entry, end] = byName_.equal_range(withoutLtoSuffix(symbol)); entry != end; ++entry)
    if (process().unit(entry->second).level == level)
      units.push_back(entry->second);
  std::ranges::sort(units);
  units.erase(std::unique(units.begin(), units.end()), units.end());
  return units;
}

} // namespace passtrace
