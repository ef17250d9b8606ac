#pragma once

// What a thread that never wrote its last records was doing.

#include "format/records.h"

#include <array>
#include <filesystem>
#include <optional>

namespace passtrace::format {

/// The last bytes of a thread's events tail. The thread keeps it up to date with plain stores, and
/// its mapping holds a `flock` on the file, so the lock lasts exactly as long as the process.
struct TailStatus {
  static constexpr std::array<char, 8> expectedMagic{'\xC7', 'P', 'S', 'T', 'A', 'T', 'U', 'S'};
  /// As many as fit in the tail's last page.
  static constexpr size_t maxSteps = 96;

  struct OpenStep {
    uint64_t overheadNs = 0;
    /// As in StepEndRecord.
    MemoryUse memory;
  };

  std::array<char, 8> magic{};
  /// A hash of the machine's name, and its CLOCK_MONOTONIC at the process's time 0.
  uint64_t host = 0;
  uint64_t originNs = 0;
  /// `passtrace record` writes this one.
  uint64_t aliveNs = 0;
  /// These are as in LastSeenRecord.
  uint64_t recorderSinceNs = 0;
  uint64_t crashedNs = 0;
  uint32_t flags = 0;
  uint32_t openSteps = 0;
  MemoryUse process;
  std::array<OpenStep, maxSteps> steps;
};
static_assert(sizeof(TailStatus) == 3928);

/// Ends a stream that left steps open, or whose process did not finish. No record of the stream is
/// missing before it. A reader makes it from a TailStatus.
struct LastSeenRecord {
  using Kind = RecordKind<Lane::Events, 16>;
  enum Flags : uint32_t {
    HasMemory = 1,
    /// A crash would have set `crashedNs`.
    SeesCrashes = 2,
    CrashedInRecorder = 4,
  };
  /// The process was still there at this time.
  uint64_t aliveNs = 0;
  /// When the thread entered the recorder's own code, or 0 if it was in the compiler's.
  uint64_t recorderSinceNs = 0;
  /// When the thread crashed out of its open steps, or 0.
  uint64_t crashedNs = 0;
  uint32_t flags = 0;
  /// The whole process's so far, as in ProcessEndRecord.
  MemoryUse process;
  /// Five numbers for each open step, outermost first. See `openStep`.
  std::vector<int64_t> steps;
  auto fields() {
    return std::tie(aliveNs, recorderSinceNs, crashedNs, flags, process.allocations, process.bytes,
                    process.growth, process.peak, steps);
  }

  static LastSeenRecord of(const TailStatus& status);
  std::optional<TailStatus::OpenStep> openStep(size_t depth) const;
};

struct TailReading {
  /// If the file has one. While the process lives, `aliveNs` is the present.
  std::optional<TailStatus> status;
  /// On this machine.
  bool isAlive = false;
};

TailReading readTailStatus(const std::filesystem::path& tail);
/// Notes the present in the tail of a live process, for after its death.
void stampIfAlive(const std::filesystem::path& tail);

/// For `TailStatus::host`.
uint64_t hostHash();

} // namespace passtrace::format
