#include "capture/probes/portable/llvm/machine_layout.h"

#include "capture/probes/portable/llvm/offsets.h"

namespace passtrace::portable {
namespace {

using namespace machine_offsets;

constexpr uint32_t countMask = (1 << 24) - 1;
/// What follows a block's list of instructions: its edges, live-ins and alignment. And what follows
/// a function's list of blocks: its properties.
constexpr size_t blockFields = 128;
constexpr size_t functionFields = 32;

} // namespace

/// 0 if any operand that the count would cover is not the instruction's own.
size_t MachineLayout::countOperands(Address function, size_t countOffset) const {
  constexpr size_t enough = 64;
  size_t total = 0;
  for (const Address block : Elements(function + blocks_, 0))
    for (const Address instruction : Elements(block + instructions_, 0)) {
      const size_t count = load<uint32_t>(instruction + countOffset) & countMask;
      for (size_t i = 0; i < count; ++i)
        if (peek(peek(instruction + operands) + i * operandSize + operandParent) != instruction)
          return 0;
      if ((total += count) > enough)
        return total;
    }
  return total;
}

/// A function points at its registers, its target's data, its frame and its constant pool, in that
/// order. It allocates the registers, the frame and the pool one straight after the other.
void MachineLayout::findFrame(Address function) {
  constexpr size_t word = sizeof(Address);
  const auto isNext = [](Address first, Address second) {
    return second - first > 128 && second - first < 2048;
  };
  for (size_t offset = 5 * word; frameSize_ == 0 && offset < 12 * word; offset += word) {
    const Address frame = load(function + offset);
    const Address pool = load(function + offset + word);
    if (isNext(load(function + offset - 2 * word), frame) && isNext(frame, pool) &&
        isReadable(frame, pool - frame)) {
      frame_ = offset;
      frameSize_ = (pool - frame) / (4 * word) * (4 * word);
    }
  }
}

bool MachineLayout::findOffsets(Address function) {
  if (blocks_ == 0 && (blocks_ = findOwnedList(function, 512, 0)) == 0)
    return false;
  for (const Address block : Elements(function + blocks_, 0))
    if (instructions_ == 0)
      instructions_ = findOwnedList(block, 96, 0);
  findFrame(function);
  // A field of flags passes for a count only while it is nearly always zero.
  size_t most = 8;
  for (size_t offset = operands + 8; instructions_ != 0 && offset <= operands + 16; offset += 4)
    if (const size_t total = countOperands(function, offset); total > most) {
      most = total;
      operandCount_ = offset;
    }
  return operandCount_ != 0;
}

std::vector<Address> MachineLayout::listInstructions(Address function) const {
  std::vector<Address> instructions;
  if (instructions_ != 0)
    for (const Address block : Elements(function + blocks_, 0))
      for (const Address instruction : Elements(block + instructions_, 0))
        instructions.push_back(instruction);
  return instructions;
}

std::optional<uint64_t> MachineLayout::fingerprint(Address function) {
  if (operandCount_ == 0 && !findOffsets(function))
    return std::nullopt;
  Fingerprint hash;
  hash.addBytes(function + blocks_ + 16, functionFields);
  hash.addBytes(load(function + frame_), frameSize_);
  for (const Address block : Elements(function + blocks_, 0)) {
    hash.add(block + load(block + 24)); // Its number.
    hash.addBytes(block + instructions_ + 16, blockFields);
    for (const Address instruction : Elements(block + instructions_, 0)) {
      hash.add(load(instruction + description), load(instruction + 40), load(instruction + 48),
               load(instruction + 56));
      const size_t count = load<uint32_t>(instruction + operandCount_) & countMask;
      hash.addBytes(load(instruction + operands), count * operandSize);
    }
  }
  return hash.value();
}

} // namespace passtrace::portable
