#include "analysis/lineage/track_set.h"

#include <algorithm>

namespace passtrace {

TrackSet::TrackSet(const Recording& recording, size_t process)
    : loaded_(recording, process), store_(loaded_.store()), texts_(store_),
      links_(recording.file(process), store_.process()),
      successions_(successionsOf(store_.process())), byUnit_(store_.process().units.size()),
      tracks_(successions_.size()) {
  for (const Succession& succession : successions_)
    for (const UnitId unit : succession)
      byUnit_[static_cast<size_t>(unit)] = &succession;
}

const Succession* TrackSet::successionOf(UnitId unit) const {
  return byUnit_[static_cast<size_t>(unit)];
}

Track* TrackSet::trackOf(UnitId unit) {
  const Succession* succession = successionOf(unit);
  if (succession == nullptr)
    return nullptr;
  std::unique_ptr<Track>& track = tracks_[succession - successions_.data()];
  if (!track)
    track = std::make_unique<Track>(*this, *succession);
  return track.get();
}

void TrackSet::forget(UnitId unit) {
  const Succession& succession = *successionOf(unit);
  tracks_[&succession - successions_.data()].reset();
  for (const UnitId each : succession)
    store_.forget(each);
}

std::vector<UnitId> TrackSet::unitsNamed(std::string_view symbol, Level level) {
  if (byName_.empty())
    for (const Succession& succession : successions_)
      for (const UnitId id : succession) {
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
