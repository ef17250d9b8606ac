#include "gpu/simulate/run/grid.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace passtrace::gpu {
namespace {

/// How many finished workgroups each thread may leave waiting for an earlier one.
constexpr uint64_t backlogPerThread = 16;

/// Hands out workgroups, and passes their traces on in order.
class Schedule {
public:
  Schedule(uint64_t count, uint64_t backlog, const std::function<void(WorkgroupTrace&)>& take)
      : end_(count), backlog_(backlog), take_(take) {}

  std::optional<uint64_t> claim() {
    std::unique_lock lock(lock_);
    progress_.wait(lock, [this] { return claimed_ >= end_ || claimed_ - passed_ < backlog_; });
    return claimed_ < end_ ? std::optional(claimed_++) : std::nullopt;
  }

  bool isCancelled(uint64_t workgroup) const { return workgroup >= end_; }

  void deliver(uint64_t workgroup, WorkgroupTrace trace) {
    std::unique_lock lock(lock_);
    finished_.emplace(workgroup, std::move(trace));
    // The next one leaves the map while it is passed on, so only one thread does that at a time.
    while (passed_ < end_ && finished_.contains(passed_)) {
      auto next = finished_.extract(passed_);
      lock.unlock();
      take_(next.mapped());
      next = {};
      lock.lock();
      ++passed_;
      progress_.notify_all();
    }
  }

  void stopAt(uint64_t workgroup, std::exception_ptr failure) {
    const std::scoped_lock lock(lock_);
    if (workgroup < end_) {
      end_ = workgroup;
      failure_ = std::move(failure);
    }
    progress_.notify_all();
  }

  void rethrowFailure() const {
    if (failure_)
      std::rethrow_exception(failure_);
  }

private:
  std::mutex lock_;
  std::condition_variable progress_;
  std::atomic<uint64_t> end_;
  uint64_t claimed_ = 0;
  uint64_t passed_ = 0;
  uint64_t backlog_;
  std::map<uint64_t, WorkgroupTrace> finished_;
  std::exception_ptr failure_;
  const std::function<void(WorkgroupTrace&)>& take_;
};

class Worker {
public:
  Worker(Program& program, const Launch& launch, const Codebook& codebook,
         const GridOptions& options)
      : codebook_(codebook), options_(options),
        runner_(program, launch, [this](const Wave& wave, std::span<const TraceRecord> records) {
          decoders_[wave.index].add(records);
          if (std::vector<TraceRecord>& kept = trace_.raw[wave.index].records;
              options_.keepsRecords)
            kept.insert(kept.end(), records.begin(), records.end());
        }) {}

  WorkgroupTrace run(uint64_t workgroup, const std::function<bool()>& isCancelled) {
    runner_.prepare(workgroup);
    const std::vector<Wave>& waves = runner_.waves();
    trace_ = {waves[0].group->id, std::vector<RawWave>(waves.size()), {}};
    decoders_.clear();
    while (decoders_.size() < waves.size())
      decoders_.emplace_back(codebook_, DecoderOptions{.mayLoseRecords = false,
                                                       .keepsAddresses = options_.keepsAddresses});
    try {
      runner_.run(isCancelled);
    } catch (const Error&) {
      trace_.failure = std::current_exception();
    }
    trace_.printed = runner_.takePrinted();
    trace_.races = runner_.races();
    if (trace_.failure)
      return std::move(trace_);
    for (const Wave& wave : waves) {
      const Placement& place = wave.placement;
      trace_.raw[wave.index].slot = {place.computeUnit, place.simd, place.slot};
      trace_.raw[wave.index].end = wave.clock;
      trace_.decoded.push_back(std::move(decoders_[wave.index]).finish());
    }
    return std::move(trace_);
  }

private:
  const Codebook& codebook_;
  const GridOptions& options_;
  std::vector<WaveDecoder> decoders_;
  WorkgroupTrace trace_;
  WorkgroupRunner runner_;
};

} // namespace

void runGrid(Program& program, const Launch& launch, const Codebook& codebook,
             const GridOptions& options, const std::function<void(WorkgroupTrace&)>& take) {
  Schedule schedule(launch.workgroupCount(), backlogPerThread * options.threads, take);
  const auto work = [&] {
    // A failure outside any workgroup stops them all.
    uint64_t blamed = 0;
    try {
      Worker worker(program, launch, codebook, options);
      while (const std::optional<uint64_t> workgroup = schedule.claim()) {
        blamed = *workgroup;
        WorkgroupTrace trace =
            worker.run(*workgroup, [&] { return schedule.isCancelled(*workgroup); });
        blamed = 0;
        // No later workgroup is needed, and waves that stopped half-way could not run one.
        if (trace.failure)
          schedule.stopAt(*workgroup + 1, nullptr);
        schedule.deliver(*workgroup, std::move(trace));
      }
    } catch (...) {
      schedule.stopAt(blamed, std::current_exception());
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min<uint64_t>(options.threads, launch.workgroupCount()))
      others.emplace_back(work);
    work();
  }
  schedule.rethrowFailure();
}

} // namespace passtrace::gpu
