#include "cli/replaying.h"

#include "analysis/queries/selection.h"
#include "analysis/queries/source_files.h"
#include "cli/output.h"
#include "replay/engine/fill.h"
#include "support/error.h"
#include "support/text.h"

#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace passtrace::cli {
namespace {

bool isNeeded(const Process& process, const IrNeed& need) {
  const auto isWantedFile = [&](const Unit& unit) {
    return unit.isFile && fileNameIn(process, unit.name).matches(*need.file);
  };
  return (!need.unit || !findUnits(process, *need.unit).empty()) &&
         (!need.file || isInFile(process, UnitId::None, *need.file) ||
          std::ranges::any_of(process.units, isWantedFile));
}

void announce(const Process& process, size_t number, size_t count) {
  printNote(fmt::format("replaying {}{}, which took {}", describeCompile(process),
                        count > 1 ? fmt::format(" ({} of {})", number, count) : "",
                        formatDuration(process.end)));
}

void showProgress(uint64_t reached, uint64_t steps) {
  fmt::print(stderr, "{:3}%\r", 100 * reached / std::max<uint64_t>(steps, 1));
}

/// In a process of its own, as each replay passes signals on to its compiler.
void startFillingIn(const Recording& recording, const Process& process, bool lineage) {
  const pid_t child = fork();
  if (child < 0)
    fail("cannot start a replay: {}", std::strerror(errno));
  if (child > 0)
    return;
  try {
    fillInIr(recording, process, {.lineage = lineage});
    _exit(0);
  } catch (const std::exception& problem) {
    printWarning(problem.what());
    _exit(1);
  }
}

/// Returns how many were refused.
size_t replayAll(const Recording& recording, std::span<const size_t> processes, bool lineage) {
  size_t running = 0;
  size_t refused = 0;
  const auto waitUntil = [&](size_t left) {
    for (int status = 0; running > left && wait(&status) > 0; --running)
      refused += status != 0 ? 1 : 0;
  };
  for (size_t number = 0; const size_t index : processes) {
    waitUntil(std::max(std::thread::hardware_concurrency(), 1U) - 1);
    const Process process = recording.load(index);
    announce(process, ++number, processes.size());
    startFillingIn(recording, process, lineage);
    ++running;
  }
  waitUntil(0);
  return refused;
}

} // namespace

std::vector<size_t> awaitingReplay(const Recording& recording, const IrNeed& need) {
  const std::optional<size_t> only =
      need.step ? std::optional(recording.locate(static_cast<StepId>(*need.step)).process)
                : std::nullopt;
  std::vector<size_t> awaiting;
  std::vector<size_t> withUnit;
  for (size_t index = 0; index < recording.processCount(); ++index) {
    const bool hasIr = recording.file(index).has(format::Lane::Ir);
    if (only.value_or(index) != index || (hasIr && !need.lineage))
      continue;
    const Process process = recording.load(index);
    if (hasIr) {
      if (!hasLineage(process) && (only || isNeeded(process, need))) {
        awaiting.push_back(index);
        withUnit.push_back(index);
      }
      continue;
    }
    if (!awaitsReplay(process) || !(only || isNeeded(process, {.file = need.file})))
      continue;
    awaiting.push_back(index);
    if (need.unit && isNeeded(process, need))
      withUnit.push_back(index);
  }
  // A unit on which no pass ran, such as a variable, is known only from the IR.
  const auto isElsewhere = [&] {
    for (size_t index = 0; index < recording.processCount(); ++index)
      if (recording.file(index).has(format::Lane::Ir) && isNeeded(recording.load(index), need))
        return true;
    return false;
  };
  return only || !need.unit || awaiting.empty() || (withUnit.empty() && !isElsewhere()) ? awaiting
                                                                                        : withUnit;
}

void Replaying::declare(Options& options) {
  options.flag("-y,--yes", agreed_,
               "Agree to run the compiler that someone else's recording names");
}

AskToRun Replaying::asker() const {
  return [agreed = agreed_](const Words& command) {
    printNote(
        "you did not make this copy of the recording on this machine, and it asks to run:\n  " +
        printable(shellJoin(command)));
    if (agreed || isatty(STDIN_FILENO) == 0)
      return agreed;
    std::fputs("Run it? [y/N] ", stderr);
    std::array<char, 16> answer{};
    return std::fgets(answer.data(), answer.size(), stdin) != nullptr &&
           (trim(answer.data()) == "y" || trim(answer.data()) == "yes");
  };
}

size_t Replaying::fillIn(const Recording& recording, std::span<const size_t> processes) const {
  for (const size_t index : processes)
    requireConsent(recording, recording.load(index), asker());
  return replayAll(recording, processes, /*lineage=*/false);
}

bool Replaying::mayReplayForLineage(const Recording& recording, const Process& process) const {
  try {
    const Replayer obstacles(recording, process);
    requireConsent(recording, process, asker());
    return true;
  } catch (const Error& problem) {
    printNote(noLineageNote(problem));
    return false;
  }
}

Recording Replaying::open(const std::string& path, const IrNeed& need) const {
  Recording recording(path);
  const auto hasIr = [&](size_t index) { return recording.file(index).has(format::Lane::Ir); };
  std::vector<size_t> processes = awaitingReplay(recording, need);
  std::erase_if(processes, [&](size_t index) {
    if (hasIr(index))
      return !mayReplayForLineage(recording, recording.load(index));
    requireConsent(recording, recording.load(index), asker());
    return false;
  });
  if (processes.empty())
    return recording;
  if (processes.size() > 1) {
    replayAll(recording, processes, need.lineage);
    return Recording(path);
  }
  const Process process = recording.load(processes[0]);
  const bool showsProgress = isatty(STDERR_FILENO) != 0;
  announce(process, 1, 1);
  try {
    fillInIr(recording, process,
             {.lineage = need.lineage, .progress = showsProgress ? showProgress : nullptr});
  } catch (const Error& problem) {
    if (!hasIr(processes[0]))
      throw;
    printNote(noLineageNote(problem));
  }
  if (showsProgress)
    std::fputs("    \r", stderr);
  return Recording(path);
}

} // namespace passtrace::cli
