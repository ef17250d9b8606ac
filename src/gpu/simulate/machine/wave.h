#pragma once

#include "gpu/decode/record.h"
#include "gpu/simulate/machine/memory.h"
#include "gpu/simulate/machine/printer.h"
#include "gpu/simulate/machine/program.h"
#include "gpu/simulate/machine/race_detector.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace passtrace::gpu {

using Dimensions = std::array<uint32_t, 3>;

/// One part of a value, for all lanes. While they all hold the same, it is computed only once.
/// Lanes are `uint32_t` or `uint64_t`, and a value is read as it was written.
class alignas(64) Register {
public:
  bool isUniform() const { return state_ != Varying; }
  uint64_t uniform() const { return uniform_; }
  void setUniform(uint64_t value) {
    uniform_ = value;
    state_ = Uniform;
  }

  template <typename Lane> Lane lane(unsigned index) const {
    if (isUniform())
      return static_cast<Lane>(uniform_);
    return sizeof(Lane) == 8 ? static_cast<Lane>(wide_[index]) : narrow_[index];
  }
  template <typename Lane> [[gnu::always_inline]] const Lane* read() {
    if (state_ == Uniform) {
      std::fill_n(storage<Lane>(), mostLanes, static_cast<Lane>(uniform_));
      state_ = Spread;
    }
    return storage<Lane>();
  }
  template <typename Lane> Lane* write() {
    state_ = Varying;
    return storage<Lane>();
  }

private:
  template <typename Lane> Lane* storage() {
    if constexpr (sizeof(Lane) == 8)
      return wide_;
    else
      return narrow_;
  }

  union {
    uint32_t narrow_[mostLanes];
    uint64_t wide_[mostLanes] = {};
  };
  uint64_t uniform_ = 0;
  /// Spread is uniform, with the lanes filled in too.
  enum : uint8_t { Uniform, Spread, Varying } state_ = Uniform;
};

struct WaitingLanes {
  uint32_t target;
  uint64_t lanes;
};

/// One active call.
struct Frame {
  uint32_t functionIndex = 0;
  std::vector<Register> registers;
  /// By descending target.
  std::vector<WaitingLanes> waiting;
  /// The caller's operation, the lanes that reached it, and those that call another function.
  const Op* call = nullptr;
  uint64_t callingLanes = 0;
  uint64_t lanesLeftToCall = 0;
  size_t scratchAtEntry = 0;
};

/// Where a wave would sit on a GPU.
struct Placement {
  unsigned computeUnit = 0;
  unsigned simd = 0;
  unsigned slot = 0;
};

/// What the waves of a workgroup share.
struct Workgroup {
  const Program* program = nullptr;
  Dimensions id{};
  std::vector<Region> globals;
  std::vector<Region> lds;

  unsigned waveCount = 0;
  unsigned wavesAtBarrier = 0;
  uint64_t barriersCompleted = 0;
  uint64_t latestArrival = 0;
  uint64_t releaseTime = 0;
  const Op* firstSignal = nullptr;
  /// Waves may meet at different barriers, but that is the likely cause if some are left waiting.
  std::pair<const Op*, const Op*> firstDisagreement;

  /// Empty if the program has no access to check.
  std::optional<RaceDetector> races;
  Printer printer;
  /// The inputs, then the results, of a StagedOperation.
  std::vector<Lanes> stage;

  /// Takes the words that a wave has traced.
  std::function<void(const Wave&, std::span<const TraceRecord>)> takeTrace;
};

struct Wave {
  /// These three describe the innermost frame.
  Register* registers = nullptr;
  const Function* function = nullptr;
  Frame* frame = nullptr;

  uint64_t exec = 0;
  unsigned laneCount = mostLanes;
  /// Instructions up to the start of the current block, and time spent waiting at barriers.
  uint64_t clock = 0;
  uint64_t waited = 0;
  /// The wave gives way to the others at its first branch after this time.
  uint64_t endOfTurn = 0;

  enum class Status { Ready, AtBarrier, Ended } status = Status::Ready;
  const Op* resumeAt = nullptr;
  uint64_t barriersPassed = 0;
  uint32_t m0 = 0;
  /// The mode register's FP16_OVFL.
  bool saturates = false;

  Workgroup* group = nullptr;
  unsigned index = 0;
  Placement placement;
  std::array<std::array<uint32_t, mostLanes>, 3> workItem{};

  std::vector<std::unique_ptr<Frame>> stack;
  /// Frames to use again, by function.
  std::vector<std::vector<std::unique_ptr<Frame>>> spareFrames;
  std::vector<Region> scratch;
  /// The bytes of each entry of `scratch`, kept for the next call.
  std::vector<std::vector<uint8_t>> scratchBytes;
  /// The size of each entry and those before it.
  std::vector<uint64_t> scratchUsed;

  std::array<TraceRecord, 1024> trace;
  size_t traced = 0;

  Register& input(const Op* op, size_t position) const { return registers[op->inputs[position]]; }
  Register& result(const Op* op) const { return registers[op->result]; }
  uint64_t allLanes() const { return ~uint64_t{0} >> (mostLanes - laneCount); }
  unsigned firstLane() const { return std::countr_zero(exec); }
  uint64_t now(const Op* op) const { return clock + op->tick; }
  void flushTrace();
};

template <typename Visit> void forEachLane(uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// The lanes whose byte is 1. The others are 0.
uint64_t lanesOf(const std::array<uint8_t, mostLanes>& isSet);
/// The active lanes in which a register of 32 bits is not zero.
uint64_t lanesWhere(const Wave& wave, Register& condition);

/// Makes a function the wave's innermost, and returns its first operation.
const Op* pushFrame(Wave& wave, uint32_t functionIndex);
/// Returns the frame that was left, which stays intact until its function is called again.
Frame& popFrame(Wave& wave);

/// The operation's place in the source, with its callers.
std::string describeLocation(const Wave& wave, const Op* op);

/// The kernel did something wrong, as opposed to something that cannot be run here.
class KernelFault : public Error {
public:
  using Error::Error;
};

/// These end the run with a KernelFault that names the source line, and the wave or work-item.
[[noreturn]] void stopWave(const Wave& wave, const Op* op, std::string_view problem);
[[noreturn]] void stopLane(const Wave& wave, const Op* op, unsigned lane, std::string_view problem);

} // namespace passtrace::gpu
