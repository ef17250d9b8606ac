#include "replay/what_if/what_if.h"

#include "analysis/queries/ranking.h"
#include "analysis/queries/selection.h"
#include "analysis/queries/source_files.h"
#include "format/directory.h"
#include "replay/bisect/skipping.h"
#include "replay/engine/fill.h"
#include "replay/engine/step_matching.h"
#include "replay/what_if/listings.h"
#include "replay/what_if/pass_options.h"
#include "support/error.h"
#include "support/text.h"

#include <ranges>

namespace passtrace {
namespace {

namespace fs = std::filesystem;

std::optional<uint64_t> sizeIn(const Listings& listings, const std::string& name) {
  const auto size = listings.codeSizes.find(name);
  return size != listings.codeSizes.end() ? std::optional(size->second) : std::nullopt;
}

void compareListings(Listings before, Listings after, std::string_view file, WhatIf& result) {
  std::set<std::string> names;
  for (const Listings* listings : {&before, &after})
    for (const auto& [name, text] : listings->functions)
      names.insert(name);
  result.functionsCompared += names.size();
  for (const std::string& name : names) {
    FunctionChange change{std::string(file), after.kind, sizeIn(before, name), sizeIn(after, name)};
    UnitDiff& diff = change.diff;
    const auto take = [&](Listings& listings, IrText& text, std::string& label) {
      const auto function = listings.functions.find(name);
      if (function == listings.functions.end())
        return std::optional<uint64_t>();
      text = std::move(function->second);
      label = name;
      return std::optional(listings.instructions[name]);
    };
    change.instructionsBefore = take(before, diff.before, diff.labelBefore);
    change.instructionsAfter = take(after, diff.after, diff.labelAfter);
    diff.unit = name;
    diff.kind = !change.instructionsBefore  ? ChangeKind::Created
                : !change.instructionsAfter ? ChangeKind::Deleted
                                            : ChangeKind::Changed;
    if (std::ranges::equal(diff.before, diff.after, {}, &IrLine::text, &IrLine::text))
      continue;
    diff.level = after.level;
    diff.lines =
        ir::diffTexts(diff.before, diff.after,
                      {{.level = diff.level, .metadataNumbers = after.kind != "assembly"}, false});
    if (std::ranges::any_of(diff.lines, [](auto& line) { return line.kind != ir::DiffLine::Same; }))
      result.changes.push_back(std::move(change));
  }
}

/// One compile, replayed as it was and as it might have been.
class Experiment {
public:
  Experiment(const Recording& recording, const Process& process, const WhatIfRequest& request,
             WhatIf& result)
      : process_(process), request_(request), result_(result), replayer_(recording, process) {
    changes_ = {.compiler = request.compiler,
                .libraryOptions = request.libraryOptions,
                .arguments = request.arguments,
                .seconds = request.seconds};
    for (const std::string& pass : request.passes)
      changes_.command =
          withPassOptions(changes_.command.value_or(replayer_.inputs().command), pass);
    if (request.skippedStep) {
      skipped_ = recording.locate(*request.skippedStep).step;
      skipStep(changes_, process, skipped_);
    }
    if (request.skippedPasses)
      skipPasses(changes_, *request.skippedPasses);
  }

  /// Returns the folder of the new recording.
  fs::path run() {
    fs::path output = scratch_.path() / "new";
    if (changes_.leavesCompileAlone()) {
      replayUnchanged(replayer_, process_, {.seconds = changes_.seconds}, output);
      return output;
    }
    std::optional<Listings> before;
    if (endedNormally(process_)) {
      // An object says more than its IR, which is dearer to have.
      const CheckedReplay baseline = replayUnchanged(
          replayer_, process_, {.keepIr = !codeSizeOf(process_)}, scratch_.path() / "baseline");
      before = finalListings(baseline.recording, baseline.process, baseline.run.outputs);
    }
    const ReplayRun changed = runChanged(output);
    const Recording recording(output);
    if (recording.stepCount() == 0 || (recording.processCount() != 1))
      failWith(changed);
    const Process replay = recording.load(0);
    if (std::ranges::all_of(replay.passes | std::views::drop(1),
                            [](const Pass& pass) { return pass.level == Level::Frontend; }))
      failWith(changed);
    requireSkipped(replay);
    if (!endedNormally(replay))
      result_.problems.push_back(fmt::format(
          "{} {} {}; `passtrace report` on the new recording says where", describeCompile(process_),
          before ? "now" : "still", changed.timedOut ? "runs out of time" : "does not finish"));
    else if (!before)
      result_.notes.push_back(describeCompile(process_) +
                              " now finishes; it did not before, so there is nothing to compare");
    else
      compare(std::move(*before), finalListings(recording, replay, changed.outputs));
    return output;
  }

private:
  [[noreturn]] void failWith(const ReplayRun& run) const {
    const std::string_view said = trim(run.outcome.output);
    fail("with that change, {} runs no pass: {}", describeCompile(process_),
         printable(said.substr(0, std::min<size_t>(said.find('\n'), 300))));
  }

  /// The -cc1 options differ from one clang to the next.
  ReplayRun runChanged(const fs::path& output) {
    ReplayRun run = replayer_.run(changes_, output);
    if (!changes_.compiler)
      return run;
    Words command = changes_.command.value_or(replayer_.inputs().command);
    Words unknown;
    for (const std::string_view line : splitLines(run.outcome.output))
      if (const std::vector<std::string_view> parts = split(line, '\'');
          parts.size() > 2 && contains(parts[0], "error: unknown argument") &&
          std::erase(command, parts[1]) != 0)
        unknown.emplace_back(parts[1]);
    if (unknown.empty())
      return run;
    result_.notes.push_back(fmt::format("{} ran without {}, which it does not know",
                                        printable(*changes_.compiler),
                                        printable(shellJoin(unknown))));
    changes_.command = std::move(command);
    fs::remove_all(output);
    return replayer_.run(changes_, output);
  }

  void requireSkipped(const Process& replay) const {
    if (skipped_ != noStep) {
      const StepIndex step = findRun(replay, runNameOf(process_, skipped_));
      if (step == noStep || !wasSkipped(replay, step))
        fail("step {} was not left out: {}", static_cast<uint64_t>(process_.idOf(skipped_)),
             step == noStep ? "the changed compile does not have it" : "the compiler requires it");
    }
    if (!request_.skippedPasses)
      return;
    const NameFilter filter(*request_.skippedPasses);
    for (StepIndex step = 0; step < replay.steps.size(); ++step)
      if (matchesPass(filter, replay.pass(replay.steps[step].pass)) && wasSkipped(replay, step))
        return;
    result_.notes.push_back(describeCompile(process_) + " has no optional run of those passes");
  }

  void compare(Listings before, Listings after) {
    if (before.kind != after.kind)
      fail("{} made {} before, and now {}", describeCompile(process_), before.kind, after.kind);
    compareListings(std::move(before), std::move(after), process_.fileOf(UnitId::None), result_);
  }

  const Process& process_;
  const WhatIfRequest& request_;
  WhatIf& result_;
  Replayer replayer_;
  ReplayChanges changes_;
  StepIndex skipped_ = noStep;
  TemporaryDirectory scratch_;
};

std::vector<size_t> chosenProcesses(const Recording& recording, const WhatIfRequest& request) {
  if (request.skippedStep)
    return {recording.locate(*request.skippedStep).process};
  std::vector<size_t> chosen;
  for (size_t index = 0; index < recording.processCount(); ++index) {
    const Process process = recording.load(index);
    const auto isPass = [&](const Step& step) {
      return process.pass(step.pass).level != Level::Frontend;
    };
    if (std::ranges::any_of(process.steps, isPass) &&
        isInFile(process, UnitId::None, request.file.value_or("")))
      chosen.push_back(index);
  }
  if (chosen.empty())
    fail("{} holds no compile that ran a pass{}", recording.path().string(),
         request.file ? " on such a file" : "");
  return chosen;
}

uint64_t magnitudeOf(const FunctionChange& change) {
  const bool hasSize = change.sizeBefore || change.sizeAfter;
  const uint64_t before = (hasSize ? change.sizeBefore : change.instructionsBefore).value_or(0);
  const uint64_t after = (hasSize ? change.sizeAfter : change.instructionsAfter).value_or(0);
  return std::max(before, after) - std::min(before, after);
}

} // namespace

WhatIf replayWhatIf(const Recording& recording, const WhatIfRequest& request) {
  if (std::error_code ignored;
      fs::equivalent(request.output, recording.path(), ignored) ||
      fs::equivalent(request.output.string() + ".old", recording.path(), ignored) ||
      fs::equivalent(request.output, fs::absolute(recording.path()).parent_path(), ignored))
    fail("-o would push out the recording that is replayed; choose another folder");
  const std::vector<size_t> processes = chosenProcesses(recording, request);
  WhatIf result;
  std::optional<fs::path> output;
  for (const size_t index : processes) {
    const Process process = recording.load(index);
    requireConsent(recording, process, request.ask);
    try {
      Experiment experiment(recording, process, request, result);
      request.progress("replaying " + describeCompile(process));
      const fs::path made = experiment.run();
      // Only now, so that a mistake pushes no earlier recording out.
      if (!output)
        output = format::startRecording(request.output);
      for (const auto& [file, tails] : format::listRecording(made).processes)
        fs::copy_file(file, *output / file.filename());
      ++result.compiles;
    } catch (const format::WouldDestroy&) {
      throw;
    } catch (const Error& problem) {
      if (processes.size() == 1)
        throw;
      result.problems.emplace_back(problem.what());
    }
  }
  std::ranges::stable_sort(result.changes, std::greater(), magnitudeOf);
  return result;
}

void writeJson(Json& json, const FunctionChange& change) {
  std::vector<std::string> lines;
  forEachUnifiedLine({change.diff},
                     [&](DiffStyle /*style*/, std::string_view line) { lines.emplace_back(line); });
  json.beginObject()
      .field("file", change.file)
      .field("unit", change.diff.unit)
      .field("change", nameOf(change.diff.kind))
      .field("code_size_before", change.sizeBefore)
      .field("code_size_after", change.sizeAfter)
      .field("instructions_before", change.instructionsBefore)
      .field("instructions_after", change.instructionsAfter)
      .field("listing", change.listing)
      .field("diff", lines)
      .endObject();
}

} // namespace passtrace
