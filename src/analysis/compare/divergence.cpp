#include "analysis/compare/divergence.h"

#include "analysis/compare/edit_hash.h"
#include "format/checksum.h"
#include "ir/align.h"
#include "model/assembly_store.h"
#include "model/comparable_ir.h"
#include "support/error.h"
#include "support/parallel.h"

#include <algorithm>

namespace passtrace {
namespace {

/// Goes through one lineage's states, passing over those that leave it the same IR.
class Walk {
public:
  Walk(Compile& compile, const Lineage& lineage)
      : compile(compile), lineage(lineage), states(compile.statesOf(lineage)),
        level(compile.process.unit(lineage[0]).level) {
    if (states.empty())
      fail("no IR was kept");
  }

  ir::Fingerprint fingerprintOf(const UnitState& state) {
    const ir::Fingerprint fingerprint =
        fingerprintAt(compile.definitions, state.unit, state.moment, comparedEquality, ordered);
    lacksDefinitions = lacksDefinitions || fingerprint.lacksDefinitions;
    return fingerprint;
  }

  /// Moves `place` to the next state that does not match `current`, or to the end, and returns the
  /// fingerprint there.
  std::optional<ir::Fingerprint> advance(std::optional<ir::Fingerprint> current) {
    for (; place < states.size(); ++place)
      if (const ir::Fingerprint next = fingerprintOf(states[place]);
          !current || !next.matches(*current))
        return next;
    return std::nullopt;
  }

  StepIndex author() const { return place < states.size() ? states[place].author : noStep; }
  UnitState before() const { return place > 0 ? states[place - 1] : UnitState(); }
  UnitState after() const { return place < states.size() ? states[place] : before(); }

  Compile& compile;
  const Lineage& lineage;
  std::vector<UnitState> states;
  Level level;
  size_t place = 0;
  bool lacksDefinitions = false;
  OrderedUnits ordered;
};

/// The units that a module ends with in both compiles. One that only comes or goes is a divergence
/// of its own, and a declaration stands where its first use happened to put it.
OrderedUnits unitsInBoth(const Walk& a, const Walk& b) {
  const auto labelsIn = [](const Walk& walk) {
    const Process& process = walk.compile.process;
    OrderedUnits labels;
    for (const UnitId unit : walk.compile.childrenOf(walk.lineage.back()))
      if (const Change* last = process.changeAt(unit, process.lastMoment());
          last != nullptr && last->kind != ChangeKind::Deleted && last->size != 0 &&
          process.unit(unit).level == walk.level)
        labels.insert(process.labelAt(unit, process.lastMoment()));
    return labels;
  };
  OrderedUnits common;
  std::ranges::set_intersection(labelsIn(a), labelsIn(b), std::inserter(common, common.end()));
  return common;
}

/// How many of the first states came about by the very same edits. That needs nothing to be
/// printed, and is the usual case.
size_t countEqualEdits(Walk& a, const Walk& b) {
  EditHasher hasherA(a.compile.definitions);
  EditHasher hasherB(b.compile.definitions);
  size_t count = 0;
  for (; count < std::min(a.states.size(), b.states.size()); ++count) {
    const UnitState& stateA = a.states[count];
    const UnitState& stateB = b.states[count];
    if (stateA.unit == UnitId::None && stateB.unit == UnitId::None)
      continue;
    if (stateA.unit != a.lineage[0] || stateB.unit != b.lineage[0] ||
        hasherA.addVersion(stateA.unit, stateA.moment) !=
            hasherB.addVersion(stateB.unit, stateB.moment))
      break;
    // The fingerprint shows whether this is text that refers to definitions which it lacks.
    if (a.level == Level::Llvm && !a.lacksDefinitions && !hasherA.hadDefinitions())
      a.fingerprintOf(stateA);
  }
  return count;
}

/// Leaves each walk at its first state that the other lacks. Returns false if there is none.
bool walkToDivergence(Walk& a, Walk& b) {
  a.place = b.place = a.level == Level::Asm ? 0 : countEqualEdits(a, b);
  if (a.place == a.states.size() && b.place == b.states.size())
    return false;
  std::optional<ir::Fingerprint> lastA;
  if (a.place > 0)
    lastA = a.fingerprintOf(a.before());
  for (std::optional<ir::Fingerprint> lastB = lastA;; ++a.place, ++b.place) {
    lastA = a.advance(lastA);
    lastB = b.advance(lastB);
    if (!lastA || !lastB)
      return lastA || lastB;
    if (!lastA->matches(*lastB))
      return true;
  }
}

/// Where a step stands once the two pipelines are laid side by side.
struct Standing {
  size_t rank = SIZE_MAX;
  /// The run of the same pass in the other compile.
  StepIndex counterpart = noStep;
};

std::pair<Standing, Standing> alignAuthors(const Walk& a, const Walk& b) {
  const std::vector<StepIndex> stepsA = a.compile.pipelineOf(a.lineage);
  const std::vector<StepIndex> stepsB = b.compile.pipelineOf(b.lineage);
  const auto namesOf = [](const Process& process, std::span<const StepIndex> steps) {
    std::vector<uint64_t> names;
    for (const StepIndex step : steps)
      names.push_back(format::hashBytes(process.pass(process.steps[step].pass).name));
    return names;
  };
  std::vector<ir::Match> matches =
      ir::alignSequences(namesOf(a.compile.process, stepsA), namesOf(b.compile.process, stepsB));
  for (ir::Match& match : matches)
    match = {stepsA[match.before], stepsB[match.after]};

  const auto standingOf = [&](StepIndex step, uint32_t ir::Match::* own,
                              uint32_t ir::Match::* other) {
    if (step == noStep)
      return Standing();
    const auto match = std::ranges::lower_bound(matches, step, {}, own);
    const bool matched = match != matches.end() && *match.*own == step;
    return Standing{2 * static_cast<size_t>(match - matches.begin()) + (matched ? 1 : 0),
                    matched ? *match.*other : noStep};
  };
  return {standingOf(a.author(), &ir::Match::before, &ir::Match::after),
          standingOf(b.author(), &ir::Match::after, &ir::Match::before)};
}

/// A divergence, with what is needed to order it and to make its diff.
struct Finding {
  Divergence row;
  UnitState stateA;
  UnitState stateB;
  const Lineage* lineageA = nullptr;
  const Lineage* lineageB = nullptr;
};

void setStep(const Process& process, StepIndex step, std::optional<StepId>& id, std::string& pass) {
  if (step == noStep)
    return;
  id = process.idOf(step);
  pass = process.pass(process.steps[step].pass).name;
}

Finding explain(const Walk& a, const Walk& b) {
  Finding finding{{.level = a.level}, a.after(), b.after(), &a.lineage, &b.lineage};
  Divergence& row = finding.row;
  const auto hasNoAuthor = [](const Walk& walk) {
    return walk.place < walk.states.size() && walk.author() == noStep;
  };
  if (hasNoAuthor(a) || hasNoAuthor(b))
    return finding;

  // The compile whose change comes later still has the common IR at that point.
  const auto [standingA, standingB] = alignAuthors(a, b);
  const bool isFirstInA = standingA.rank <= standingB.rank;
  const StepIndex stepA = isFirstInA ? a.author() : standingB.counterpart;
  const StepIndex stepB = isFirstInA ? standingA.counterpart : b.author();
  if (stepA != a.author() && a.place > 0)
    finding.stateA = a.before();
  if (stepB != b.author() && b.place > 0)
    finding.stateB = b.before();
  setStep(a.compile.process, stepA, row.stepA, row.pass);
  setStep(b.compile.process, stepB, row.stepB, row.pass);
  row.kind = row.stepA && row.stepB ? DivergenceKind::Result : DivergenceKind::Pipeline;
  if (row.kind == DivergenceKind::Pipeline)
    row.onlyIn = isFirstInA ? "a" : "b";
  return finding;
}

Finding explainMissing(const Compile& compile, const Lineage& lineage, bool isA) {
  const Process& process = compile.process;
  const Unit& unit = process.unit(lineage[0]);
  Finding finding{
      {.level = unit.level, .kind = DivergenceKind::Missing, .onlyIn = isA ? "a" : "b"}};
  setStep(process, process.changes[unit.changes[0]].step,
          isA ? finding.row.stepA : finding.row.stepB, finding.row.pass);
  return finding;
}

/// A declaration comes and goes with its uses, which are the news.
bool isOnlyDeclared(const Process& process, const Lineage& lineage) {
  const Unit& unit = process.unit(lineage[0]);
  return unit.level == Level::Llvm && unit.kind == "function" &&
         std::ranges::all_of(unit.changes,
                             [&](uint32_t i) { return process.changes[i].size == 0; });
}

/// Equal objects need no disassembler. Nothing if they differ, and one's assembly is not to be had.
std::optional<bool> isSameObject(Compile& a, UnitId unitA, Compile& b, UnitId unitB) {
  AssemblyStore& storeA = AssemblyStore::of(a.store);
  AssemblyStore& storeB = AssemblyStore::of(b.store);
  const std::optional<FunctionCode> codeA = storeA.codeOf(unitA);
  const std::optional<FunctionCode> codeB = storeB.codeOf(unitB);
  if (codeA && codeB && codeA->objectHash == codeB->objectHash)
    return true;
  if (storeA.assemblyOf(unitA).problem.empty() && storeB.assemblyOf(unitB).problem.empty())
    return false;
  return std::nullopt;
}

/// The first divergence of a symbol, at the first level at which there is one.
std::optional<Finding> compareSymbol(Compile& a, const Compile::Levels& levelsA, Compile& b,
                                     const Compile::Levels& levelsB, bool& lacksDefinitions) {
  std::optional<Finding> finding;
  bool sameAtEnd = false;
  for (const Level level : {Level::Other, Level::Halide, Level::Hlo, Level::Mlir, Level::Llvm,
                            Level::Mir, Level::Asm}) {
    const bool inA = levelsA.contains(level);
    const bool inB = levelsB.contains(level);
    if (!a.hasIrAt(level) || !b.hasIrAt(level) || (!inA && !inB))
      continue;
    if (inA != inB) {
      const Lineage& lineage = *(inA ? levelsA : levelsB).at(level);
      if (!finding && !isOnlyDeclared((inA ? a : b).process, lineage))
        finding = explainMissing(inA ? a : b, lineage, inA);
      return finding;
    }
    if (level == Level::Asm) {
      const std::optional<bool> isSame =
          isSameObject(a, levelsA.at(level)->front(), b, levelsB.at(level)->front());
      sameAtEnd = sameAtEnd || isSame == true;
      if (isSame != false)
        continue;
    }
    Walk walkA(a, *levelsA.at(level));
    Walk walkB(b, *levelsB.at(level));
    walkA.ordered = walkB.ordered = unitsInBoth(walkA, walkB);
    if (!finding && walkToDivergence(walkA, walkB))
      finding = explain(walkA, walkB);
    sameAtEnd =
        finding &&
        walkA.fingerprintOf(walkA.states.back()).matches(walkB.fingerprintOf(walkB.states.back()));
    lacksDefinitions = lacksDefinitions || walkA.lacksDefinitions || walkB.lacksDefinitions;
  }
  if (finding)
    finding->row.sameAtEnd = sameAtEnd;
  return finding;
}

UnitDiff diffOf(Compile& a, Compile& b, const Finding& finding) {
  const Divergence& row = finding.row;
  const auto labelOf = [&](std::string_view side, const UnitState& state) {
    return state.unit == UnitId::None ? std::string() : fmt::format("{}: {}", side, row.unit);
  };
  const OrderedUnits ordered = unitsInBoth(Walk(a, *finding.lineageA), Walk(b, *finding.lineageB));
  const auto textOf = [&](Compile& compile, const UnitState& state) {
    return normalizedAt(compile.definitions, state.unit, state.moment, comparedEquality, ordered);
  };
  UnitDiff diff{.labelBefore = labelOf("A", finding.stateA),
                .labelAfter = labelOf("B", finding.stateB),
                .unit = row.unit,
                .level = row.level,
                .before = textOf(a, finding.stateA),
                .after = textOf(b, finding.stateB)};
  diff.lines =
      ir::diffTexts(diff.before, diff.after,
                    {.shapes = {.level = row.level, .metadataNumbers = true, .givenNames = true},
                     .useIdentity = false});
  return diff;
}

void forget(Compile& compile, const Compile::Levels& levels) {
  for (const auto& [level, lineage] : levels)
    for (const UnitId unit : *lineage)
      compile.store.forget(unit);
}

/// Under different filters, two recordings of one compile keep different versions.
bool keptTheSameIr(const Process& a, const Process& b) {
  const auto filtersOf = [](const Process& process) {
    auto filters = process.properties;
    std::erase_if(filters, [](const auto& entry) {
      return entry.first != format::property::ir &&
             !entry.first.starts_with(format::property::filterPrefix);
    });
    return filters;
  };
  return filtersOf(a) == filtersOf(b);
}

} // namespace

void findDivergences(Compile& a, std::string_view fileA, Compile& b, std::string_view fileB,
                     const CompareOptions& options, Comparison& comparison) {
  std::map<std::string_view, std::pair<Compile::Levels, Compile::Levels>> symbols;
  for (const auto& [key, levels] : a.symbolsIn(fileA))
    symbols[key].first = levels;
  for (const auto& [key, levels] : b.symbolsIn(fileB))
    symbols[key].second = levels;
  if (!keptTheSameIr(a.process, b.process)) {
    comparison.unitsNotCompared += symbols.size();
    return;
  }

  a.matchBackEndOf(b);
  b.matchBackEndOf(a);

  struct Symbol {
    const Compile::Levels& levelsA;
    const Compile::Levels& levelsB;
    const Unit& unit;
    bool wasCompared = false;
    bool lacksDefinitions = false;
    std::optional<Finding> finding;
  };
  std::vector<Symbol> chosen;
  for (const auto& [key, levels] : symbols) {
    const auto& [levelsA, levelsB] = levels;
    const Unit& unit = levelsA.empty() ? b.process.unit(levelsB.begin()->second->front())
                                       : a.process.unit(levelsA.begin()->second->front());
    if (options.units.matchesSymbol(unit.name))
      chosen.push_back({levelsA, levelsB, unit});
  }
  // No unit belongs to two symbols, so the threads can share the stores.
  parallelFor(chosen.size(), [&](size_t i) {
    Symbol& symbol = chosen[i];
    try {
      symbol.finding = compareSymbol(a, symbol.levelsA, b, symbol.levelsB, symbol.lacksDefinitions);
      symbol.wasCompared = true;
    } catch (const Error&) {
      symbol.wasCompared = false;
    }
    forget(a, symbol.levelsA);
    forget(b, symbol.levelsB);
  });

  std::vector<Finding> findings;
  for (Symbol& symbol : chosen) {
    ++(symbol.wasCompared ? comparison.unitsCompared : comparison.unitsNotCompared);
    comparison.unitsWithoutDefinitions += symbol.lacksDefinitions ? 1 : 0;
    if (!symbol.finding)
      continue;
    Divergence& row = findings.emplace_back(std::move(*symbol.finding)).row;
    row.file = fileA;
    row.unit = symbol.unit.name.empty() ? symbol.unit.kind : symbol.unit.name;
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    const bool isMissing = finding.lineageA == nullptr;
    return std::pair(isMissing, finding.row.pass.empty() ? Moment() : finding.stateA.moment);
  });
  for (Finding& finding : findings) {
    if (finding.lineageA != nullptr && comparison.divergences.size() < options.diffs)
      finding.row.diff = diffOf(a, b, finding);
    comparison.divergences.push_back(std::move(finding.row));
  }
}

} // namespace passtrace
