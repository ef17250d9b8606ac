#include "replay/check/valid_ir.h"

#include "analysis/queries/report.h"
#include "capture/recorder/verifying.h"
#include "format/severities.h"
#include "replay/check/run_names.h"
#include "replay/check/stored_ir.h"
#include "replay/engine/replayer.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

bool isMachineVerifier(std::string_view pass) {
  return pass == "Verify generated machine code" || pass == "MachineVerifierPass";
}

bool hasPassesAt(const Process& process, Level level) {
  return std::ranges::find(process.passes, level, &Pass::level) != process.passes.end();
}

std::string messagesOf(const Process& process, StepIndex step) {
  std::string text;
  for (const Diagnostic& diagnostic : process.diagnostics)
    if (diagnostic.step == step)
      text += (text.empty() ? "" : "\n") + diagnostic.text;
  return text;
}

/// The machine verifier prints the whole function first.
std::string machineVerdictOf(const Process& process, StepIndex verifier) {
  const std::string text = messagesOf(process, verifier);
  const size_t start = text.find("*** Bad machine code");
  return start != std::string::npos ? text.substr(start) : text;
}

/// For a machine verifier that runs after each pass. Its first run follows two, as instruction
/// selection leaves code that only the next pass makes valid.
InvalidIr blameMachinePass(const Process& process, StepIndex verifier) {
  const Step& noticed = process.steps[verifier];
  InvalidIr invalid{noStep, machineVerdictOf(process, verifier)};
  StepIndex lastVerified = verifier;
  while (lastVerified > 0) {
    const Step& step = process.steps[--lastVerified];
    if (step.unit != noticed.unit)
      continue;
    if (isMachineVerifier(process.pass(step.pass).name))
      break;
    // One that changed no code may still have left its analyses stale.
    if (invalid.step == noStep)
      invalid.step = lastVerified;
  }
  std::vector<StepIndex> changers;
  for (const uint32_t index : process.unit(noticed.unit).changes)
    if (const StepIndex step = process.changes[index].step; step > lastVerified && step < verifier)
      changers.push_back(step);
  if (changers.empty())
    return invalid;
  invalid.step = changers.front();
  for (const StepIndex other : changers)
    if (other != invalid.step)
      invalid.message += fmt::format("\n{} also changed the function before the verifier ran.",
                                     process.pass(process.steps[other].pass).name);
  return invalid;
}

/// The last step to change what this one runs on.
StepIndex lastChangerBefore(const Process& process, StepIndex index) {
  const Step& step = process.steps[index];
  const UnitId owner = process.ownerOf(step.unit);
  const std::vector<UnitId>& members = process.unit(owner).members;
  for (auto i = static_cast<size_t>(step.before); i-- > 0;) {
    const Change& change = process.changes[i];
    if (change.step != noStep &&
        (change.unit == owner || process.unit(change.unit).parent == owner ||
         std::ranges::count(members, change.unit) != 0))
      return change.step;
  }
  return noStep;
}

std::optional<InvalidIr> readLlvmVerdict(const Process& replay) {
  for (const Diagnostic& diagnostic : replay.diagnostics) {
    if (diagnostic.step == noStep)
      continue;
    const std::string message(trim(diagnostic.text));
    if (diagnostic.severity == format::severity::invalidAfter)
      return InvalidIr{diagnostic.step, message};
    if (diagnostic.severity == format::severity::invalidBefore)
      return InvalidIr{lastChangerBefore(replay, diagnostic.step), message};
  }
  for (StepIndex i = 0; i < replay.steps.size(); ++i)
    if (replay.steps[i].status == StepStatus::Failed &&
        isMachineVerifier(replay.pass(replay.steps[i].pass).name))
      return blameMachinePass(replay, i);
  return std::nullopt;
}

class VerifyingReplay {
public:
  VerifyingReplay(const Recording& recording, const Process& process)
      : process_(process), replayer_(recording, process) {}

  std::optional<InvalidIr> checkLlvm() {
    ReplayChanges changes{.environment = {{environment::verify, "1"}}};
    if (hasPassesAt(process_, Level::Mir))
      changes.libraryOptions = {"-verify-machineinstrs"};
    const Process replay = run(std::move(changes));
    if (std::optional<InvalidIr> invalid = readLlvmVerdict(replay))
      return inOriginal(replay, std::move(*invalid));
    for (const Caveat& caveat : replay.caveats)
      if (caveat.name == recorder::notVerifiedCaveat)
        fail("{}", caveat.explanation);
    requireWhole(replay);
    return std::nullopt;
  }

  /// MLIR fails the pass whose result is invalid. One that fails by itself does so unverified too.
  std::optional<InvalidIr> checkMlir() {
    const Process replay = run({.arguments = {"--verify-each=true"}, .keepIr = false});
    std::optional<Process> unverified;
    for (const Problem& problem : findProblems(replay)) {
      if (problem.kind != Problem::Failed || !problem.step)
        continue;
      if (!unverified)
        unverified = run({.arguments = {"--verify-each=false"}, .keepIr = false});
      const auto step = static_cast<StepIndex>(*problem.step - replay.firstStepId);
      const StepIndex same = findRun(*unverified, runNameOf(replay, step));
      if (same == noStep)
        fail("{} fails, and a replay without the verifier does not reach it",
             printable(problem.pass));
      if (unverified->steps[same].status == StepStatus::Ok)
        return inOriginal(replay, {step, messagesOf(replay, step)});
    }
    if (!unverified)
      requireWhole(replay);
    return std::nullopt;
  }

private:
  Process run(ReplayChanges changes) {
    // Verifying after each pass is slow. A step that hung will hang again, so is not waited for.
    const Step& last = process_.steps.back();
    const bool hasEnded = last.status != StepStatus::Unfinished;
    changes.seconds = hasEnded ? 60 + last.end / 5'000'000 : 10 + last.start / 25'000'000;
    const std::filesystem::path output = scratch_.path() / std::to_string(++runs_);
    last_ = replayer_.run(changes, output);
    const Recording recording(output);
    if (recording.processCount() == 0)
      fail("its replay ran no pass: {}", printable(trim(last_.outcome.output)));
    return recording.load(0);
  }

  /// The replay has more steps, where the machine verifier ran.
  InvalidIr inOriginal(const Process& replay, InvalidIr invalid) const {
    if (invalid.step == noStep)
      return invalid;
    const StepIndex original = findRun(process_, runNameOf(replay, invalid.step));
    if (original == noStep)
      fail("in its replay {} left invalid IR, in a step that the recording lacks: {}",
           printable(replay.pass(replay.steps[invalid.step].pass).name),
           printable(invalid.message));
    return {original, std::move(invalid.message)};
  }

  void requireWhole(const Process& replay) const {
    for (const ThreadInfo& thread : process_.threads) {
      const auto isPass = [&](StepIndex step) {
        return process_.pass(process_.steps[step].pass).level != Level::Frontend;
      };
      const auto last = std::find_if(thread.steps.rbegin(), thread.steps.rend(), isPass);
      if (last != thread.steps.rend() && findRun(replay, runNameOf(process_, *last)) == noStep)
        fail("its replay {} before step {}", last_.timedOut ? "ran out of time" : "ended",
             static_cast<uint64_t>(process_.idOf(*last)));
    }
  }

  const Process& process_;
  Replayer replayer_;
  TemporaryDirectory scratch_;
  size_t runs_ = 0;
  ReplayRun last_;
};

} // namespace

std::optional<InvalidIr> findInvalidIr(const Recording& recording, const Process& process,
                                       const AskToRun& ask) {
  if (process.steps.empty())
    return std::nullopt;
  // The compile itself ran under -verify-each.
  for (const Diagnostic& diagnostic : process.diagnostics)
    if (diagnostic.severity == format::severity::verifier && diagnostic.step != noStep)
      return InvalidIr{diagnostic.step, diagnostic.text};
  if (ask && !readKeptInputs(recording.file(process.index)).obstacle.empty())
    if (std::optional<InvalidIr> invalid = searchStoredIr(recording, process))
      return invalid;
  VerifyingReplay replay(recording, process);
  requireConsent(recording, process, ask);
  return hasPassesAt(process, Level::Mlir) ? replay.checkMlir() : replay.checkLlvm();
}

Finding findingOf(const Process& process, const InvalidIr& invalid) {
  Finding finding{.check = validIrCheck,
                  .kind = "invalid",
                  .pass = "(input)",
                  .file = std::string(process.fileOf(UnitId::None)),
                  .text = invalid.message};
  if (invalid.step != noStep) {
    const Step& step = process.steps[invalid.step];
    finding.step = process.idOf(invalid.step);
    finding.pass = process.pass(step.pass).name;
    finding.unit = process.symbolOf(step);
    finding.file = process.fileOf(step.unit);
  }
  return finding;
}

bool isVerifier(std::string_view pass) {
  return pass == "VerifierPass" || pass == "Module Verifier" || isMachineVerifier(pass);
}

bool stoppedInVerifier(const Process& process, StepIndex step) {
  const Pass& pass = process.pass(process.steps[step].pass);
  return process.steps[step].status != StepStatus::Ok && process.state != ProcessState::Running &&
         isVerifier(pass.name);
}

std::optional<InvalidIr> findStepThatBrokeIr(const Recording& recording, const Process& process,
                                             StepIndex verifier, const AskToRun& ask) {
  const auto verifiesEach = [](std::string_view word) {
    return word.ends_with("-verify-machineinstrs");
  };
  const Step& step = process.steps[verifier];
  if (step.status == StepStatus::Failed && isMachineVerifier(process.pass(step.pass).name) &&
      std::ranges::any_of(process.command, verifiesEach))
    return blameMachinePass(process, verifier);
  return findInvalidIr(recording, process, ask);
}

} // namespace passtrace
