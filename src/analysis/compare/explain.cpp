#include "analysis/compare/explain.h"

#include "analysis/compare/stages.h"

#include <fmt/core.h>

namespace passtrace {

Both<Compile*> matched(Compile& a, Compile& b) {
  a.match(b);
  b.match(a);
  return {&a, &b};
}

SymbolPair symbolAt(Both<Compile*> compiles, const SymbolAddress& address) {
  SymbolPair symbol{compiles};
  for (const size_t side : {0, 1}) {
    const auto& symbols = compiles[side]->symbolsIn(address.file[side]);
    if (const auto found = symbols.find(address.key[side]); found != symbols.end())
      symbol.levels[side] = found->second;
  }
  return symbol;
}

bool canExplain(const ComparedFunction& function) {
  return function.onlyIn.empty() && function[Measure::IrSize].change();
}

void explainFunction(Both<Compile*> compiles, Measure order, const FindCause& findCause,
                     ComparedFunction& function) {
  if (!canExplain(function)) {
    function.note =
        function.onlyIn.empty()
            ? "Its size after each pass is not known, as some of its IR was filtered out or lost."
            : fmt::format("Only {} has this function, so there is nothing to compare it with.",
                          letterOf(function.onlyIn == "a" ? 0 : 1));
    return;
  }
  const PairedPipelines pipelines(compiles, symbolAt(compiles, function.address).levels);
  function.curve = curveOf(pipelines, order);
  // What follows from vectorising a loop hides the size that it adds.
  const bool isAboutLoops =
      order <= Measure::IrSize && function[Measure::VectorLoops].change().value_or(0) != 0;
  const auto row = rowToExplain(pipelines, isAboutLoops ? Measure::VectorLoops : order);
  if (!row)
    function.note = order == Measure::Time ? "No cause is looked for in a ranking by time."
                                           : "The sizes never part, so they point to no pass.";
  else if (findCause)
    function.cause = findCause(pipelines, *row);
}

} // namespace passtrace
