#pragma once

#include "capture/recorder/heap.h"
#include "capture/recorder/session.h"
#include "format/stream.h"

#include <string>
#include <vector>

namespace passtrace::recorder {

/// The recording of one of the compiler's threads. Probes use it through a Hook.
class PASSTRACE_EXPORT Thread {
public:
  explicit Thread(format::ProcessWriter& file);

  format::Stream& stream() { return stream_; }

  /// Ends what the thread leaves open when it, or the process, exits.
  void finish();
  /// Puts the innermost step's use of the heap so far where it outlives the process.
  void publishMemory();

private:
  friend class Hook;

  /// The heap counters at the start of a step or phase, and their peak since.
  struct HeapMark {
    uint64_t allocations = 0;
    uint64_t bytes = 0;
    int64_t live = 0;
    int64_t peak = 0;
  };
  struct OpenStep {
    format::StepRef ref;
    HeapMark heap;
    MemoryUse nested;
    uint64_t overheadNs = 0;
    uint64_t waitedNs = 0;
    const void* stackAddress = nullptr;
  };
  struct OpenPhase {
    std::string name;
    HeapMark heap;
    bool openEnded = false;
    uint64_t waitedBeforeNs = 0;
  };

  HeapMark markHeap();
  MemoryUse heapUseSince(const HeapMark& mark) const;
  void publishInnermostStep();
  /// Moves the stamp to now, and returns for how much of the time since the thread has run.
  uint64_t advanceClock();
  /// Charges the innermost step with the part of that interval that was spent off the CPU.
  uint64_t measureWait(uint64_t intervalNs);

  format::Stream stream_;
  std::vector<OpenStep> steps_;
  std::vector<OpenPhase> phases_;
  uint64_t overheadNs_ = 0;
  uint32_t hooks_ = 0;
  uint64_t waitedNs_ = 0;
  /// How far the wall clock was ahead of the thread's CPU clock when that was last read.
  int64_t cpuLagNs_ = 0;
};

/// This thread's recording, started at first use. Null if nothing is being recorded.
PASSTRACE_EXPORT Thread* currentThread();
/// The same, but never starts one.
PASSTRACE_EXPORT Thread* startedThread();

/// Notes that this thread is about to leave its open steps for good. A signal handler may call it.
void noteCrash();

/// Spans one visit to a probe. Records are stamped with the time at which it began, and neither its
/// time nor its allocations count as the compiler's. Hooks may nest.
class PASSTRACE_EXPORT Hook {
public:
  explicit Hook(Thread& thread);
  Hook(const Hook&) = delete;
  Hook& operator=(const Hook&) = delete;
  ~Hook();

  format::Stream& stream() const { return thread_.stream_; }

  /// Moves the stamp to now. Call it between slow work, such as reading IR, and `beginStep`.
  void restamp() const;

  format::StepRef beginStep(const format::StepBeginRecord& step) const;
  void endStep(StepStatus status = StepStatus::Ok) const;
  /// The innermost open step, as the parent for steps on other threads.
  format::StepRef openStep() const;

  enum PhaseFlags : uint32_t {
    /// It may be left open, and then ends with the thread.
    OpenEnded = 1,
    /// It began when the process did.
    SinceProcessStart = 2,
  };
  void beginPhase(std::string_view name, uint32_t flags = 0) const;
  void endPhase(std::string_view name) const;
  /// The newest phase that this thread began and has not ended, or empty.
  std::string_view openPhase() const;

private:
  OwnAllocations own_;
  Thread& thread_;
};

} // namespace passtrace::recorder
