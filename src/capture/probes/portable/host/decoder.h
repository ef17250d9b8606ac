#pragma once

// All that the probe needs to know of x86-64's instructions.

#include "capture/probes/portable/host/memory.h"

#include <string>

namespace passtrace::portable {

constexpr size_t jumpSize = 5;

/// A jump to `target`, for the address `from`.
std::string jumpTo(Address target, Address from);

/// The start of a function, made to run at another address.
struct MovedPrologue {
  /// Where in the function a jump may now be written.
  Address entry = 0;
  /// How many bytes from there on were moved.
  size_t size = 0;
  /// It ends by going on with the rest of the function.
  std::string code;
};
constexpr size_t longestMovedPrologue = 64;

/// Throws an Error that names the doubt, unless the whole function decodes and no part of it jumps
/// into the bytes that would be overwritten.
MovedPrologue movePrologue(Address function, size_t size, Address to);

/// For a function that only passes one of its object's members on to another, that member's offset.
std::optional<size_t> forwardedMember(Address function);

} // namespace passtrace::portable
