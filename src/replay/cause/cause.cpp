#include "replay/cause/cause.h"

#include "analysis/compare/references.h"
#include "analysis/compare/rows.h"
#include "model/comparable_ir.h"
#include "replay/cause/rerun.h"
#include "replay/cause/results.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace passtrace {
namespace {

/// "adds 12", or with its noun, "removes 3 instructions".
std::string effectText(int64_t growth, bool withNoun = false) {
  return (growth >= 0 ? "adds " : "removes ") +
         (withNoun ? plural(std::abs(growth), "instruction") : formatCount(std::abs(growth)));
}

/// The sizes part at one row. One side, the runner, has its passes run on the IR of the other, the
/// donor, from ever earlier rows on, until the row does to that IR what it did to the runner's own.
class CauseFinder {
public:
  CauseFinder(const PairedPipelines& pipelines, size_t row, const CauseOptions& options)
      : pipelines_(pipelines), options_(options), parting_(row), pass_(pipelines.labelAt(parting_)),
        sides_{Rerunner(pipelines, 0, options.mayRun), Rerunner(pipelines, 1, options.mayRun)} {
    // An older LLVM cannot read a newer one's IR.
    if (majorOf(pipelines.compiles[1]->process) < majorOf(pipelines.compiles[0]->process))
      std::swap(runner_, donor_);
  }

  Cause find() && {
    try {
      if (!readFromRecordings())
        replay();
    } catch (const Error& obstacle) {
      cause_.kind = CauseKind::Unknown;
      say("The cause was not found: {}.", obstacle.what());
    }
    return std::move(cause_);
  }

private:
  template <typename... Args> void say(fmt::format_string<Args...> text, Args&&... args) {
    cause_.reasoning.push_back(fmt::format(text, std::forward<Args>(args)...));
  }

  void blame(CauseKind kind, size_t row) {
    cause_.kind = kind;
    cause_.pass = pipelines_.labelAt(row);
    cause_.step = pipelines_.stepsAt(row);
  }

  /// "InstCombinePass (steps 12 and 14)"
  std::string nameOfRow(size_t row) const {
    std::vector<uint64_t> numbers;
    for (const std::optional<StepId> step : pipelines_.stepsAt(row))
      if (step)
        numbers.push_back(static_cast<uint64_t>(*step));
    return fmt::format("{} (step{} {})", pipelines_.labelAt(row), numbers.size() > 1 ? "s" : "",
                       fmt::join(numbers, " and "));
  }

  bool isInBackEnd(size_t row) const {
    const size_t side = pipelines_.rows[row][1] != nullptr ? 1 : 0;
    return pipelines_.compiles[side]->isInBackEnd(pipelines_.anyAt(row).step);
  }

  Both<UnitAt> functionsBefore(size_t row) const {
    return {UnitAt{pipelines_.unitBefore(row, 0), pipelines_.momentBefore(row, 0)},
            UnitAt{pipelines_.unitBefore(row, 1), pipelines_.momentBefore(row, 1)}};
  }

  bool hadSameInput() const {
    const Both<UnitAt> units = functionsBefore(parting_);
    const auto fingerprintOf = [&](size_t side) {
      return fingerprintAt(pipelines_.compiles[side]->definitions, units[side].unit,
                           units[side].moment, comparedEquality);
    };
    return units[0].unit != UnitId::None && !pipelines_.anyAt(parting_).isInterprocedural &&
           fingerprintOf(0).matches(fingerprintOf(1)) &&
           (pipelines_.anyAt(parting_).level == Level::Mir ||
            !findDifferingReference(pipelines_.compiles, units));
  }

  IrText recordedResult(size_t row, size_t side) const {
    return resultOf(*pipelines_.compiles[side], pipelines_.levels[side],
                    *pipelines_.rows[row][side]);
  }

  /// False if it takes a replay to tell.
  bool readFromRecordings() {
    const StagePair& stages = pipelines_.rows[parting_];
    if (pipelines_.anyAt(parting_).step == noStep) {
      if (pipelines_.anyAt(parting_).name == translationStage) {
        blame(CauseKind::Earlier, parting_);
        say("The sizes part where the function is translated to LLVM IR, so the cause is in its "
            "MLIR or in the translation.");
        return true;
      }
      if (parting_ != 0)
        fail("the sizes part between the steps that were recorded");
      cause_.kind = CauseKind::Input;
      say("The cause is the input: the function starts with {} instructions in A, and {} in B.",
          pipelines_.growthAt(0, 0), pipelines_.growthAt(0, 1));
      return true;
    }
    if (stages[0] == nullptr || stages[1] == nullptr) {
      const size_t side = stages[0] != nullptr ? 0 : 1;
      blame(CauseKind::Pipeline, parting_);
      say("The sizes part at {}, which {}. Only {} runs it there.", nameOfRow(parting_),
          effectText(stages[side]->growth, true), letterOf(side));
      return true;
    }
    say("The sizes part at {}, which {} in A and {} in B.", nameOfRow(parting_),
        effectText(stages[0]->growth, true), effectText(stages[1]->growth));
    if (sides_[0].hasSameCompilerAs(sides_[1])) {
      cause_ = {.kind = CauseKind::Input, .reaction = pass_, .reasoning = cause_.reasoning};
      say("The cause is the input: both ran the same compiler with the same options.");
      return true;
    }
    if (!hadSameInput())
      return false;
    blame(CauseKind::Pass, parting_);
    say("That pass is the cause: it had the same IR in both.");
    compareResults({recordedResult(parting_, 0), recordedResult(parting_, 1)}, stages[0]->level,
                   cause_);
    return true;
  }

  /// Whether that growth at the parting is nearer to the runner's than to the donor's.
  bool isLikeRunner(int64_t growth) const {
    return std::abs(growth - pipelines_.growthAt(parting_, runner_)) <=
           std::abs(growth - pipelines_.growthAt(parting_, donor_));
  }

  /// Runs one side's `rows_` from `first` on, on a side's IR from just before that.
  Rerun rerun(size_t side, size_t first, size_t inputSide) {
    return sides_[side].run(std::span(rows_).subspan(first),
                            sides_[inputSide].inputBefore(startOf(first), wholeModule_));
  }

  /// The code generator can only be run from its start.
  size_t startOf(size_t place) const {
    size_t row = rows_[place];
    while (row > 0 && isInBackEnd(row) && isInBackEnd(row - 1))
      --row;
    return row;
  }

  /// What a pass does by itself counts only if it then does what it did in the compile.
  bool reproduces(size_t side) {
    const int64_t error = rerun(side, 0, side).growth - pipelines_.growthAt(parting_, side);
    return 4 * std::abs(error) <= std::abs(pipelines_.gapAt(parting_));
  }

  void replay() {
    if (!options_.mayReplay)
      fail("that takes a replay");
    const Stage& stage = pipelines_.anyAt(parting_);
    const bool readsOthers =
        stage.isInterprocedural && stage.level == Level::Llvm && !isInBackEnd(parting_);
    if (pipelines_.rows[parting_][0]->size == 0 || pipelines_.rows[parting_][1]->size == 0)
      fail("only one compile deletes the function there, which follows from its uses");
    options_.progress(
        fmt::format("running {}'s passes on {}'s {}", letterOf(runner_), letterOf(donor_),
                    printable(demangleName(
                        pipelines_.compiles[donor_]
                            ->process.unit(pipelines_.levels[donor_].begin()->second->front())
                            .name))));
    rows_ = {parting_};
    wholeModule_ = readsOthers || stage.level == Level::Mlir;
    while (!reproduces(0) || !reproduces(1))
      if (std::exchange(wholeModule_, true))
        fail("{} does not do by itself what it did in the compiles", pass_);

    const Rerun crossed = rerun(runner_, 0, donor_);
    const bool isCause = isLikeRunner(crossed.growth);
    say("{} {}'s {} {}{}.",
        isInBackEnd(parting_) ? fmt::format("Given {}'s optimised IR,", letterOf(donor_))
                              : fmt::format("Run on {}'s input,", letterOf(donor_)),
        letterOf(runner_), pass_, effectText(crossed.growth),
        isCause ? "" : ", so it mostly reacts to an earlier difference");
    if (isCause && isInBackEnd(parting_)) {
      blame(CauseKind::CodeGenerator, parting_);
      say("The cause is in the code generator, at that pass or before it.");
    } else if (isCause) {
      blamePass(parting_, crossed.result);
    } else {
      cause_.reaction = pass_;
      readsOthers ? blameWhatItRead() : searchEarlierRows();
    }
  }

  void blamePass(size_t row, const IrText& runnersResult) {
    blame(CauseKind::Pass, row);
    say("The cause is {}, which behaves differently on the same IR.", nameOfRow(row));
    Both<IrText> results;
    results[runner_] = runnersResult;
    results[donor_] = recordedResult(row, donor_);
    compareResults(results, pipelines_.anyAt(row).level, cause_);
  }

  void blameWhatItRead() {
    blame(CauseKind::Earlier, parting_);
    const auto other = findDifferingReference(pipelines_.compiles, functionsBefore(parting_));
    if (other && other->size[0] != other->size[1])
      say("The cause is earlier, maybe in {}: that has {} instructions in A, and {} in B.",
          demangle(other->symbol), other->size[0], other->size[1]);
    else
      say("The cause is earlier, in this function or in the others that the pass reads.");
  }

  /// Puts the earlier rows that can be run before the parting, and returns the row that ends them.
  /// LLVM's passes on other functions are left out, and one that adds code is the end.
  size_t addEarlierRows() {
    size_t row = startOf(0);
    while (row-- > 0) {
      const Stage& stage = pipelines_.anyAt(row);
      const bool readsOthers = stage.isInterprocedural && stage.level == Level::Llvm;
      if (stage.step == noStep ||
          (readsOthers && std::max(pipelines_.growthAt(row, 0), pipelines_.growthAt(row, 1)) > 0))
        return row;
      if (!readsOthers && !contains(stage.name, "AnalysisPass<"))
        rows_.insert(rows_.begin(), row);
    }
    return 0;
  }

  void searchEarlierRows() {
    const size_t barrier = addEarlierRows();
    // From `unlike` on, the runner's passes do not bring the change about. From `like` on, they do.
    size_t unlike = rows_.size() - 1;
    std::optional<size_t> like;
    int64_t growth = 0;
    for (size_t stride = 8; unlike > 0 && like.value_or(SIZE_MAX) != unlike - 1; stride *= 2) {
      const size_t first = like ? (*like + unlike) / 2 : unlike - std::min(unlike, stride);
      if (const int64_t tried = rerun(runner_, first, donor_).growth; isLikeRunner(tried)) {
        like = first;
        growth = tried;
      } else {
        unlike = first;
      }
    }
    like ? blameEarlierRow(*like, growth) : blameBarrier(barrier);
  }

  void blameEarlierRow(size_t place, int64_t growth) {
    const size_t row = rows_[place];
    const auto one = std::span(rows_).subspan(place, 1);
    const RerunInput input = sides_[donor_].inputBefore(row, wholeModule_);
    const int64_t control =
        sides_[runner_]
            .run(std::span(rows_).subspan(place + 1), sides_[donor_].run(one, input).output)
            .growth;
    if (isLikeRunner(control))
      fail("it lies at or just after {}, where the rest of the module matters", nameOfRow(row));
    say("If {}'s passes take over {}'s IR just before {}, {} {}. Just after, it {}.",
        letterOf(runner_), letterOf(donor_), pipelines_.labelAt(row), pass_, effectText(growth),
        effectText(control));
    if (const StagePair& stages = pipelines_.rows[row];
        stages[0] != nullptr && stages[1] != nullptr)
      return blamePass(row, sides_[runner_].run(one, input).result);
    blame(CauseKind::Pipeline, row);
    say("The cause is {}, which only {} runs there.", nameOfRow(row),
        letterOf(pipelines_.rows[row][0] != nullptr ? 0 : 1));
  }

  void blameBarrier(size_t row) {
    if (!isLikeRunner(rerun(runner_, 0, runner_).growth))
      fail("the earlier passes do not do by themselves what they did in the compile");
    if (row == 0) {
      cause_.kind = CauseKind::Input;
      say("The cause is the input: {}'s passes on the function do not make the change on {}'s.",
          letterOf(runner_), letterOf(donor_));
      return;
    }
    if (pipelines_.anyAt(row).step == noStep)
      fail("it lies before a change that no recorded step made");
    blame(CauseKind::Earlier, row);
    say("The cause is in the function as {} left it: none of the passes since makes the change.",
        nameOfRow(row));
  }

  const PairedPipelines& pipelines_;
  const CauseOptions& options_;
  const size_t parting_;
  const std::string pass_;
  Both<Rerunner> sides_;
  size_t runner_ = 1;
  size_t donor_ = 0;
  /// Those that are run, which end with the parting.
  std::vector<size_t> rows_;
  bool wholeModule_ = false;
  Cause cause_;
};

} // namespace

Cause findCause(const PairedPipelines& pipelines, size_t row, const CauseOptions& options) {
  return CauseFinder(pipelines, row, options).find();
}

} // namespace passtrace
