#pragma once

#include "model/process.h"

namespace passtrace {

/// What a set of steps cost. A value is empty if none of them measured it.
struct Cost {
  /// Steps; for a phase, the times that it was entered.
  uint64_t runs = 0;
  std::optional<uint64_t> changed;
  std::optional<uint64_t> time;
  std::optional<MemoryUse> memory;
  std::optional<uint64_t> codeSize;
  /// Something in it did not finish, and counts with what it had used when it was last seen.
  bool atLeast = false;
  /// Only some of the runs measured it.
  bool partialTime = false;
  bool partialMemory = false;
  /// `time` without that of nested rows.
  std::optional<uint64_t> self;
  /// Time off the CPU, which `time` leaves out.
  std::optional<uint64_t> waited;
  /// The part of a file's time before its first pass.
  std::optional<uint64_t> frontend;
  /// Instructions, or lines of IR, by which units grew and shrank.
  std::optional<uint64_t> added;
  std::optional<uint64_t> removed;
  /// One for each symbol in each process. Only a function has it, and so no module does.
  std::optional<uint64_t> copies;

  std::optional<uint64_t> backEnd() const;
  Cost& operator+=(const Cost& other);
};

inline void addMemory(MemoryUse& sum, const MemoryUse& part) {
  sum.allocations += part.allocations;
  sum.bytes += part.bytes;
  // Unsigned, as a damaged recording could overflow it.
  sum.growth = static_cast<int64_t>(static_cast<uint64_t>(sum.growth) + part.growth);
  sum.peak = std::max(sum.peak, part.peak);
}

/// A `Cost` of steps, in a form that millions can be added to quickly.
struct Tally {
  static Tally of(const Step& step) {
    return {1,
            step.changedItself ? 1U : 0U,
            step.timed ? step.self : 0,
            step.waited,
            step.hasMemory ? step.memory : MemoryUse{},
            step.changed().has_value(),
            step.timed,
            step.hasMemory,
            step.atLeast};
  }

  [[gnu::always_inline]] void operator+=(const Tally& other) {
    runs += other.runs;
    changed += other.changed;
    time += other.time;
    waited += other.waited;
    addMemory(memory, other.memory);
    anyWatched |= other.anyWatched;
    anyTimed |= other.anyTimed;
    anyCounted |= other.anyCounted;
    atLeast |= other.atLeast;
  }

  Cost cost(bool waitsMeasured) const;

  uint64_t runs = 0;
  uint64_t changed = 0;
  uint64_t time = 0;
  uint64_t waited = 0;
  MemoryUse memory;
  bool anyWatched = false;
  bool anyTimed = false;
  bool anyCounted = false;
  bool atLeast = false;
};

/// The bytes of machine code in a process's objects, if it recorded them.
std::optional<uint64_t> codeSizeOf(const Process& process);
/// The sum of the counters of this name, if there is one.
std::optional<uint64_t> counterOf(const Process& process, std::string_view name);

bool measuresWaits(const Process& process);
/// How long a step was off the CPU, if that was measured.
std::optional<uint64_t> waitOf(const Process& process, const Step& step);
/// The same for a whole process. It is known only for one thread, as several wait for one another.
std::optional<uint64_t> waitOf(const Process& process);

} // namespace passtrace
