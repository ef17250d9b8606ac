#pragma once

// What lies at the same place in every LLVM that the probe knows.

#include <cstddef>
#include <cstdint>

namespace passtrace::portable {

namespace ir_offsets {
/// Of a global or an instruction.
constexpr size_t parent = 40;
constexpr size_t debugLocation = 48;
constexpr size_t debugRecords = 64;

/// A Use holds its value, two links, and its user.
constexpr size_t useSize = 32;
constexpr size_t useUser = 24;
constexpr uint64_t operandCountMask = (uint64_t{1} << 27) - 1;
constexpr uint64_t hungOffBit = uint64_t{1} << 62;
/// Analyses set and clear this one: the value has a handle.
constexpr uint64_t handleBit = 0x100;
} // namespace ir_offsets

namespace machine_offsets {
/// An instruction starts with its node, description, block and operands.
constexpr size_t description = 16;
constexpr size_t parentBlock = 24;
constexpr size_t operands = 32;
constexpr size_t operandSize = 32;
constexpr size_t operandParent = 8;
} // namespace machine_offsets

} // namespace passtrace::portable
