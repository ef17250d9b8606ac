#pragma once

#include "format/lineage_records.h"
#include "model/process.h"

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
  const std::vector<Caveat>& caveats() const { return caveats_; }

private:
  std::vector<std::vector<format::LinkRecord>> byUnit_;
  std::vector<Caveat> caveats_;
};

} // namespace passtrace
