#pragma once

#include "analysis/blame/history.h"
#include "ir/text_match.h"

namespace passtrace {

/// What recorded links say of which line is which, for MLIR, whose lines have no ids.
class KnownLines {
public:
  KnownLines(const Process& process, const Succession& succession, const LinksOfUnit& linksOf);

  bool empty() const { return links_.empty(); }
  /// For two versions that follow one another, in the order of the new lines.
  std::vector<ir::KnownMatch> between(UnitId oldUnit, Moment oldMoment, UnitId unit,
                                      Moment moment) const;

private:
  const Process& process_;
  /// By the unit and version that they lead to.
  std::map<std::pair<UnitId, uint32_t>, std::vector<const format::LinkRecord*>> links_;
};

/// The same matches, by the places of their lines in two ascending selections.
std::vector<ir::KnownMatch> amongSelected(std::span<const ir::KnownMatch> matches,
                                          std::span<const uint32_t> oldLines,
                                          std::span<const uint32_t> lines);

} // namespace passtrace
