#pragma once

#include "gpu/simulate/machine/program.h"

#include <cstdint>
#include <string>
#include <vector>

/// Allocations lie far apart, so that the high bits of an address tell which one was meant, and an
/// access that leaves it does not land in a neighbour.
namespace passtrace::gpu {

constexpr unsigned globalSpacingBits = 36;
constexpr unsigned ldsSpacingBits = 20;
constexpr unsigned scratchSpacingBits = 18;

/// The high halves of flat addresses that point into LDS and scratch.
constexpr uint64_t ldsAperture = uint64_t{1} << 48;
constexpr uint64_t scratchAperture = uint64_t{2} << 48;
/// A pointer to a function is this plus its index.
constexpr uint64_t functionAperture = uint64_t{3} << 48;

/// The first entries of Program::globals.
enum FixedAllocation : unsigned {
  NullPage,
  /// Buffer instructions read from and write to these two outside their descriptor's range.
  Zeros,
  Discarded,
  DispatchPacket,
  ImplicitArguments,
  HostcallBuffer,
  HostcallPackets,
  PrintfBuffer,
  FixedAllocationCount
};

constexpr uint64_t globalAddress(uint64_t index) {
  return index << globalSpacingBits;
}

/// These add an allocation of zeros and set its address. They fail past the limits of the layout.
Allocation& addGlobal(Program& program, std::string name, uint64_t size);
Allocation& addLds(Program& program, std::string name, uint64_t size, uint64_t alignment);
void addFixedAllocations(Program& program);

/// An allocation as one wave sees it.
struct Region {
  /// A flat address.
  uint64_t address = 0;
  uint64_t size = 0;
  uint8_t* bytes = nullptr;
  /// Scratch has a copy for each lane.
  uint64_t laneStride = 0;
  bool isReadOnly = false;
  const std::string* name = nullptr;

  bool holds(uint64_t start, uint64_t length) const {
    return length <= size && start - address <= size - length;
  }
};

Region regionOf(Allocation& allocation);

/// The region that a flat address is nearest to, or null.
const Region* findRegion(const Wave& wave, uint64_t address);

enum class AccessMode { Read, Write };

/// Where a lane's access lies in our memory. Stops the run if it is out of bounds.
uint8_t* resolve(const Wave& wave, const Op* op, unsigned lane, uint64_t address, uint64_t length,
                 AccessMode mode);

} // namespace passtrace::gpu
