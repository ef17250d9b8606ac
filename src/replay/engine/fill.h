#pragma once

#include "model/recording.h"
#include "replay/engine/replayer.h"

namespace passtrace {

struct CheckedReplay {
  ReplayRun run;
  Recording recording;
  Process process;
  std::vector<StepIndex> inReplay;
};

/// Replays a process as it was into `output`. Throws an Error that names the cause unless the
/// compiler, the steps and the results are the same. Of `changes`, only filters and `keepIr` may be
/// set.
CheckedReplay replayUnchanged(Replayer& replayer, const Process& original,
                              const ReplayChanges& changes, const std::filesystem::path& output);

/// Whether it was recorded with `--ir replay`, and has not been replayed yet.
bool awaitsReplay(const Process& process);

/// Whether it has the links that only `record --lineage` or a replay gives.
bool hasLineage(const Process& process);

/// What to tell the user when a replay for those links is refused.
std::string noLineageNote(const std::exception& refusal);

/// The variables that give a replay the filters that the process had.
std::map<std::string, std::optional<std::string>> filtersOf(const Process& process);

/// Replays a process under the full probe, and keeps the result beside it, where a Recording that
/// is opened later finds it. Throws an Error that names the cause if the replay differs.
/// Of `changes`, only `lineage` and `progress` may be set.
void fillInIr(const Recording& recording, const Process& process, ReplayChanges changes = {});

/// The same with no filter, into a process file at `output`. Its steps have the original's indexes.
void writeWithAllIr(const Recording& recording, const Process& process,
                    const std::filesystem::path& output);

} // namespace passtrace
