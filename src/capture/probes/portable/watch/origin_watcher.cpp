// Finds the steps that a replay for origins asks about, and has an ActLog follow them.

#include "capture/probes/portable/watch/act_log.h"
#include "capture/probes/portable/watch/watchers.h"
#include "capture/recorder/origin_requests.h"
#include "support/files.h"
#include "support/text.h"

#include <set>
#include <sys/syscall.h>
#include <unistd.h>

namespace passtrace::portable::watch {
namespace {

struct Request {
  uint64_t run = 0;
  uint64_t unit = 0;
  std::set<uint32_t> changedLines;
};

struct RequestedStep {
  std::vector<Request> requests;
  uint64_t runs = 0;
};

struct KeptLines {
  uint32_t version = 0;
  Level level{};
  std::vector<recorder::LineObject> objects;
};

class OriginWatcher final : public recorder::IrWatcher {
public:
  explicit OriginWatcher(const char* path) {
    const std::string text = readFile(path);
    for (const std::string_view line : splitLines(text)) {
      std::vector<uint64_t> numbers;
      for (const std::string_view word : split(line, ' '))
        numbers.push_back(parseUnsigned(word).value());
      steps_[numbers.at(0)].requests.push_back(
          {numbers.at(1), numbers.at(2), {numbers.begin() + 3, numbers.end()}});
      lines_[numbers[2]];
      ++unanswered_;
    }
  }

  void see(const format::PassRecord& pass) override {
    const std::scoped_lock lock(mutex_);
    passNames_[pass.id] = pass.name;
  }
  void see(const format::UnitRecord& unit) override {
    const std::scoped_lock lock(mutex_);
    const uint64_t parent = unitKeys_[unit.parent];
    unitKeys_[unit.id] = recorder::unitKey(parent, unit.kind, unit.name);
  }
  void see(const format::ChangeRecord& change) override {
    // Its objects are no longer those that were shown.
    if (change.version == 0 && (change.kind != ChangeKind::Seen || change.newName.empty())) {
      const std::scoped_lock lock(mutex_);
      if (const auto kept = lines_.find(unitKeys_[change.unit]); kept != lines_.end())
        kept->second.erase(change.unit);
    }
  }
  void see(const format::StepBeginRecord& step) override {
    guarded(watchSubject, [&] { begin(step); });
  }
  void see(const format::StepEndRecord& /*step*/) override {
    ActLog* log = ActLog::current();
    if (log == nullptr || log->leaveStep())
      return;
    const bool isLast = unanswered_ == 0;
    delete log;
    // The rest of the compile is of no interest. What was recorded outlives the process.
    if (isLast)
      syscall(SYS_exit_group, 0);
  }

  bool wantsLines(UnitId unit, Level /*level*/) override {
    const std::scoped_lock lock(mutex_);
    return lines_.contains(unitKeys_[unit]);
  }

  void seeLines(format::Stream& /*stream*/, const recorder::ShownLines& lines) override {
    if (ActLog* log = ActLog::current())
      log->noteLines(lines);
    const std::scoped_lock lock(mutex_);
    lines_[unitKeys_[lines.unit]][lines.unit] = {
        lines.version, lines.level, {lines.objects.begin(), lines.objects.end()}};
  }

private:
  std::vector<const Request*> takeRequests(const format::StepBeginRecord& step) {
    const std::scoped_lock lock(mutex_);
    const auto found = steps_.find(recorder::stepKey(unitKeys_[step.unit], passNames_[step.pass]));
    std::vector<const Request*> taken;
    if (found == steps_.end())
      return taken;
    const uint64_t run = ++found->second.runs;
    for (const Request& request : found->second.requests)
      if (request.run == run || request.run == 0)
        taken.push_back(&request);
    return taken;
  }

  void begin(const format::StepBeginRecord& step) {
    const std::vector<const Request*> requests = takeRequests(step);
    format::Stream& stream = recorder::currentThread()->stream();
    ActLog* log = ActLog::current();
    if (log == nullptr && requests.empty())
      return;
    if (log == nullptr)
      log = new ActLog(stream);
    log->enterStep(stream.stepsBegun() + 1);
    const std::scoped_lock lock(mutex_);
    for (const Request* request : requests) {
      unanswered_ -= request->run != 0 ? 1 : 0;
      for (const auto& [unit, kept] : lines_[request->unit]) {
        log->noteLines({unit, kept.version, kept.level, kept.objects});
        for (const recorder::LineObject& line : kept.objects)
          if (request->changedLines.contains(line.line))
            log->catchChanges(reinterpret_cast<Address>(line.object), kept.level);
      }
    }
  }

  std::mutex mutex_;
  std::unordered_map<PassId, std::string> passNames_;
  std::unordered_map<UnitId, uint64_t> unitKeys_;
  /// These two are by key.
  std::unordered_map<uint64_t, RequestedStep> steps_;
  std::unordered_map<uint64_t, std::unordered_map<UnitId, KeptLines>> lines_;
  /// Requests whose step has not begun. One for all runs never counts as begun.
  std::atomic<size_t> unanswered_ = 0;
};

} // namespace

recorder::IrWatcher* makeOriginWatcher() {
  const char* requests = std::getenv(environment::origins);
  return requests != nullptr ? new OriginWatcher(requests) : nullptr;
}

} // namespace passtrace::portable::watch
