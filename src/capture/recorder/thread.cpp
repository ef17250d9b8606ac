#include "capture/recorder/thread.h"

#include "capture/recorder/crash_signals.h"
#include "capture/recorder/failures.h"
#include "capture/recorder/forks.h"
#include "capture/recorder/tails.h"
#include "format/waits.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <pthread.h>
#include <unistd.h>
#include <utility>

namespace passtrace::recorder {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local Thread* thisThread;

/// Reading a thread's CPU clock is a system call of about 1 us, and the scheduler seldom takes the
/// CPU away for less than this. So the clock is read only after intervals that are longer.
constexpr uint64_t shortestWaitNs = 200'000;

int64_t threadCpuNs() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * int64_t{1'000'000'000} + used.tv_nsec;
}

/// Where an open step keeps what it has used, or null.
format::TailStatus::OpenStep* statusOfStep(size_t depth) {
  return tailStatus != nullptr && depth < format::TailStatus::maxSteps ? &tailStatus->steps[depth]
                                                                       : nullptr;
}

/// A thread that begins or ends a step has not crashed, whatever signal its host has handled.
void publishOpenSteps(size_t count) {
  if (format::TailStatus* status = tailStatus) {
    status->openSteps = count;
    status->crashedNs = 0;
  }
}

void endThread(void* value) {
  auto* thread = static_cast<Thread*>(value);
  if (thread != thisThread) // It is the parent's, in a forked child.
    return;
  shareHeapCounters();
  thread->finish();
  thisThread = nullptr;
  const OwnAllocations own;
  delete thread;
}

Thread* startThread() {
  const OwnAllocations own;
  format::ProcessWriter* file = processWriter();
  if (file == nullptr)
    return nullptr;
  // A key's destructor runs after those of thread_local objects, which may still end steps.
  static const pthread_key_t exitKey = [] {
    pthread_key_t key{};
    pthread_key_create(&key, endThread);
    return key;
  }();
  auto* thread = new Thread(*file);
  pthread_setspecific(exitKey, thread);
  if (thread->stream().id() == 1)
    describeProcess(thread->stream());
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  thread->stream().write(format::ThreadRecord{static_cast<uint64_t>(gettid()), name.data()});
  return thisThread = thread;
}

} // namespace

Thread* startedThread() {
  return thisThread != nullptr && !thisThread->stream().file().stopped() ? thisThread : nullptr;
}

Thread* currentThread() {
  if (thisThread != nullptr)
    return startedThread();
  return settings().wanted() ? startThread() : nullptr;
}

void noteCrash() {
  format::TailStatus* status = tailStatus;
  if (status == nullptr || status->crashedNs != 0 || thisThread == nullptr)
    return;
  const bool inRecorder = heapCounters.paused != 0;
  if (!inRecorder)
    thisThread->publishMemory();
  status->flags &= ~format::LastSeenRecord::CrashedInRecorder;
  status->flags |= inRecorder ? format::LastSeenRecord::CrashedInRecorder : 0;
  status->crashedNs = sinceProcessStart();
}

Thread::Thread(format::ProcessWriter& file) : stream_(file) {
  stream_.setTime(sinceProcessStart());
  cpuLagNs_ = static_cast<int64_t>(stream_.time()) - threadCpuNs();
  // The main thread's first phase begins with the process.
  if (gettid() == getpid())
    waitedNs_ = std::max<int64_t>(cpuLagNs_, 0);
}

inline uint64_t Thread::advanceClock() {
  const uint64_t before = stream_.time();
  stream_.setTime(sinceProcessStart());
  const uint64_t interval = stream_.time() - before;
  return interval < shortestWaitNs ? interval : interval - measureWait(interval);
}

[[gnu::noinline]] uint64_t Thread::measureWait(uint64_t intervalNs) {
  const int64_t lag = static_cast<int64_t>(stream_.time()) - threadCpuNs();
  const uint64_t waited = std::clamp<int64_t>(lag - std::exchange(cpuLagNs_, lag), 0, intervalNs);
  waitedNs_ += waited;
  if (!steps_.empty())
    steps_.back().waitedNs += waited;
  return waited;
}

void Thread::publishMemory() {
  // After a crash, what is allocated is the handler's.
  if (tailStatus == nullptr || tailStatus->crashedNs != 0)
    return;
  tailStatus->process = processHeapUse();
  publishInnermostStep();
}

void Thread::publishInnermostStep() {
  if (auto* status = statusOfStep(steps_.size() - 1)) {
    const OpenStep& step = steps_.back();
    const MemoryUse all = heapUseSince(step.heap);
    status->memory = {all.allocations - step.nested.allocations, all.bytes - step.nested.bytes,
                      all.growth - step.nested.growth, all.peak};
  }
}

bool forgetThread() {
  // It is never deleted, as a probe may still refer to it.
  Thread* parent = std::exchange(thisThread, nullptr);
  return parent != nullptr && Hook(*parent).openStep().ordinal != 0;
}

void Thread::finish() {
  const Hook hook(*this);
  // A step whose frame is still on the stack called exit: it gave up. One whose frame is gone was
  // left by a jump, as when clang recovers from a crash, and stays unfinished.
  while (!steps_.empty() && __builtin_frame_address(0) < steps_.back().stackAddress) {
    recordFatalError(hook);
    hook.endStep(StepStatus::Failed);
  }
  if (format::TailStatus* status = tailStatus; status != nullptr && !steps_.empty()) {
    // If no signal gave the time of the jump, all that is known is that it has happened.
    status->crashedNs = std::max<uint64_t>(status->crashedNs, 1);
    stream_.write(format::LastSeenRecord::of(*status));
  }
  while (!phases_.empty() && phases_.back().openEnded)
    hook.endPhase(phases_.back().name);
  stream_.write(format::CounterRecord{format::counter::recorderTime, UnitId::None,
                                      static_cast<int64_t>(std::exchange(overheadNs_, 0))});
  stream_.write(format::CounterRecord{format::counter::waited, UnitId::None,
                                      static_cast<int64_t>(std::exchange(waitedNs_, 0))});
}

Thread::HeapMark Thread::markHeap() {
  HeapCounters& heap = heapCounters;
  if (!steps_.empty())
    steps_.back().heap.peak = std::max(steps_.back().heap.peak, heap.peak);
  for (OpenPhase& phase : phases_)
    phase.heap.peak = std::max(phase.heap.peak, heap.peak);
  heap.peak = heap.live;
  return {heap.allocations, heap.bytes, heap.live, heap.live};
}

MemoryUse Thread::heapUseSince(const HeapMark& mark) const {
  const HeapCounters& heap = heapCounters;
  return {heap.allocations - mark.allocations, heap.bytes - mark.bytes, heap.live - mark.live,
          static_cast<uint64_t>(std::max(mark.peak, heap.peak) - mark.live)};
}

Hook::Hook(Thread& thread) : thread_(thread) {
  if (thread_.hooks_++ != 0)
    return;
  thread_.advanceClock();
  if (format::TailStatus* status = tailStatus)
    status->recorderSinceNs = thread_.stream_.time();
}

Hook::~Hook() {
  if (--thread_.hooks_ != 0)
    return;
  restamp();
  if (format::TailStatus* status = tailStatus)
    status->recorderSinceNs = 0;
}

void Hook::restamp() const {
  const uint64_t spent = thread_.advanceClock();
  thread_.overheadNs_ += spent;
  if (thread_.steps_.empty())
    return;
  Thread::OpenStep& step = thread_.steps_.back();
  step.overheadNs += spent;
  if (auto* status = statusOfStep(thread_.steps_.size() - 1))
    status->overheadNs = step.overheadNs + step.waitedNs;
}

format::StepRef Hook::beginStep(const format::StepBeginRecord& step) const {
  const Thread::HeapMark heap = thread_.markHeap();
  thread_.publishInnermostStep();
  if (auto* status = statusOfStep(thread_.steps_.size()))
    *status = {};
  publishOpenSteps(thread_.steps_.size() + 1);
  const format::StepRef ref = thread_.stream_.beginStep(step);
  thread_.steps_.push_back({.ref = ref, .heap = heap, .stackAddress = __builtin_frame_address(0)});
  return ref;
}

void Hook::endStep(StepStatus status) const {
  std::vector<Thread::OpenStep>& steps = thread_.steps_;
  if (steps.empty())
    return;
  const Thread::OpenStep step = steps.back();
  steps.pop_back();
  format::StepEndRecord end{
      .status = status, .overheadNs = step.overheadNs, .waitedNs = step.waitedNs};
  if (heapObstacle() == nullptr) {
    const MemoryUse all = thread_.heapUseSince(step.heap);
    end.hasMemory = true;
    end.memory = {all.allocations - step.nested.allocations, all.bytes - step.nested.bytes,
                  all.growth - step.nested.growth, all.peak};
    if (!steps.empty()) {
      Thread::OpenStep& parent = steps.back();
      parent.nested.allocations += all.allocations;
      parent.nested.bytes += all.bytes;
      parent.nested.growth += all.growth;
      parent.heap.peak = std::max(parent.heap.peak, step.heap.peak);
    }
  }
  thread_.stream_.endStep(end);
  publishOpenSteps(steps.size());
}

format::StepRef Hook::openStep() const {
  return thread_.steps_.empty() ? format::StepRef{} : thread_.steps_.back().ref;
}

void Hook::beginPhase(std::string_view name, uint32_t flags) const {
  // Hosts set their handlers as they start a compile.
  if (watchCrashSignals() && tailStatus != nullptr)
    tailStatus->flags |= format::LastSeenRecord::SeesCrashes;
  const bool sinceStart = (flags & SinceProcessStart) != 0;
  const bool openEnded = (flags & OpenEnded) != 0;
  const Thread::HeapMark heap = sinceStart ? Thread::HeapMark{} : thread_.markHeap();
  thread_.phases_.push_back(
      {std::string(name), heap, openEnded, sinceStart ? 0 : thread_.waitedNs_});
  stream().write(format::PhaseBeginRecord{name, sinceStart ? stream().time() : 0, openEnded});
}

void Hook::endPhase(std::string_view name) const {
  std::vector<Thread::OpenPhase>& phases = thread_.phases_;
  const auto open =
      std::find_if(phases.rbegin(), phases.rend(),
                   [&](const Thread::OpenPhase& phase) { return phase.name == name; });
  format::PhaseEndRecord end{name};
  if (open != phases.rend() && heapObstacle() == nullptr) {
    end.hasMemory = true;
    end.memory = thread_.heapUseSince(open->heap);
  }
  stream().write(end);
  if (open == phases.rend())
    return;
  const uint64_t waited = thread_.waitedNs_ - std::min(thread_.waitedNs_, open->waitedBeforeNs);
  // A phase that re-enters itself is counted by the outer one.
  if (waited != 0 && std::ranges::count(phases, name, &Thread::OpenPhase::name) == 1)
    stream().write(format::CounterRecord{std::string(format::counter::waitedInPhase).append(name),
                                         UnitId::None, static_cast<int64_t>(waited)});
  phases.erase(std::next(open).base());
}

std::string_view Hook::openPhase() const {
  return thread_.phases_.empty() ? std::string_view() : thread_.phases_.back().name;
}

} // namespace passtrace::recorder
