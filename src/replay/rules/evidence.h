#pragma once

#include "model/decisions.h"
#include "model/definition_texts.h"
#include "replay/engine/consent.h"
#include "replay/engine/fill.h"

#include <set>

namespace passtrace {

/// What must have been recorded for a rule to be checked.
struct EvidenceNeed {
  bool ir = false;
  bool remarks = false;
  std::set<std::string_view> counters;

  void add(const EvidenceNeed& other);
};

/// One recording of a compile: the user's, or a replay.
class CompileEvidence {
public:
  /// `originals` gives the user's id for each step, if this is a replay.
  CompileEvidence(const format::ProcessFile& file, const Process& process,
                  std::map<StepIndex, StepId> originals = {})
      : process(process), file_(file), originals_(std::move(originals)) {}

  /// "its remarks" for the first thing that it lacks, or empty.
  std::string lacks(const EvidenceNeed& need) const;
  /// These two are read when they are first asked for.
  DefinitionTexts& ir();
  const Decisions& decisions();
  /// In the user's recording.
  std::optional<StepId> idOf(StepIndex step) const;

  const Process& process;

private:
  const format::ProcessFile& file_;
  std::map<StepIndex, StepId> originals_;
  std::optional<IrStore> store_;
  std::optional<DefinitionTexts> texts_;
  std::optional<Decisions> decisions_;
};

/// Replays a compile at most once, and only if its recording lacks something.
class EvidenceSource {
public:
  /// `allNeeds` is what that one replay has to record.
  EvidenceSource(const Recording& recording, const Process& process, EvidenceNeed allNeeds,
                 AskToRun ask, std::function<void(std::string_view)> progress);

  /// Throws an Error that says what is missing, and why a replay does not bring it.
  CompileEvidence& get(const EvidenceNeed& need);

private:
  void replay();

  const Recording& recording_;
  CompileEvidence original_;
  EvidenceNeed allNeeds_;
  AskToRun ask_;
  std::function<void(std::string_view)> progress_;
  TemporaryDirectory scratch_;
  std::optional<CheckedReplay> replay_;
  std::optional<CompileEvidence> replayed_;
  std::string obstacle_;
};

} // namespace passtrace
