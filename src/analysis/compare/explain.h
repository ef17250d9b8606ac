#pragma once

// What a comparison gives only for some of its rows, and can be asked for one later.

#include "analysis/compare/compare.h"
#include "analysis/compare/divergence.h"

namespace passtrace {

/// Has each compile leave out what the other lacks.
Both<Compile*> matched(Compile& a, Compile& b);

SymbolPair symbolAt(Both<Compile*> compiles, const SymbolAddress& address);

/// Whether both sides have a size curve.
bool canExplain(const ComparedFunction& function);

/// Gives the function its curve, and its cause or else a note. `findCause` may be empty.
void explainFunction(Both<Compile*> compiles, Measure order, const FindCause& findCause,
                     ComparedFunction& function);

} // namespace passtrace
