#pragma once

#include "analysis/compare/compile.h"
#include "analysis/compare/function_rows.h"

namespace passtrace {

/// Whether a step that may change the unit also reads others: it runs on something larger, or on a
/// call-graph component, which is recorded as its function if it has only one.
bool readsOtherUnits(const Process& process, const Step& step, const Succession& succession);

struct DifferingReference {
  std::string symbol;
  Both<uint32_t> size{};
};

/// Of the functions and globals that a unit of A names at a moment, one that is not the same in B
/// at B's moment: that whose size differs most.
std::optional<DifferingReference> findDifferingReference(Both<Compile*> compiles,
                                                         Both<UnitAt> units);

} // namespace passtrace
