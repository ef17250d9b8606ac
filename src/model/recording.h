#pragma once

#include "format/run_file.h"
#include "model/load_process.h"

#include <filesystem>
#include <functional>

namespace passtrace {

struct StepLocation {
  size_t process = 0;
  StepIndex step = 0;
};

/// A recording's files, in order of start. A whole build may not fit in memory, so processes are
/// loaded one at a time, when they are asked for.
class Recording {
public:
  /// Takes the folder, or one process file in it. Throws an Error for anything else.
  explicit Recording(const std::filesystem::path& path,
                     format::Holding holding = format::Holding::ByName);

  /// A copy with the replays that were made since. Its steps have the same numbers.
  Recording withNewReplays() const;
  /// Whether processes have been recorded, or have gone, since it was opened.
  bool isOutdated() const;

  const std::filesystem::path& path() const { return path_; }
  size_t processCount() const { return files_.size(); }
  const format::ProcessFile& file(size_t process) const { return files_[process]; }
  const std::vector<format::RunFile>& runs() const { return runs_; }
  /// What is wrong with the recording as a whole. Each process has its own too.
  const std::vector<Caveat>& caveats() const { return caveats_; }
  uint64_t stepCount() const { return firstStepIds_.back() - 1; }
  uint64_t size() const;

  Process load(size_t process) const;
  /// See `passtrace::loadOneStep`.
  Process loadOneStep(StepLocation location, ReadUntil until) const;
  /// Loads every process on several cores, and calls `visit` on those threads, in any order.
  void visitInParallel(const std::function<void(const Process&)>& visit) const;

  /// Throws an Error if there is no such step. See also `requireStep`.
  StepLocation locate(StepId id) const;

private:
  std::filesystem::path path_;
  std::vector<format::ProcessFile> files_;
  std::vector<uint64_t> firstStepIds_{1};
  std::vector<format::RunFile> runs_;
  std::vector<Caveat> caveats_;
};

/// Throws an Error if the step was in a damaged chunk.
const Step& requireStep(const Process& process, StepIndex step);

} // namespace passtrace
