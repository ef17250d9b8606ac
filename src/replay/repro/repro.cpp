#include "replay/repro/repro.h"
#include "replay/check/valid_ir.h"

#include "analysis/queries/report.h"
#include "analysis/queries/selection.h"
#include "analysis/queries/step_ir.h"
#include "replay/engine/fill.h"
#include "replay/repro/issue_text.h"
#include "replay/repro/search.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// A verifier only notices what an earlier step did.
StepId stepToBlame(const Recording& recording, StepId stopped, const ReproRequest& request) {
  const auto [index, step] = recording.locate(stopped);
  const Process process = recording.load(index);
  if (!stoppedInVerifier(process, step))
    return stopped;
  request.progress("the verifier stopped the compile; looking for the pass that broke the IR");
  const std::optional<InvalidIr> invalid =
      findStepThatBrokeIr(recording, process, step, request.mayRun);
  if (!invalid)
    return stopped;
  if (invalid->step == noStep)
    fail("the input was invalid, so no pass is to blame: {}", printable(invalid->message));
  request.progress("the verifier says: " +
                   printable(invalid->message.substr(0, invalid->message.find('\n'))));
  return process.idOf(invalid->step);
}

StepId firstProblem(const Recording& recording) {
  for (size_t index = 0; index < recording.processCount(); ++index)
    for (const Problem& problem : findProblems(recording.load(index)))
      if (problem.step)
        return static_cast<StepId>(*problem.step);
  fail("no step crashed, failed or hung; choose one with --step N, from `passtrace steps`");
}

void requireRunnable(const Process& process, StepIndex index) {
  const Pass& pass = process.pass(requireStep(process, index).pass);
  const auto id = static_cast<uint64_t>(process.idOf(index));
  if (pass.level != Level::Llvm && pass.level != Level::Mir && pass.level != Level::Mlir)
    fail("step {} ({}) is not an LLVM or MLIR pass, so no stock tool can run it", id,
         printable(pass.name));
  if (pass.container)
    fail("step {} ({}) only runs other passes; choose one of those", id, printable(pass.name));
}

bool hasWholeModule(const Process& process, StepIndex index) {
  const Step& step = process.steps[index];
  return (step.irWatched || step.changedItself) && !hasFilter(process) &&
         outermostWithIr(process, step.unit, step.before) != UnitId::None;
}

/// Several times what it took to get through the step, or to reach it if it never ended.
uint64_t secondsFor(const ReproRequest& request, const Step& step) {
  const uint64_t recordedNs = step.status == StepStatus::Unfinished ? step.start : step.end;
  const uint64_t margin = step.status == StepStatus::Unfinished ? 10 : 300;
  return request.seconds.value_or(margin + recordedNs / 250'000'000);
}

void writeReproducer(const ChosenStep& chosen, const ReproRequest& request, const AskToRun& mayRun,
                     Reproducer& result) {
  const uint64_t seconds = secondsFor(request, chosen.step);
  ReproWriter writer(chosen, request.folder, request.secrets);
  Attempt found = searchForReproducer(
      chosen, {request.recipe, request.wholeModule, seconds, mayRun, request.progress}, writer);
  const bool reduces = request.reduce && found.reproduces();
  result.recipe = std::move(found.recipe);
  result.verdict = std::move(found.verdict);

  const auto writeReport = [&] {
    writeFile(request.folder / "report.md", issueText(chosen, result, request.secrets, seconds));
    writer.noteFiles();
  };
  writeReport();
  if (reduces && result.verdict) {
    request.progress("reducing the input");
    result.reduced = reduceInput(chosen, result.recipe, *result.verdict, request.keptLines,
                                 request.folder, seconds);
    writeReport();
  }
}

void requireKeptInputs(const Process& process, const KeptInputs& kept) {
  if (process.property(format::property::ir) == "none")
    throw ModuleMissing("the recording was made with --ir none, so it has neither the IR nor the "
                        "inputs to make it from; record again with --ir replay, which costs little "
                        "more");
  if (!kept.obstacle.empty())
    throw ModuleMissing(fmt::format(
        "the recording lacks the whole module at this step, and cannot be replayed: {}; "
        "record again with no filter, or with --ir replay",
        printable(kept.obstacle)));
}

/// A recording in which the process has all its IR. `scratch` is for one that is not to be kept.
Recording replayForModule(const Recording& recording, const Process& process,
                          const std::filesystem::path& scratch) try {
  if (awaitsReplay(process) && !hasFilter(process) &&
      std::filesystem::is_directory(recording.path())) {
    fillInIr(recording, process);
    return Recording(recording.path());
  }
  const std::filesystem::path file = scratch / fmt::format("replay{}", format::processExtension);
  writeWithAllIr(recording, process, file);
  return Recording(file);
} catch (const Error& problem) {
  throw ModuleMissing(problem.what());
}

} // namespace

Reproducer makeReproducer(const Recording& recording, const ReproRequest& request) {
  Reproducer result{request.step ? *request.step
                                 : stepToBlame(recording, firstProblem(recording), request)};
  const auto [index, step] = recording.locate(result.step);
  const format::ProcessFile& file = recording.file(index);
  const Process process = recording.load(index);
  requireRunnable(process, step);
  const Step& at = process.steps[step];
  result.pass = process.pass(at.pass).name;
  result.breadcrumb = process.breadcrumbAt(at.unit, at.before);
  result.folder = request.folder;
  const RecordedCommand command(file, process);
  for (const std::string& word : command.unreadResponseFiles())
    result.doubts.push_back(
        fmt::format("the recording does not have the options in {}", printable(word)));
  const AskToRun mayRun = wasRecordedHere(file, process)
                              ? [](const Words& /*command*/) { return true; }
                              : request.mayRun;

  if (hasWholeModule(process, step)) {
    IrStore store(file, process);
    writeReproducer({store, step, command}, request, mayRun, result);
    return result;
  }

  requireKeptInputs(process, command.kept());
  requireConsent(recording, process, request.mayRun);
  request.progress("replaying the compile, for the module");
  const TemporaryDirectory scratch;
  const Recording again = replayForModule(recording, process, scratch.path());
  const size_t place = again.path() == recording.path() ? index : 0;
  Process replayed = again.load(place);
  replayed.firstStepId = process.firstStepId;
  if (step >= replayed.steps.size() || !hasWholeModule(replayed, step))
    throw ModuleMissing(fmt::format("the IR of {} cannot be recorded", printable(result.pass)));
  IrStore store(again.file(place), replayed);
  writeReproducer({store, step, command}, request, mayRun, result);
  return result;
}

void writeJson(Json& json, const Reproducer& reproducer) {
  const std::optional<Verdict>& verdict = reproducer.verdict;
  const Scope scope = reproducer.recipe.scope;
  json.beginObject()
      .field("step", static_cast<uint64_t>(reproducer.step))
      .field("pass", reproducer.pass)
      .field("breadcrumb", reproducer.breadcrumb)
      .field("directory", reproducer.folder.string())
      .field("command", reproducer.recipe.command)
      .field("input", reproducer.recipe.input())
      .field("scope", scope == Scope::Pass       ? "pass"
                      : scope == Scope::Compiler ? "compiler"
                                                 : "pipeline")
      .field("extracted", reproducer.recipe.extractsFunction)
      .field("reproduces", verdict ? std::optional(verdict->reproduces) : std::nullopt)
      .field("explanation", verdict ? std::optional(verdict->explanation) : std::nullopt)
      .field("doubts", reproducer.doubts)
      .field("reduced",
             reproducer.reduced.empty() ? std::nullopt : std::optional(reproducer.reduced))
      .field("report", (reproducer.folder / "report.md").string());
  json.key("differences").beginArray();
  if (verdict)
    for (const UnitDiff& diff : verdict->differences)
      json.value(DiffHunks{diff});
  json.endArray().endObject();
}

} // namespace passtrace
