#pragma once

#include "analysis/compare/compile.h"
#include "analysis/compare/function_rows.h"

namespace passtrace {

/// Whether the symbol is code that the compile defines.
bool isFunction(const Process& process, const Compile::Levels& levels);

/// Fills in one side's measures. A function that the compile does not have, or has deleted, has no
/// code. Only counting vectorised loops reads the IR.
void measureFunction(Compile& compile, const Compile::Levels& levels, size_t side,
                     bool countsVectorLoops, ComparedFunction& function);

/// Whether both sides measured it for one of the functions.
bool isMeasured(std::span<const ComparedFunction* const> functions, Measure measure);

/// The measure to rank by. Throws an Error if the one that is wanted was not measured.
Measure chooseOrder(std::span<const ComparedFunction* const> functions,
                    std::optional<Measure> wanted);

/// The larger it is, the earlier the function comes. All zero if nothing changed but its time,
/// unless that is the order.
using Rank = std::array<uint64_t, measureCount>;
Rank rankOf(const ComparedFunction& function, Measure order);

/// Those whose rank is not zero, the largest first.
std::vector<const ComparedFunction*> rankFunctions(std::vector<const ComparedFunction*> functions,
                                                   Measure order);

} // namespace passtrace
