#pragma once

// Finds the units and passes that a user names.

#include "model/recording.h"
#include "support/name_filter.h"

namespace passtrace {

/// Whether a user who typed `wanted` means this symbol: as in the IR, with or without `@`, or
/// demangled, with or without its parameters.
bool namesSymbol(std::string_view wanted, std::string_view symbol);

/// The units that ever had this name, ascending. A function and its machine function share one.
std::vector<UnitId> findUnits(const Process& process, std::string_view wanted);

bool hasUnitMatching(const Process& process, const NameFilter& filter);

/// Whether a `--filter-` option limited the IR that it kept.
bool hasFilter(const Process& process);

/// Whether `wanted` is the pass's banner name or pipeline name, in any case.
bool namesPass(std::string_view wanted, const Pass& pass);
bool matchesPass(const NameFilter& filter, const Pass& pass);

/// The unit's symbol as people read it.
std::string displayName(const Unit& unit, const std::string& name);

/// These throw an Error that lists the nearest names. The first does if a pattern matches no unit.
void requireUnits(const Recording& recording, const NameFilter& units);
[[noreturn]] void failUnknownUnit(const Recording& recording, std::string_view wanted);
[[noreturn]] void failUnknownUnit(const Process& process, std::string_view wanted);
[[noreturn]] void failUnknownPass(const Recording& recording, std::string_view wanted);

/// A unit's first name, or in MLIR its last: IREE first gives a dispatch's function the name of the
/// executable around it.
const std::string& settledName(const Process& process, UnitId id);

} // namespace passtrace
