#include "analysis/lineage/why.h"

#include "analysis/queries/selection.h"
#include "analysis/queries/source_files.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace {
namespace {

int heightOf(Level level) {
  constexpr std::array order{Level::Asm, Level::Mir, Level::Llvm, Level::Mlir};
  return static_cast<int>(std::ranges::find(order, level) - order.begin());
}

/// A chain goes through the function's other levels, which are traced side by side.
void traceLevelsAbove(TrackSet& tracks, UnitId unit) {
  const Unit& own = tracks.process().unit(unit);
  std::vector<UnitId> units{unit};
  for (const Level level : {Level::Llvm, Level::Mir})
    for (const UnitId other : tracks.unitsNamed(own.name, level))
      if (heightOf(level) > heightOf(own.level) &&
          tracks.process().unit(other).parent == own.parent &&
          std::ranges::none_of(units, [&](UnitId known) {
            return tracks.successionOf(known) == tracks.successionOf(other);
          }))
        units.push_back(other);
  parallelFor(units.size(), [&](size_t i) { tracks.trackOf(units[i]); });
}

/// A function that lost its body is taken as it stood before.
uint32_t lastVersionWithCode(Track& track, Moment moment) {
  uint32_t version = track.versionAt(moment);
  while (version != noVersion && version != 0 && track.losesBody(version))
    version = track.previousVersion(version);
  return version;
}

} // namespace

std::vector<UnitId> unitsAskedAbout(const Process& process, const WhyQuery& query) {
  std::vector<UnitId> units;
  for (const std::string& name : query.units)
    std::ranges::copy(findUnits(process, name), std::back_inserter(units));
  for (size_t id = 1; query.units.empty() && id < process.units.size(); ++id)
    if (process.units[id].isSymbol)
      units.push_back(static_cast<UnitId>(id));
  std::erase_if(units, [&](UnitId id) {
    const Unit& unit = process.unit(id);
    return unit.level == Level::Frontend || unit.isPart || !isInFile(process, id, query.file);
  });
  // Of one level, the one that got furthest: a copy that was imported loses its body.
  std::ranges::sort(units, {}, [&](UnitId id) {
    const Change* last = process.changeAt(id, process.lastMoment());
    return std::tuple(heightOf(process.unit(id).level), last == nullptr || last->size == 0,
                      -static_cast<int64_t>(id));
  });
  return units;
}

WhyAnswer explainInstructions(Ancestry& ancestry, size_t index, const WhyQuery& query) {
  TrackSet& tracks = ancestry.tracksOf(index);
  const Process& process = tracks.process();
  const Moment moment =
      query.step ? requireStep(process, ancestry.recording().locate(*query.step).step).after
                 : process.lastMoment();
  std::vector<UnitId> units = unitsAskedAbout(process, query);
  std::erase_if(units, [&](UnitId id) {
    const Level level = process.unit(id).level;
    return process.changeAt(id, moment) == nullptr ||
           (query.level && nameOf(level) != *query.level) || (query.address && level != Level::Asm);
  });
  WhyAnswer answer{.sawIr = !units.empty()};
  std::optional<uint32_t> addressed;
  if (query.address && !units.empty()) {
    const std::vector<AssemblyPlace> places = findAddress(tracks.store(), *query.address, units);
    units.clear();
    for (const AssemblyPlace& place : places)
      units.push_back(place.unit);
    if (!places.empty())
      addressed = places[0].line;
  }

  std::set<const Succession*> searched;
  for (const UnitId unit : units) {
    if (!searched.insert(tracks.successionOf(unit)).second)
      continue;
    if (answer.matched != 0) {
      const Change* last = process.changeAt(unit, moment);
      if (process.unit(unit).level == answer.instructions[0].level && last->size != 0)
        answer.namesakes.push_back(
            fmt::format("{} in {}", process.nameAt(unit, moment), process.fileOf(unit)));
      continue;
    }
    traceLevelsAbove(tracks, unit);
    Track& track = *tracks.trackOf(unit);
    const uint32_t version = lastVersionWithCode(track, moment);
    if (version == noVersion)
      continue;
    const std::vector<Life> lines =
        addressed ? std::vector{Life{&track, track.livesIn(version).at(*addressed)}}
                  : findInstructions(track, version, query.choice);
    answer.matched = lines.size();
    for (const Life line : std::span(lines).first(std::min(lines.size(), query.limit))) {
      std::vector<ChainRow> chain = chainOf(ancestry, line, version, query.folding);
      for (ChainRow& row : chain)
        row.instruction = answer.instructions.size() + 1;
      answer.instructions.push_back(
          {process.nameAt(unit, moment), track.level(), textOf(line, version), std::move(chain)});
    }
  }
  return answer;
}

} // namespace passtrace
