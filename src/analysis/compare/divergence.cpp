#include "analysis/compare/divergence.h"

#include "analysis/compare/edit_hash.h"
#include "analysis/compare/references.h"
#include "analysis/compare/same_code.h"
#include "format/checksum.h"
#include "ir/align.h"
#include "model/comparable_ir.h"
#include "support/error.h"

#include <algorithm>

namespace passtrace {
namespace {

/// Goes through one succession's states, passing over those that leave it the same IR.
class Walk {
public:
  Walk(Compile& compile, const Succession& succession)
      : compile(compile), succession(succession), states(compile.statesOf(succession)),
        level(compile.process.unit(succession[0]).level) {
    if (states.empty())
      fail("no IR was kept");
  }

  ir::Fingerprint fingerprintOf(const UnitState& state) {
    const ir::Fingerprint fingerprint = fingerprintAt(compile.definitions, state.unit, state.moment,
                                                      comparedEquality, ordered, ownName);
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
  bool isAtEnd() const { return place == states.size(); }
  UnitState before() const { return place > 0 ? states[place - 1] : UnitState(); }
  UnitState after() const { return place < states.size() ? states[place] : before(); }

  Compile& compile;
  const Succession& succession;
  std::vector<UnitState> states;
  Level level;
  size_t place = 0;
  bool lacksDefinitions = false;
  OrderedUnits ordered;
  std::string_view ownName;
};

/// The units that a module ends with in both compiles. One that only comes or goes is a divergence
/// of its own, and a declaration stands where its first use happened to put it.
OrderedUnits unitsInBoth(const Walk& a, const Walk& b) {
  const auto labelsIn = [](const Walk& walk) {
    const Process& process = walk.compile.process;
    OrderedUnits labels;
    for (const UnitId unit : walk.compile.childrenOf(walk.succession.back()))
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
    if (stateA.unit != a.succession[0] || stateB.unit != b.succession[0] ||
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
  const std::vector<StepIndex> stepsA = a.compile.pipelineOf(a.succession);
  const std::vector<StepIndex> stepsB = b.compile.pipelineOf(b.succession);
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

void setStep(const Process& process, StepIndex step, size_t side, Divergence& row) {
  if (step == noStep)
    return;
  (side == 0 ? row.stepA : row.stepB) = process.idOf(step);
  const Pass& pass = process.pass(process.steps[step].pass);
  row.pass = pass.name;
  row.pipelineName = pass.pipelineName;
}

/// Whether an import may have run the other's step unseen. A log of `-print-changed` has none of
/// the code generator's passes on IR.
bool mayNotShow(const Compile& compile, const Compile& other, StepIndex step) {
  if (!compile.process.isImported() || !other.isInBackEnd(step))
    return false;
  const Pass& pass = other.process.pass(other.process.steps[step].pass);
  return pass.level == Level::Llvm &&
         std::ranges::count(compile.process.passes, pass.name, &Pass::name) == 0;
}

FirstDivergence explain(const Walk& a, const Walk& b) {
  FirstDivergence finding{{.level = a.level}, a.after(), b.after()};
  Divergence& row = finding.row;
  const auto hasNoAuthor = [](const Walk& walk) {
    return walk.place < walk.states.size() && walk.author() == noStep;
  };
  if (hasNoAuthor(a) || hasNoAuthor(b)) {
    if (a.place > 0 || !a.compile.keepsEveryVersion)
      row.kind = DivergenceKind::Unrecorded;
    return finding;
  }

  // The compile whose change comes later still has the common IR at that point.
  const auto [standingA, standingB] = alignAuthors(a, b);
  const bool isFirstInA = standingA.rank <= standingB.rank;
  const StepIndex stepA = isFirstInA ? a.author() : standingB.counterpart;
  const StepIndex stepB = isFirstInA ? standingA.counterpart : b.author();
  if (stepA != a.author() && a.place > 0)
    finding.stateA = a.before();
  if (stepB != b.author() && b.place > 0)
    finding.stateB = b.before();
  if ((stepA == noStep && mayNotShow(a.compile, b.compile, stepB)) ||
      (stepB == noStep && mayNotShow(b.compile, a.compile, stepA))) {
    row.kind = DivergenceKind::Unrecorded;
    return finding;
  }
  setStep(a.compile.process, stepA, 0, row);
  setStep(b.compile.process, stepB, 1, row);
  row.kind = row.stepA && row.stepB ? DivergenceKind::Result : DivergenceKind::Pipeline;
  if (row.kind == DivergenceKind::Pipeline)
    row.onlyIn = isFirstInA ? "a" : "b";
  return finding;
}

FirstDivergence explainMissing(const Compile& compile, const Succession& succession, bool isA) {
  const Process& process = compile.process;
  const Unit& unit = process.unit(succession[0]);
  FirstDivergence finding{
      {.level = unit.level, .kind = DivergenceKind::Missing, .onlyIn = isA ? "a" : "b"}};
  setStep(process, process.changes[unit.changes[0]].step, isA ? 0 : 1, finding.row);
  return finding;
}

/// A declaration comes and goes with its uses, which are the news.
bool isOnlyDeclared(const Process& process, const Succession& succession) {
  const Unit& unit = process.unit(succession[0]);
  return unit.level == Level::Llvm && unit.kind == "function" &&
         std::ranges::all_of(unit.changes,
                             [&](uint32_t i) { return process.changes[i].size == 0; });
}

/// Two different functions are compared as if B's had A's name.
std::string_view nameForB(const SymbolPair& symbol, Level level) {
  const auto unitOf = [&](size_t side) -> const Unit& {
    return symbol.compiles[side]->process.unit(symbol.levels[side].at(level)->front());
  };
  return unitOf(0).isSymbol && unitOf(0).name != unitOf(1).name ? std::string_view(unitOf(0).name)
                                                                : std::string_view();
}

/// The first divergence of a symbol, at the first level at which there is one.
IrComparison compareLevels(const SymbolPair& symbol) {
  Compile& a = *symbol.compiles[0];
  Compile& b = *symbol.compiles[1];
  const auto& [levelsA, levelsB] = symbol.levels;
  IrComparison result;
  std::optional<FirstDivergence>& finding = result.divergence;
  const bool endIsKnown = !a.wasCutShort && !b.wasCutShort && a.keepsEveryVersion;
  bool sameAtEnd = false;
  for (const Level level : {Level::Other, Level::Halide, Level::Hlo, Level::Mlir, Level::Llvm,
                            Level::Mir, Level::Asm}) {
    const bool inA = levelsA.contains(level);
    const bool inB = levelsB.contains(level);
    if (!inA && !inB)
      continue;
    const Compile& lacking = inA ? b : a;
    if (inA != inB && !finding && (lacking.wasCutShort || lacking.hasFilter))
      return result;
    if (!a.hasIrAt(level) || !b.hasIrAt(level))
      continue;
    if (inA != inB) {
      const Succession& succession = *(inA ? levelsA : levelsB).at(level);
      if (!finding && !isOnlyDeclared((inA ? a : b).process, succession))
        finding = explainMissing(inA ? a : b, succession, inA);
      sameAtEnd = false;
      break;
    }
    if (level == Level::Asm) {
      const std::optional<bool> isSame = haveSameCode(symbol, !finding || sameAtEnd);
      sameAtEnd = isSame.value_or(sameAtEnd);
      if (isSame == true || (isSame && finding) || !canDisassemble(symbol))
        continue;
    }
    Walk walkA(a, *levelsA.at(level));
    Walk walkB(b, *levelsB.at(level));
    walkA.ordered = walkB.ordered = unitsInBoth(walkA, walkB);
    walkB.ownName = nameForB(symbol, level);
    if (!finding && walkToDivergence(walkA, walkB)) {
      if ((walkA.isAtEnd() && a.wasCutShort) || (walkB.isAtEnd() && b.wasCutShort))
        return result;
      finding = explain(walkA, walkB);
    }
    sameAtEnd =
        finding && endIsKnown &&
        walkA.fingerprintOf(walkA.states.back()).matches(walkB.fingerprintOf(walkB.states.back()));
    result.lacksDefinitions |= walkA.lacksDefinitions || walkB.lacksDefinitions;
  }
  if (finding) {
    finding->row.unit = symbol.unit(0).name.empty() ? symbol.unit(0).kind : symbol.unit(0).name;
    finding->row.sameAtEnd = endIsKnown ? std::optional(sameAtEnd) : std::nullopt;
  }
  result.isKnown = finding || (!a.wasCutShort && !b.wasCutShort);
  return result;
}

} // namespace

IrComparison compareIr(const SymbolPair& symbol) try {
  return compareLevels(symbol);
} catch (const Error&) {
  return {};
}

void checkForReaction(const SymbolPair& symbol, Divergence& row) try {
  if (row.kind != DivergenceKind::Result || !symbol.unit(0).isSymbol)
    return;
  Both<UnitAt> units;
  for (const size_t side : {0, 1}) {
    const Compile& compile = *symbol.compiles[side];
    const Process& process = compile.process;
    const Succession& succession = *symbol.levels[side].at(row.level);
    const Step& step = process.steps[static_cast<uint64_t>(*(side == 0 ? row.stepA : row.stepB)) -
                                     process.firstStepId];
    const auto own = std::ranges::find_if(
        succession, [&](UnitId unit) { return compile.store.keptAt(unit, step.before); });
    if (own == succession.end() || !readsOtherUnits(process, step, succession))
      return;
    units[side] = {*own, step.before};
  }
  if (const std::optional<DifferingReference> other =
          findDifferingReference(symbol.compiles, units)) {
    row.kind = DivergenceKind::Reaction;
    row.follows = other->symbol;
  }
} catch (const Error&) {
  row.follows.clear(); // The IR of the others is lost.
}

UnitDiff diffOf(const SymbolPair& symbol, const FirstDivergence& divergence) {
  const Level level = divergence.row.level;
  const OrderedUnits ordered = unitsInBoth(Walk(*symbol.compiles[0], *symbol.levels[0].at(level)),
                                           Walk(*symbol.compiles[1], *symbol.levels[1].at(level)));
  UnitDiff diff{.unit = divergence.row.unit, .level = level};
  for (const size_t side : {0, 1}) {
    const UnitState& state = side == 0 ? divergence.stateA : divergence.stateB;
    const std::string_view ownName = side == 0 ? std::string_view() : nameForB(symbol, level);
    if (state.unit != UnitId::None)
      (side == 0 ? diff.labelBefore : diff.labelAfter) =
          fmt::format("{}: {}", letterOf(side), ownName.empty() ? diff.unit : symbol.unit(1).name);
    (side == 0 ? diff.before : diff.after) =
        normalizedAt(symbol.compiles[side]->definitions, state.unit, state.moment, comparedEquality,
                     ordered, ownName);
  }
  diff.lines =
      ir::diffTexts(diff.before, diff.after,
                    {.shapes = {.level = level, .metadataNumbers = true, .givenNames = true},
                     .useIdentity = false});
  return diff;
}

} // namespace passtrace
