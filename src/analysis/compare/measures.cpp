#include "analysis/compare/measures.h"

#include "analysis/compare/vector_loops.h"
#include "format/code_records.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

std::optional<uint64_t> counterOf(const Compile& compile, const Compile::Levels& levels,
                                  std::string_view name) {
  std::optional<uint64_t> sum;
  for (const auto& [level, lineage] : levels)
    for (const UnitId unit : *lineage)
      if (const std::optional<uint64_t> value = compile.counterOf(unit, name))
        sum = sum.value_or(0) + *value;
  // Machine code with no count, such as a private function's, is unknown and not empty.
  return sum || levels.contains(Level::Mir) || !compile.hasCounter(name) ? sum : 0;
}

/// As it goes into the code generator.
uint64_t finalIrSize(const Compile& compile, const Compile::Levels& levels) {
  uint64_t size = 0;
  for (const auto& [state, level] : compile.sizedStatesOf(levels))
    if (level != Level::Mir && !compile.isInBackEnd(state.author))
      size = compile.sizeOf(state);
  return size;
}

} // namespace

bool isFunction(const Process& process, const Compile::Levels& levels) {
  return std::ranges::any_of(levels, [&](const auto& entry) {
    const Unit& unit = process.unit(entry.second->front());
    return unit.isSymbol && !unit.isFile &&
           (contains(unit.kind, "func") || contains(unit.kind, "computation")) &&
           std::ranges::any_of(unit.changes,
                               [&](uint32_t i) { return process.changes[i].size != 0; });
  });
}

void measureFunction(Compile& compile, const Compile::Levels& levels, size_t side,
                     bool countsVectorLoops, ComparedFunction& function) {
  if (compile.wasCutShort || (levels.empty() && compile.hasFilter))
    return;
  function[Measure::Code].of[side] = counterOf(compile, levels, format::counter::codeSize);
  function[Measure::Instructions].of[side] =
      counterOf(compile, levels, format::counter::instructions);
  function[Measure::Spills].of[side] = counterOf(compile, levels, format::counter::spills);
  function[Measure::Time].of[side] = compile.timeOf(levels);
  if (!compile.keepsEveryVersion || (!levels.empty() && compile.sizedStatesOf(levels).empty()))
    return;
  const uint64_t size = finalIrSize(compile, levels);
  function[Measure::IrSize].of[side] = size;
  if (!compile.hasIrAt(Level::Llvm) || !countsVectorLoops)
    return;
  const auto llvm = levels.find(Level::Llvm);
  function[Measure::VectorLoops].of[side] =
      size == 0 || llvm == levels.end() ? 0 : countVectorisedLoops(compile, *llvm->second);
}

bool isMeasured(std::span<const ComparedFunction* const> functions, Measure measure) {
  return std::ranges::any_of(functions, [&](const ComparedFunction* function) {
    return (*function)[measure].change().has_value();
  });
}

Measure chooseOrder(std::span<const ComparedFunction* const> functions,
                    std::optional<Measure> wanted) {
  const auto has = [&](Measure measure) { return isMeasured(functions, measure); };
  if (!wanted)
    return has(Measure::Code)           ? Measure::Code
           : has(Measure::Instructions) ? Measure::Instructions
                                        : Measure::IrSize;
  if (*wanted == Measure::Instructions && !has(*wanted) && has(Measure::IrSize))
    return Measure::IrSize;
  if (!has(*wanted))
    fail("cannot sort by {}: that was not measured for any function in both recordings",
         measureNames[static_cast<size_t>(*wanted)].title);
  return *wanted;
}

Rank rankOf(const ComparedFunction& function, Measure order) {
  const auto sizeOfChange = [&](Measure measure) {
    return static_cast<uint64_t>(std::abs(function[measure].change().value_or(0)));
  };
  Rank rank{sizeOfChange(order)};
  for (size_t i = 0; static_cast<Measure>(i) != Measure::Time; ++i)
    rank[i + 1] = sizeOfChange(static_cast<Measure>(i));
  return rank;
}

std::vector<const ComparedFunction*> rankFunctions(std::vector<const ComparedFunction*> functions,
                                                   Measure order) {
  const auto rank = [&](const ComparedFunction* function) { return rankOf(*function, order); };
  std::erase_if(functions, [&](const ComparedFunction* it) { return rank(it) == Rank(); });
  std::ranges::stable_sort(functions, std::greater(), rank);
  return functions;
}

} // namespace passtrace
