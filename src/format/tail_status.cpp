#include "format/tail_status.h"

#include "support/system.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <fcntl.h>
#include <span>
#include <sys/file.h>
#include <unistd.h>
#include <utility>

namespace passtrace::format {
namespace {

constexpr size_t numbersPerStep = 5;

class OpenTail {
public:
  OpenTail(const std::filesystem::path& path, int access)
      : file_(open(path.c_str(), access | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW)),
        statusAt_(lseek(file_, -static_cast<off_t>(sizeof(TailStatus)), SEEK_END)) {}
  OpenTail(const OpenTail&) = delete;
  OpenTail& operator=(const OpenTail&) = delete;
  ~OpenTail() {
    if (file_ >= 0)
      close(file_);
  }

  std::optional<TailStatus> status() const {
    TailStatus status;
    const bool whole = pread(file_, &status, sizeof(status), statusAt_) == sizeof(status);
    return whole && status.magic == TailStatus::expectedMagic ? std::optional(status)
                                                              : std::nullopt;
  }

  /// The process's time, if it is alive on this machine.
  std::optional<uint64_t> timeIfAlive(const TailStatus& status) const {
    // The clock is read first, so the process was alive at that time.
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    if (status.host != hostHash() || std::cmp_less(now.count(), status.originNs) ||
        flock(file_, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      return std::nullopt;
    return now.count() - status.originNs;
  }

  void stamp(uint64_t time) const {
    // If it fails, the previous stamp still holds.
    [[maybe_unused]] const ssize_t written =
        pwrite(file_, &time, sizeof(time), statusAt_ + off_t{offsetof(TailStatus, aliveNs)});
  }

private:
  int file_;
  off_t statusAt_;
};

} // namespace

LastSeenRecord LastSeenRecord::of(const TailStatus& status) {
  LastSeenRecord record{status.aliveNs, status.recorderSinceNs, status.crashedNs, status.flags,
                        status.process};
  for (const auto& [overheadNs, memory] :
       std::span(status.steps).first(std::min<size_t>(status.openSteps, TailStatus::maxSteps)))
    for (const uint64_t number : {overheadNs, memory.allocations, memory.bytes,
                                  static_cast<uint64_t>(memory.growth), memory.peak})
      record.steps.push_back(static_cast<int64_t>(number));
  return record;
}

std::optional<TailStatus::OpenStep> LastSeenRecord::openStep(size_t depth) const {
  if (depth >= steps.size() / numbersPerStep)
    return std::nullopt;
  const auto number = [&](size_t i) {
    return static_cast<uint64_t>(steps[depth * numbersPerStep + i]);
  };
  return TailStatus::OpenStep{number(0),
                              {number(1), number(2), static_cast<int64_t>(number(3)), number(4)}};
}

TailReading readTailStatus(const std::filesystem::path& tail) {
  const OpenTail file(tail, O_RDONLY);
  std::optional<TailStatus> status = file.status();
  const std::optional<uint64_t> now = status ? file.timeIfAlive(*status) : std::nullopt;
  if (now)
    status->aliveNs = *now;
  return {status, now.has_value()};
}

void stampIfAlive(const std::filesystem::path& tail) {
  const OpenTail file(tail, O_RDWR);
  if (const std::optional<TailStatus> status = file.status())
    if (const std::optional<uint64_t> time = file.timeIfAlive(*status))
      file.stamp(*time);
}

uint64_t hostHash() {
  return hashBytes(hostName());
}

} // namespace passtrace::format
