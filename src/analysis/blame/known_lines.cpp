#include "analysis/blame/known_lines.h"

#include <algorithm>

namespace passtrace {

KnownLines::KnownLines(const Process& process, const Succession& succession,
                       const LinksOfUnit& linksOf)
    : process_(process) {
  for (const UnitId unit : succession)
    if (linksOf && process.unit(unit).level == Level::Mlir)
      for (const format::LinkRecord& link : linksOf(unit))
        links_[{link.to.unit, link.to.version}].push_back(&link);
}

std::vector<ir::KnownMatch> KnownLines::between(UnitId oldUnit, Moment oldMoment, UnitId unit,
                                                Moment moment) const {
  if (links_.empty() || oldUnit == UnitId::None)
    return {};
  const auto links = links_.find({unit, process_.changeAt(unit, moment)->version});
  if (links == links_.end())
    return {};
  const uint32_t oldVersion = process_.changeAt(oldUnit, oldMoment)->version;
  // Every operation that was there before has a link that says so. Any other with a link is new.
  std::map<uint32_t, uint32_t> previous;
  for (const format::LinkRecord* link : links->second) {
    uint32_t& line = previous.try_emplace(link->to.line, ir::noLine).first->second;
    if (link->relation == Relation::Same && link->from.unit == oldUnit &&
        link->from.version == oldVersion)
      line = link->from.line;
  }
  std::vector<ir::KnownMatch> matches;
  matches.reserve(previous.size());
  for (const auto [line, old] : previous)
    matches.push_back({line, old});
  return matches;
}

std::vector<ir::KnownMatch> amongSelected(std::span<const ir::KnownMatch> matches,
                                          std::span<const uint32_t> oldLines,
                                          std::span<const uint32_t> lines) {
  const auto placeIn = [](std::span<const uint32_t> selection, uint32_t line) -> uint32_t {
    const auto found = std::ranges::lower_bound(selection, line);
    return found != selection.end() && *found == line ? found - selection.begin() : ir::noLine;
  };
  std::vector<ir::KnownMatch> selected;
  for (const auto [line, previous] : matches)
    if (const uint32_t place = placeIn(lines, line); place != ir::noLine)
      selected.push_back({place, placeIn(oldLines, previous)});
  return selected;
}

} // namespace passtrace
