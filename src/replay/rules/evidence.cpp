#include "replay/rules/evidence.h"

#include "analysis/queries/selection.h"
#include "capture/recorder/environment.h"
#include "support/error.h"

#include <algorithm>

namespace passtrace {

void EvidenceNeed::add(const EvidenceNeed& other) {
  ir |= other.ir;
  remarks |= other.remarks;
  counters.insert(other.counters.begin(), other.counters.end());
}

std::string CompileEvidence::lacks(const EvidenceNeed& need) const {
  if (need.ir && (!file_.has(format::Lane::Ir) || hasFilter(process)))
    return "its IR";
  if (need.remarks && process.property(format::property::decisions).empty())
    return "its remarks";
  for (const std::string_view name : need.counters)
    if (std::ranges::count(process.counters, name, &Counter::name) == 0)
      return name == format::counter::codeSize ? "its code sizes"
                                               : fmt::format("its counts of {}", name);
  return {};
}

DefinitionTexts& CompileEvidence::ir() {
  return texts_ ? *texts_ : texts_.emplace(store_.emplace(file_, process));
}

const Decisions& CompileEvidence::decisions() {
  if (!decisions_)
    decisions_.emplace(file_, process);
  if (!decisions_->caveats().empty())
    fail("some of its remarks are lost: {}", decisions_->caveats()[0].explanation);
  return *decisions_;
}

std::optional<StepId> CompileEvidence::idOf(StepIndex step) const {
  if (originals_.empty() && step != noStep)
    return process.idOf(step);
  return originals_.contains(step) ? std::optional(originals_.at(step)) : std::nullopt;
}

EvidenceSource::EvidenceSource(const Recording& recording, const Process& process,
                               EvidenceNeed allNeeds, AskToRun ask,
                               std::function<void(std::string_view)> progress)
    : recording_(recording), original_(recording.file(process.index), process),
      allNeeds_(std::move(allNeeds)), ask_(std::move(ask)), progress_(std::move(progress)) {}

void EvidenceSource::replay() {
  const Process& process = original_.process;
  Replayer replayer(recording_, process);
  requireConsent(recording_, process, ask_);
  progress_(
      fmt::format("replaying {}, for {}", describeCompile(process), original_.lacks(allNeeds_)));
  ReplayChanges changes{.keepIr = allNeeds_.ir || !allNeeds_.counters.empty()};
  if (allNeeds_.remarks)
    changes.environment[environment::decisions] = "1";
  replay_.emplace(replayUnchanged(replayer, process, changes, scratch_.path() / "rec"));
  std::map<StepIndex, StepId> originals;
  for (StepIndex step = 0; step < replay_->inReplay.size(); ++step)
    if (replay_->inReplay[step] != noStep)
      originals[replay_->inReplay[step]] = process.idOf(step);
  replayed_.emplace(replay_->recording.file(0), replay_->process, std::move(originals));
}

CompileEvidence& EvidenceSource::get(const EvidenceNeed& need) {
  const std::string missing = original_.lacks(need);
  if (missing.empty())
    return original_;
  try {
    if (!replayed_ && obstacle_.empty())
      replay();
  } catch (const Error& problem) {
    obstacle_ = problem.what();
  }
  if (!replayed_)
    fail("the recording lacks {}, and {}", missing, obstacle_);
  if (const std::string still = replayed_->lacks(need); !still.empty())
    fail("passtrace cannot record {} for {}", still, describeCompile(original_.process));
  return *replayed_;
}

} // namespace passtrace
