#include "replay/engine/fill.h"

#include "analysis/queries/totals.h"
#include "capture/recorder/environment.h"
#include "format/code_records.h"
#include "format/process_writer.h"
#include "format/replay_records.h"
#include "replay/engine/merge.h"
#include "replay/engine/step_matching.h"
#include "support/error.h"
#include "support/text.h"

namespace passtrace {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const Process& process, const std::string& cause) {
  fail("the replay of {} was refused: {}{}", describeCompile(process), cause,
       awaitsReplay(process) ? "; record again with --ir changed" : "");
}

std::string whatItSaid(const ReplayRun& run) {
  if (run.timedOut)
    return ", as it ran out of time";
  for (const std::string_view line : splitLines(run.outcome.output))
    if (contains(line, "error") || contains(line, "ERROR"))
      return fmt::format(" (it says: {})", printable(trim(line).substr(0, 300)));
  return {};
}

std::string replayAndMerge(const Recording& recording, const Process& process,
                           const ReplayChanges& changes) {
  const format::ProcessFile& file = recording.file(process.index);
  if (process.steps.size() != file.stepCount() || !file.caveats().empty())
    refuse(process, "its recording is damaged");
  Replayer replayer(recording, process);
  const TemporaryDirectory scratch;
  const CheckedReplay replay = replayUnchanged(replayer, process, changes, scratch.path() / "rec");
  return mergeReplay({file, process}, {replay.recording.file(0), replay.process}, replay.inReplay);
}

} // namespace

CheckedReplay replayUnchanged(Replayer& replayer, const Process& original,
                              const ReplayChanges& changes, const fs::path& output) {
  ReplayRun run = replayer.run(changes, output);
  Recording recording(output);
  if (recording.processCount() != 1)
    refuse(original, "it runs no pass" + whatItSaid(run));
  Process process = recording.load(0);
  const KeptInputs now = readKeptInputs(recording.file(0));
  for (const auto& [name, id] : replayer.inputs().builds)
    if (const auto build = now.builds.find(name);
        !now.builds.empty() && (build == now.builds.end() || build->second != id))
      refuse(original, printable(name) + " is no longer the build that was recorded");
  StepMatching matching = matchSteps(original, process);
  if (!matching.difference.empty())
    refuse(original, matching.difference + (matching.isCutShort ? whatItSaid(run) : ""));
  if (endedNormally(original) && !std::ranges::includes(now.outputs, replayer.inputs().outputs))
    refuse(original, "it takes the same steps, but its output differs" + whatItSaid(run));
  return {std::move(run), std::move(recording), std::move(process), std::move(matching.inReplay)};
}

bool awaitsReplay(const Process& process) {
  return process.property(format::property::ir) == format::irAwaitsReplay;
}

bool hasLineage(const Process& process) {
  return process.properties.contains(format::property::lineage);
}

std::string noLineageNote(const std::exception& refusal) {
  return fmt::format(
      "{}. Some links are therefore missing; `record --lineage` records them at once",
      refusal.what());
}

std::map<std::string, std::optional<std::string>> filtersOf(const Process& process) {
  std::map<std::string, std::optional<std::string>> variables;
  for (const auto& [key, variable] : {std::pair("filter-pass", environment::filterPass),
                                      std::pair("filter-unit", environment::filterUnit),
                                      std::pair("filter-text", environment::filterText),
                                      std::pair("filter-top-level", environment::filterTopLevel)})
    if (process.properties.contains(key))
      variables[variable] = process.property(key).empty() ? "1" : process.property(key);
  return variables;
}

void fillInIr(const Recording& recording, const Process& process, ReplayChanges changes) {
  changes.environment = filtersOf(process);
  fs::path path = recording.file(process.index).path();
  // Another query may be reading the folder, or doing the same.
  const fs::path partial =
      path.parent_path() / format::uniqueFileName("partial", format::replayedExtension);
  writeFile(partial, "");
  try {
    writeFile(partial, replayAndMerge(recording, process, changes));
    fs::rename(partial, path.replace_extension(format::replayedExtension));
  } catch (...) {
    fs::remove(partial);
    throw;
  }
  keepTotals(Recording(path.replace_extension(format::processExtension)));
}

void writeWithAllIr(const Recording& recording, const Process& process, const fs::path& output) {
  writeFile(output, replayAndMerge(recording, process, {}));
}

} // namespace passtrace
