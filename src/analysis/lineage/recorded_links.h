#pragma once

#include "format/code_records.h"
#include "format/lineage_records.h"
#include "model/process.h"

#include <set>
#include <span>

namespace passtrace {

/// One process's lineage lane.
class RecordedLinks {
public:
  RecordedLinks(const format::ProcessFile& file, const Process& process);

  /// Those whose new line is in the unit, and those that replace one of its lines by a constant.
  std::span<const format::LinkRecord> of(UnitId unit) const {
    return byUnit_[static_cast<size_t>(unit)];
  }
  /// Whether copies were observed, so that a line with no link is none.
  bool hasCopiesAt(Level level) const { return levelsWithCopies_.contains(level); }
  /// For an assembly unit, or null.
  const format::EmissionRecord* emissionOf(UnitId unit) const;
  const std::vector<Caveat>& caveats() const { return caveats_; }

private:
  std::vector<std::vector<format::LinkRecord>> byUnit_;
  std::map<UnitId, format::EmissionRecord> emissions_;
  std::set<Level> levelsWithCopies_;
  std::vector<Caveat> caveats_;
};

} // namespace passtrace
