#pragma once

#include "gpu/simulate/machine/program.h"

#include <string_view>

/// The handlers that a Program is made of. A comment lists a handler's inputs, then its detail.
namespace passtrace::gpu::ops {

/// An operation that works on each lane alone, mostly under LLVM's name for it: "add", "fcmp.olt",
/// "sqrt". `isWide` chooses between 32 and 64 bits. Null if there is none.
struct Lanewise {
  Handler run = nullptr;
  unsigned arity = 0;
};
Lanewise integerOperation(std::string_view name, bool isWide);
Lanewise floatOperation(std::string_view name, bool isWide);

// Control.

/// Detail: the edge.
const Op* jump(Wave& wave, const Op* op);
/// Condition. Detail: the edge for true, which that for false follows.
const Op* branch(Wave& wave, const Op* op);
/// Function pointer. Detail: an index into Function::calls.
const Op* call(Wave& wave, const Op* op);
const Op* leave(Wave& wave, const Op* op);
/// Stops the run if an active lane's input is not zero. Detail: the message, in Program::texts.
const Op* stopIf(Wave& wave, const Op* op);
/// The same, for what cannot be run here.
const Op* refuseIf(Wave& wave, const Op* op);
/// The result tells whether this wave is the first to arrive.
const Op* signalBarrier(Wave& wave, const Op* op);
const Op* waitAtBarrier(Wave& wave, const Op* op);
/// Also answers calls to the host, for which a wave waits by sleeping.
const Op* giveWay(Wave& wave, const Op* op);

// Memory. Addresses are flat, unless `isLds`.

/// Address. Detail: an offset.
Handler load(unsigned bytes, bool isLds);
/// Address, value. Detail: an offset.
Handler store(unsigned bytes, bool isLds);

enum class Atomic : uint8_t {
  Exchange,
  CompareExchange,
  Add,
  Subtract,
  And,
  Nand,
  Or,
  Xor,
  SignedMax,
  SignedMin,
  UnsignedMax,
  UnsignedMin,
  IncrementWrap,
  DecrementWrap,
  SubtractIfEnough,
  SubtractSaturating,
  FloatAdd,
  FloatSubtract,
  FloatMax,
  FloatMin,
  BFloatAdd
};
/// Address, value, expected value. Detail: the Atomic. The result is the old value.
Handler atomic(unsigned bytes);
/// Destination, source, length of 64 bits.
const Op* copyMemory(Wave& wave, const Op* op);
/// Destination, byte, length of 64 bits.
const Op* fillMemory(Wave& wave, const Op* op);
const Op* fence(Wave& wave, const Op* op);
/// Size of 64 bits. Detail: its name, in Program::texts. The result is a scratch address.
const Op* allocate(Wave& wave, const Op* op);
const Op* saveStack(Wave& wave, const Op* op);
const Op* restoreStack(Wave& wave, const Op* op);

/// LDS address, length, condition. Detail: an index into Program::ldsAccesses.
const Op* checkLds(Wave& wave, const Op* op);
/// Detail: a Synchronization.
const Op* synchronize(Wave& wave, const Op* op);

// The wave and its lanes.

enum class WaveValue : uint8_t {
  WorkItemX,
  WorkItemY,
  WorkItemZ,
  WorkgroupX,
  WorkgroupY,
  WorkgroupZ,
  Lane,
  WaveIndex,
  M0,
  Saturates,
  /// The hardware id registers: that of gfx9, and the two of later targets.
  HardwareId,
  HardwareId1,
  HardwareId2,
  /// This one has 64 bits.
  Clock
};
/// Detail: the WaveValue.
const Op* readWaveValue(Wave& wave, const Op* op);
const Op* writeM0(Wave& wave, const Op* op);
const Op* setSaturation(Wave& wave, const Op* op);
/// Sends a word to the thread trace, unless there is a second input and that is zero.
const Op* trace(Wave& wave, const Op* op);
/// One or two values, which are traced for each lane, active or not. Detail: how many.
const Op* traceLanes(Wave& wave, const Op* op);

/// Condition. The result has 64 bits.
const Op* ballot(Wave& wave, const Op* op);
/// Value.
Handler readFirstLane(bool isWide);
/// Value, lane.
Handler readLane(bool isWide);
/// Value, source lane, fallback: each lane takes the value of its source lane, or the fallback if
/// there is no such lane. Detail: 1 if inactive lanes can be sources.
Handler gatherLanes(bool isWide);
/// Value, destination lane. A lane that nothing is sent to gets zero.
const Op* scatterLanes(Wave& wave, const Op* op);
/// Value. Detail: the Atomic that combines the active lanes.
Handler reduceLanes(bool isWide);

/// Value. Detail: its place in the staging area.
Handler stageInput(bool isWide);
/// Detail: an index into Program::stagedOperations.
const Op* runStaged(Wave& wave, const Op* op);
/// Detail: the result's place in the staging area.
Handler stagedResult(bool isWide);

} // namespace passtrace::gpu::ops
