#pragma once

// How large units are, and which passes made them so. Sizes count instructions in LLVM IR and MIR,
// and lines elsewhere.

#include "analysis/queries/source_files.h"
#include "support/json.h"

namespace passtrace {

/// Empty if it is not known, and for a unit whose size counts something else, such as a module.
std::optional<uint32_t> sizeAt(const Process& process, UnitId unit, Moment moment);

/// Whether it left a unit in an unknown size, as in a log that shows only one of its loops.
bool losesSize(const Process& process, const Change& change);

struct Resize {
  uint32_t from = 0;
  uint32_t to = 0;
  int64_t change() const { return int64_t{to} - from; }
};

/// Empty if either size is unknown, and where MIR is made or freed, which adds and removes nothing.
std::optional<Resize> resizeOf(const Process& process, const Change& change);

/// One pass made a unit several times larger, and later passes paid for it.
struct BlowUp {
  std::string pass;
  std::string unit;
  FileName file;
  Level level{};
  /// The run of the pass that added most. It counts from 0 in a process, and is an id in a report.
  uint64_t step = 0;
  uint64_t runs = 0;
  /// The size before the first of those runs and after the last, and what they added between them.
  uint32_t from = 0;
  uint32_t to = 0;
  uint64_t added = 0;
  /// What other passes then took on the unit, and which of them took longest.
  std::optional<uint64_t> laterTime;
  std::string slowestLater;
};

void writeJson(Json& json, const BlowUp& blowUp);

std::vector<BlowUp> findBlowUps(const Process& process);
/// Leaves the `count` after which passes took longest, in that order.
void keepCostliest(std::vector<BlowUp>& blowUps, size_t count);

} // namespace passtrace
