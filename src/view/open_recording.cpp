#include "view/open_recording.h"

#include "replay/engine/fill.h"
#include "support/error.h"
#include "support/text.h"

namespace passtrace::view {

std::shared_ptr<Session> OpenRecording::session() const {
  const std::scoped_lock guard(lock_);
  return session_;
}

uint64_t OpenRecording::generation() const {
  const std::scoped_lock guard(lock_);
  return generation_;
}

void OpenRecording::replay(size_t process, Need need, const JobContext& job) {
  if (fillIn(process, need, job))
    reopen();
}

std::vector<std::string> OpenRecording::replayAll(const JobContext& job) {
  const std::shared_ptr<Session> held = session();
  const Recording& recording = held->recording();
  std::vector<std::string> refusals;
  bool added = false;
  for (size_t process = 0; process < recording.processCount(); ++process)
    try {
      added |= !recording.file(process).has(format::Lane::Ir) && fillIn(process, Need::Ir, job);
    } catch (const Error& refusal) {
      refusals.emplace_back(refusal.what());
    }
  if (added)
    reopen();
  return refusals;
}

std::vector<std::string> OpenRecording::replayForWhy(const std::string& key,
                                                     const JobContext& job) {
  const std::shared_ptr<Session> held = session();
  const auto [open, group] = held->findGroup(key);
  const Process& process = open->process;
  const auto [entry, isNew] = lineageNotes_.try_emplace(process.index);
  try {
    // Before a link, the compile that made the function has the start of its history.
    if (process.tool.starts_with("ld"))
      for (const UnitRow& row : held->catalog().units)
        if (withoutLtoSuffix(row.symbol) == withoutLtoSuffix(symbolOf(process, *group)))
          replay(held->findGroup(row.key).first->process.index, Need::Ir, job);
    if (isNew)
      replay(process.index, Need::Lineage, job);
  } catch (const Error& refusal) {
    entry->second = {noLineageNote(refusal)};
  }
  return entry->second;
}

bool OpenRecording::fillIn(size_t index, Need need, const JobContext& job) const {
  const std::shared_ptr<Session> held = session();
  const auto hasIt = [&](const Process& process) {
    return need == Need::Ir ? !awaitsReplay(process) : hasLineage(process);
  };
  if (hasIt(held->open(index)->process))
    return false;
  // A command may have done the work meanwhile.
  const Recording recording = held->recording().withNewReplays();
  const Process process = recording.load(index);
  if (hasIt(process))
    return true;
  const Replayer obstacles(recording, process);
  requireConsent(recording, process, job.mayRun);
  const std::string text = fmt::format("replaying {}, which took {}", describeCompile(process),
                                       formatDuration(process.end));
  const auto progress = [&](uint64_t reached, uint64_t steps) {
    job.report(text, static_cast<double>(reached) / static_cast<double>(std::max(steps, 1UL)));
  };
  progress(0, 1);
  fillInIr(recording, process, {.lineage = need == Need::Lineage, .progress = progress});
  return true;
}

void OpenRecording::reopen() {
  auto fresh = std::make_shared<Session>(session()->recording().withNewReplays(), sources_);
  const std::scoped_lock guard(lock_);
  session_ = std::move(fresh);
  ++generation_;
}

} // namespace passtrace::view
