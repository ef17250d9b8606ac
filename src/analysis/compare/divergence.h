#pragma once

#include "analysis/compare/compile.h"
#include "analysis/compare/rows.h"

namespace passtrace {

/// A symbol of A with its counterpart in B. One of the two may be empty.
struct SymbolPair {
  Both<Compile*> compiles{};
  Both<Compile::Levels> levels;

  /// Each side's symbol, or else the other's.
  const Unit& unit(size_t side) const {
    const size_t from = levels[side].empty() ? 1 - side : side;
    return compiles[from]->process.unit(levels[from].begin()->second->front());
  }
};

/// A divergence, with the versions that its diff is of.
struct FirstDivergence {
  Divergence row;
  UnitState stateA;
  UnitState stateB;
};

struct IrComparison {
  /// False if one side's IR was not kept, or ends before the other's because its compile did.
  bool isKnown = false;
  bool lacksDefinitions = false;
  std::optional<FirstDivergence> divergence;
};

/// Threads may compare different symbols of the same compiles.
IrComparison compareIr(const SymbolPair& symbol);

/// Makes a `Result` a `Reaction` if its pass read another unit that differed. It reads other units,
/// so it is not for threads.
void checkForReaction(const SymbolPair& symbol, Divergence& row);

UnitDiff diffOf(const SymbolPair& symbol, const FirstDivergence& divergence);

} // namespace passtrace
