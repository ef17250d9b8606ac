#include "model/recording.h"

#include "format/directory.h"
#include "format/replay_records.h"
#include "support/parallel.h"

#include <algorithm>

namespace passtrace {
namespace fs = std::filesystem;
namespace {

format::DirectoryListing listFor(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored))
    fail("there is no recording at {}; make one with: passtrace record -- COMMAND", path.string());
  if (fs::is_directory(path))
    return format::listRecording(path);
  format::DirectoryListing one;
  if (path.extension() == format::processExtension) {
    const fs::path file = fs::absolute(path);
    format::DirectoryListing all = format::listRecording(file.parent_path());
    one.processes[file] = all.processes[file];
    one.forReplay = std::move(all.forReplay);
  }
  return one;
}

/// Mappings are few, and a comparison opens two recordings.
format::Holding holdingOf(size_t process, format::Holding wanted) {
  return process < 20'000 ? wanted : format::Holding::ByName;
}

/// A replay is held, as any other query may put a fuller one in its place.
std::optional<format::ProcessFile> openReplayOf(fs::path file, size_t process) {
  if (!fs::exists(file.replace_extension(format::replayedExtension)))
    return std::nullopt;
  return format::ProcessFile(file, {}, holdingOf(process, format::Holding::Mapped));
}

} // namespace

Recording::Recording(const fs::path& path, format::Holding holding) : path_(path) {
  const format::DirectoryListing listing = listFor(path);
  if (!listing.isRecording())
    fail("{} is not a recording: expected a folder of {} files", path.string(),
         format::processExtension);
  for (const auto& [file, tails] : listing.processes)
    if (auto replay = listing.forReplay.empty() ? std::nullopt : openReplayOf(file, files_.size()))
      files_.push_back(std::move(*replay));
    else
      files_.emplace_back(file, tails, holdingOf(files_.size(), holding));
  std::ranges::stable_sort(files_, {}, &format::ProcessFile::startUnixNs);
  for (const format::ProcessFile& file : files_)
    firstStepIds_.push_back(firstStepIds_.back() + file.stepCount());

  for (const fs::path& run : listing.runs) {
    runs_.push_back(format::readRunFile(run));
    if (!runs_.back().failure.empty() && !runs_.back().keptEarlier)
      addCaveat(caveats_, {"write_failed", "recording stopped early: " + runs_.back().failure});
  }
  if (!listing.orphans.empty())
    caveats_.push_back({"orphan_tails", "a tail file has lost its process file, and is left out",
                        listing.orphans.size()});
}

Recording Recording::withNewReplays() const {
  Recording copy = *this;
  for (size_t i = 0; i < files_.size(); ++i)
    if (auto replay = openReplayOf(files_[i].path(), i);
        replay && replay->stepCount() == files_[i].stepCount())
      copy.files_[i] = std::move(*replay);
  return copy;
}

bool Recording::isOutdated() const {
  if (!fs::exists(path_))
    return true;
  const format::DirectoryListing listing = listFor(path_);
  return listing.processes.size() != files_.size() ||
         std::ranges::any_of(files_, [&](const format::ProcessFile& file) {
           return file.wasBeingWritten() ||
                  !listing.processes.contains(
                      fs::path(file.path()).replace_extension(format::processExtension));
         });
}

uint64_t Recording::size() const {
  uint64_t total = 0;
  for (const format::ProcessFile& file : files_)
    total += file.size();
  if (fs::is_directory(path_))
    for (fs::path file : format::listRecording(path_).forReplay) {
      // What a replay has filled in is counted above, and its original is not.
      if (file.extension() == format::replayedExtension)
        file.replace_extension(format::processExtension);
      std::error_code problem;
      const uint64_t size = fs::file_size(file, problem);
      total += problem ? 0 : size;
    }
  return total;
}

Process Recording::load(size_t process) const {
  Process loaded = loadProcess(files_[process]);
  loaded.index = process;
  loaded.firstStepId = firstStepIds_[process];
  return loaded;
}

Process Recording::loadOneStep(StepLocation location, ReadUntil until) const {
  Process loaded = passtrace::loadOneStep(files_[location.process], location.step, until);
  loaded.index = location.process;
  loaded.firstStepId = firstStepIds_[location.process] + location.step;
  return loaded;
}

void Recording::visitInParallel(const std::function<void(const Process&)>& visit) const {
  parallelFor(files_.size(), [&](size_t process) { visit(load(process)); });
}

StepLocation Recording::locate(StepId id) const {
  const auto number = static_cast<uint64_t>(id);
  if (stepCount() == 0)
    fail("{} holds no steps; `passtrace report` says why", path_.string());
  if (number == 0 || number > stepCount())
    fail("there is no step {}: the steps run from 1 to {}", number, stepCount());
  const auto first = std::prev(std::ranges::upper_bound(firstStepIds_, number));
  return {static_cast<size_t>(first - firstStepIds_.begin()),
          static_cast<StepIndex>(number - *first)};
}

const Step& requireStep(const Process& process, StepIndex step) {
  if (step >= process.steps.size())
    fail("step {} was lost with a damaged part of the recording; `passtrace report` says which",
         static_cast<uint64_t>(process.idOf(step)));
  return process.steps[step];
}

} // namespace passtrace
