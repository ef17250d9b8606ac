#include "analysis/compare/references.h"

#include "analysis/compare/rows.h"
#include "ir/symbols.h"
#include "model/comparable_ir.h"

#include <algorithm>

namespace passtrace {

bool readsOtherUnits(const Process& process, const Step& step, const Succession& succession) {
  constexpr std::array<std::string_view, 7> callGraphPasses{"InlinerPass",
                                                            "PostOrderFunctionAttrsPass",
                                                            "ArgumentPromotionPass",
                                                            "OpenMPOptCGSCCPass",
                                                            "AttributorCGSCCPass",
                                                            "CoroSplitPass",
                                                            "CoroAnnotationElidePass"};
  return std::ranges::count(succession, process.ownerOf(step.unit)) == 0 ||
         std::ranges::count(callGraphPasses, process.pass(step.pass).name) != 0;
}

std::optional<DifferingReference> findDifferingReference(Both<Compile*> compiles,
                                                         Both<UnitAt> units) {
  std::map<std::string, Both<UnitId>, std::less<>> named;
  for (const IrLine& line :
       IrPrinter(compiles[0]->store)
           .print(units[0].unit, units[0].moment, IrPrinter::Definitions::Never,
                  IrPrinter::Embedded::AsOneLine))
    for (const std::string_view symbol : ir::symbolsIn(line.text))
      named.try_emplace(std::string(symbol));
  for (const size_t side : {0, 1}) {
    const Process& process = compiles[side]->process;
    const auto [own, moment] = units[side];
    for (const UnitId other : compiles[side]->childrenOf(process.unit(own).parent))
      if (other != own && process.unit(other).level == process.unit(own).level)
        if (const auto found = named.find(process.nameAt(other, moment));
            found != named.end() && compiles[side]->store.keptAt(other, moment))
          found->second[side] = other;
  }

  std::optional<DifferingReference> most;
  const auto gapOf = [](const DifferingReference& reference) {
    return std::abs(int64_t{reference.size[1]} - reference.size[0]);
  };
  for (const auto& [symbol, others] : named) {
    if (std::ranges::count(others, UnitId::None) != 0)
      continue;
    DifferingReference reference{symbol};
    for (const size_t side : {0, 1})
      reference.size[side] =
          compiles[side]->process.changeAt(others[side], units[side].moment)->size;
    const auto fingerprintOf = [&](size_t side) {
      return fingerprintAt(compiles[side]->definitions, others[side], units[side].moment,
                           comparedEquality);
    };
    if (most ? gapOf(reference) > gapOf(*most)
             : gapOf(reference) != 0 || !fingerprintOf(0).matches(fingerprintOf(1)))
      most = std::move(reference);
  }
  return most;
}

} // namespace passtrace
