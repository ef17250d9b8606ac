#include "replay/repro/check.h"

#include "analysis/queries/step_ir.h"
#include "capture/launch/record.h"
#include "capture/recorder/environment.h"
#include "format/severities.h"
#include "model/comparable_ir.h"
#include "replay/repro/opt_bisect.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sys/resource.h>

namespace passtrace {
namespace {

/// What `timeout` exits with when it had to stop the command.
constexpr int timedOut = 124;
constexpr size_t longestMessage = 300;

/// What a pass does to a function's debug records may be the very thing to reproduce.
ir::Equality equalityFor(const Unit& unit) {
  return unit.level == Level::Llvm && !unit.isFile ? ir::Equality::UpToNames
                                                   : ir::Equality::UpToNamesAndDebugInfo;
}

ir::Fingerprint resultOf(DefinitionTexts& texts, UnitId unit, Moment moment) {
  const IrStore& store = texts.store();
  return fingerprintAt(texts, store.keptAt(unit, moment) ? unit : UnitId::None, moment,
                       equalityFor(store.process().unit(unit)));
}

bool isSameUnit(const Process& a, UnitId unitA, Moment momentA, const Process& b, UnitId unitB,
                Moment momentB) {
  const Unit& first = a.unit(unitA);
  const Unit& second = b.unit(unitB);
  return first.level == second.level && first.kind == second.kind &&
         (first.isFile ? second.isFile : a.nameAt(unitA, momentA) == b.nameAt(unitB, momentB));
}

/// A fatal error is reproduced and reduced as a crash is.
StepStatus endingOf(const Process& process, const Step& step) {
  const bool gaveUp =
      std::ranges::any_of(process.diagnostics, format::severity::isFatal, &Diagnostic::severity);
  return step.status == StepStatus::Failed && gaveUp ? StepStatus::Unfinished : step.status;
}

/// The units whose IR is the step's result: its own, and those that it changed.
std::vector<UnitId> unitsOfResult(const Process& process, StepIndex index) {
  const Step& step = process.steps[index];
  std::vector<UnitId> units = unitsToShow(process, index, Side::After);
  const bool isWholeFile = process.unit(step.unit).isFile;
  // The pass runs on the other functions too, and may declare more for them.
  for (auto i = static_cast<size_t>(step.before); i < static_cast<size_t>(step.after); ++i)
    if (const Change& change = process.changes[i];
        change.step != noStep && process.isWithin(change.step, index) &&
        (isWholeFile || !process.unit(change.unit).isFile))
      units.push_back(change.unit);
  std::ranges::sort(units);
  units.erase(std::unique(units.begin(), units.end()), units.end());
  return units;
}

/// What follows `lead`, up to the first name or number, which change as the input is reduced.
std::string messageAfter(std::string_view output, std::string_view lead) {
  const size_t start = output.find(lead);
  if (start == std::string_view::npos)
    return {};
  const size_t end = output.find_first_of(":%@0123456789\n", start + lead.size());
  return std::string(output.substr(start, end - start));
}

class Check {
public:
  Check(const ChosenStep& chosen, const Recipe& recipe, IrStore& rerun, const Outcome& outcome)
      : chosen_(chosen), recipe_(recipe), original_(chosen.process), step_(chosen.step),
        process_(rerun.process()), outcome_(outcome), recordedTexts_(chosen.store),
        rerunTexts_(rerun), units_(unitsOfResult(original_, chosen.index)) {}

  /// Empty if the pass never ran on the unit.
  std::optional<Verdict> judge() {
    const std::vector<StepIndex> runs = candidates();
    if (runs.empty())
      return std::nullopt;
    for (const StepIndex run : runs) {
      const Step& step = process_.steps[run];
      if (step.status != StepStatus::Ok)
        return judgeEnding(step);
      if (step_.status == StepStatus::Ok && hasSameInput(step) &&
          differingUnits(step, Side::After).empty())
        return sameResult(run);
    }
    if (step_.status != StepStatus::Ok)
      return Verdict{false, Behaviour::Finishes, outcome_.status,
                     "the pass finishes, which it did not in the recording"};
    // Of a loop pass's runs, the one that had the same input says most.
    const auto nearest = std::ranges::find_if(runs.rbegin(), runs.rend(), [&](StepIndex run) {
      return differingUnits(process_.steps[run], Side::Before).empty();
    });
    return otherResult(process_.steps[nearest == runs.rend() ? runs.back() : *nearest]);
  }

private:
  bool isCounterpart(const Process& process, const Step& step) const {
    return process.pass(step.pass).name == chosen_.pass.name && step.skipped == step_.skipped &&
           isSameUnit(original_, original_.ownerOf(step_.unit), step_.before, process,
                      process.ownerOf(step.unit), step.before);
  }

  /// The runs that may stand for the step. A loop pass alone has one for each loop of the function.
  /// A longer pipeline may have the pass several times, and only the one in the step's place
  /// counts.
  std::vector<StepIndex> candidates() const {
    std::vector<StepIndex> runs;
    for (StepIndex i = 0; i < process_.steps.size(); ++i)
      if (isCounterpart(process_, process_.steps[i]))
        runs.push_back(i);
    if (recipe_.scope == Scope::Pass || step_.status != StepStatus::Ok)
      return runs;
    const size_t place = std::ranges::count_if(
        std::span(original_.steps).first(chosen_.index).subspan(recipe_.firstStep),
        [&](const Step& step) { return isCounterpart(original_, step); });
    return place < runs.size() ? std::vector{runs[place]} : std::vector<StepIndex>{};
  }

  /// Otherwise an earlier pass may have done the step's work.
  bool hasSameInput(const Step& counterpart) {
    return recipe_.scope == Scope::Pass || differingUnits(counterpart, Side::Before).empty();
  }

  /// Each recorded unit that differs at that side of the two steps, with its like or with none.
  std::vector<std::pair<UnitId, UnitId>> differingUnits(const Step& counterpart, Side side) {
    const Moment recorded = momentOf(step_, side);
    const Moment moment = momentOf(counterpart, side);
    std::vector<std::pair<UnitId, UnitId>> pairs;
    for (const UnitId unit : units_) {
      if (side == Side::Before && !chosen_.store.keptAt(unit, recorded))
        continue;
      const ir::Fingerprint expected = resultOf(recordedTexts_, unit, recorded);
      lacksDefinitions_ = lacksDefinitions_ || expected.lacksDefinitions;
      UnitId like = UnitId::None;
      bool isMatched = false;
      for (size_t i = 1; i < process_.units.size() && !isMatched; ++i)
        if (const auto other = static_cast<UnitId>(i);
            isSameUnit(original_, unit, recorded, process_, other, moment)) {
          isMatched = expected.matches(resultOf(rerunTexts_, other, moment));
          like = rerunTexts_.store().keptAt(other, moment) ? other : like;
        }
      if (!isMatched)
        pairs.emplace_back(unit, like);
    }
    return pairs;
  }

  Verdict sameResult(StepIndex run) const {
    ir::Equality loosest = ir::Equality::UpToNames;
    for (const UnitId unit : units_)
      loosest = std::max(loosest, equalityFor(original_.unit(unit)));
    Verdict verdict{
        true, Behaviour::Finishes, outcome_.status,
        fmt::format("{} in the recording (ignoring {}{})",
                    step_.changedItself || step_.changedInside ? "the pass leaves the same IR as"
                                                               : "the pass changes nothing, as",
                    ir::whatIsIgnored(loosest),
                    lacksDefinitions_ ? ", and the definitions that the log lacks" : "")};
    verdict.fatalError = messageAfter(outcome_.output, "LLVM ERROR: Broken");
    if (!verdict.fatalError.empty())
      verdict.explanation += ", and the verifier then rejects the module: " + verifierMessage();
    else if (outcome_.status != 0)
      verdict.explanation += fmt::format(", though the tool later exits with status {}{}",
                                         outcome_.status, firstError(outcome_.output));
    if (recipe_.overshoots)
      verdict.passRunNumber = numberOfPassRun(outcome_.output, process_, run);
    return verdict;
  }

  std::string verifierMessage() const {
    for (const std::string_view line : splitLines(outcome_.output))
      if (!line.starts_with("BISECT: ") && !trim(line).empty())
        return printable(trim(line).substr(0, longestMessage));
    return {};
  }

  Verdict otherResult(const Step& counterpart) {
    Verdict verdict{false, Behaviour::Finishes, outcome_.status,
                    "the passes before it give the pass another input than in the recording"};
    const auto pairs = differingUnits(counterpart, Side::After);
    if (!pairs.empty() && hasSameInput(counterpart))
      verdict.explanation = fmt::format("the pass leaves {} different from the recording",
                                        printable(original_.labelAt(pairs[0].first, step_.after)));
    for (const auto& [unit, like] : pairs)
      verdict.differences.push_back(differenceOf(unit, {like, counterpart.after}));
    return verdict;
  }

  UnitDiff differenceOf(UnitId unit, UnitAt like) {
    const Level level = original_.unit(unit).level;
    const ir::Equality equality = equalityFor(original_.unit(unit));
    const std::string label = original_.labelAt(unit, step_.after);
    const UnitId recorded = chosen_.store.keptAt(unit, step_.after) ? unit : UnitId::None;
    UnitDiff diff{.labelBefore = "recorded: " + label,
                  .labelAfter = "run.sh: " + label,
                  .unit = original_.nameAt(unit, step_.after),
                  .level = level,
                  .before = normalizedAt(recordedTexts_, recorded, step_.after, equality),
                  .after = normalizedAt(rerunTexts_, like.unit, like.moment, equality)};
    diff.lines =
        ir::diffTexts(diff.before, diff.after,
                      {.shapes = {.level = level, .metadataNumbers = true, .givenNames = true},
                       .useIdentity = false});
    return diff;
  }

  Verdict judgeEnding(const Step& counterpart) const {
    const StepStatus ending = endingOf(process_, counterpart);
    Verdict verdict{.reproduces = ending == endingOf(original_, step_), .status = outcome_.status};
    if (ending == StepStatus::Failed) {
      verdict.behaviour = Behaviour::Fails;
      verdict.fatalError = messageAfter(outcome_.output, "error: ");
      verdict.explanation = "the pass fails" + firstError(outcome_.output);
    } else if (outcome_.status == timedOut && 2 * counterpart.start > process_.end) {
      // The time ran out here, but most of it went elsewhere.
      verdict.reproduces = false;
      verdict.explanation = "it reached the pass too late to tell; try a larger --timeout";
    } else if (outcome_.status == timedOut) {
      verdict.behaviour = Behaviour::Hangs;
      verdict.explanation = "the pass is still running at the time limit";
    } else {
      verdict.behaviour = Behaviour::Crashes;
      verdict.fatalError = messageAfter(outcome_.output, "LLVM ERROR: ");
      verdict.explanation =
          fmt::format("the pass crashes ({}){}",
                      outcome_.status > 128 ? strsignal(outcome_.status - 128)
                                            : fmt::format("exit status {}", outcome_.status),
                      firstError(outcome_.output));
    }
    return verdict;
  }

  const ChosenStep& chosen_;
  const Recipe& recipe_;
  const Process& original_;
  const Step& step_;
  const Process& process_;
  const Outcome& outcome_;
  DefinitionTexts recordedTexts_;
  DefinitionTexts rerunTexts_;
  std::vector<UnitId> units_;
  bool lacksDefinitions_ = false;
};

Verdict checkOnce(const ChosenStep& chosen, const Recipe& recipe,
                  const std::filesystem::path& folder, uint64_t seconds) {
  const TemporaryDirectory scratch;
  RecordRequest request{scratch.path() / "rec", {timeLimit(seconds)}};
  Invocation& invocation = request.invocation;
  invocation.command.insert(invocation.command.end(),
                            {"sh", "-c", "ulimit -c 0; exec sh run.sh >/dev/null"});
  invocation.directory = folder;
  invocation.captureOutput = true;
  invocation.environment = {{environment::ir, "changed"},
                            {environment::decisions, std::nullopt},
                            {environment::filterPass, std::nullopt},
                            {environment::filterUnit, std::nullopt},
                            {"LLVM_DISABLE_SYMBOLIZATION", "1"}};
  const RecordResult result = record(request);
  const Outcome& outcome = result.outcome;
  if (!result.failure.empty() || !outcome.startFailure.empty())
    return {.explanation = "it could not be checked: " + result.failure + outcome.startFailure};

  const Recording recording(request.output);
  for (size_t index = 0; index < recording.processCount(); ++index) {
    const Process process = recording.load(index);
    IrStore rerun(recording.file(index), process);
    if (const std::optional<Verdict> verdict = Check(chosen, recipe, rerun, outcome).judge())
      return *verdict;
  }
  return {.status = outcome.status,
          .explanation =
              outcome.status == 0 ? "the pass was not seen to run on that unit"
              : outcome.status == timedOut
                  ? "it did not reach that unit in time; try a larger --timeout"
                  : fmt::format("run.sh exits with status {} before it reaches that unit{}",
                                outcome.status, firstError(outcome.output))};
}

double cpuSecondsOfChildren() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

} // namespace

std::string firstError(std::string_view output) {
  for (const std::string_view line : splitLines(output))
    if (!line.starts_with("BISECT: ") &&
        (contains(line, "error: ") || contains(line, "LLVM ERROR") || contains(line, "unknown") ||
         contains(line, "not found") || contains(line, "Unknown") || contains(line, "Could not") ||
         contains(line, "No such file") || contains(line, "invalid ")))
      return ": " + printable(trim(line).substr(0, longestMessage));
  return {};
}

Words timeLimit(uint64_t seconds) {
  return {"timeout", "--foreground", "--kill-after=5", std::to_string(seconds)};
}

Verdict checkReproducer(const ChosenStep& chosen, const Recipe& recipe,
                        const std::filesystem::path& folder, uint64_t seconds) {
  const double before = cpuSecondsOfChildren();
  Verdict verdict = checkOnce(chosen, recipe, folder, seconds);
  // On a busy machine a slow pass looks like one that hangs, so give it the CPU time that it
  // missed. One that uses next to none is blocked, and not slow.
  const double share = (cpuSecondsOfChildren() - before) / static_cast<double>(seconds);
  if (verdict.status != timedOut || share < 0.1 || share > 0.75)
    return verdict;
  return checkOnce(chosen, recipe, folder,
                   static_cast<uint64_t>(std::ceil(static_cast<double>(seconds) / share)));
}

} // namespace passtrace
