#pragma once

#include "analysis/lineage/ancestry.h"
#include "view/answers.h"
#include "view/catalog.h"
#include "view/decision_answers.h"
#include "view/lazy.h"
#include "view/request.h"

#include <deque>

namespace passtrace::view {

/// One process, with all that is worked out about it once.
struct OpenProcess {
  OpenProcess(const Recording& recording, size_t index)
      : process(recording.load(index)), groups(process) {}

  const Process process;
  const UnitGroups groups;
  /// By the name of their unit, in order of step.
  Lazy<std::map<std::string, std::vector<DecisionRow>>> decisions;
  /// For diffs. A history takes longer and has a store of its own, so that it holds up no diff.
  Lazy<IrStore> store;
  std::mutex storeLock;
  Lazy<RecordedLinks> links;
};

/// Answers the page's requests about one recording, loading only what they need. Any thread may
/// use it. Each answer is JSON on one line, and an Error says why there is none.
class Session {
public:
  Session(Recording recording, SourceFiles& sources)
      : recording_(std::move(recording)), sources_(sources) {}

  std::string answer(const Request& request);

  const Recording& recording() const { return recording_; }
  const Catalog& catalog();
  SourceFiles& sources() { return sources_; }
  DecisionAnswers& decisions() { return decisions_; }
  std::shared_ptr<OpenProcess> open(size_t process);
  /// By the name that `keyOf` gives it. The group lasts as long as its process.
  std::pair<std::shared_ptr<OpenProcess>, const UnitGroup*> findGroup(const std::string& key);
  std::string historyOf(OpenProcess& open, IrStore& store, const UnitGroup& group);
  /// For one thread only. It lasts until it is asked for with another process.
  Ancestry& ancestryFor(size_t process);

  std::string listUnits(size_t limit, const std::function<bool(const UnitRow&)>& matches);

private:
  std::string answerForUnit(const Request& request);
  std::string answerForProcess(const Request& request);

  const Recording recording_;
  SourceFiles& sources_;
  Lazy<std::string> report_;
  Lazy<std::string> advice_;
  Lazy<Catalog> catalog_;
  DecisionAnswers decisions_{*this};
  std::mutex openLock_;
  /// The processes that were used last, newest first.
  std::deque<std::shared_ptr<OpenProcess>> open_;
  std::optional<Ancestry> ancestry_;
  size_t ancestryProcess_ = 0;
};

/// `other` is the recording to compare with, or null. A saved page has `savedUnits`, which is empty
/// if it holds them all.
std::string sessionAnswer(const Recording& recording, const Recording* other,
                          const std::optional<std::vector<std::string>>& savedUnits = {});

} // namespace passtrace::view
