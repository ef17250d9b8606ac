#include "gpu/simulate/machine/memory.h"

#include "gpu/simulate/machine/wave.h"
#include "support/error.h"
#include "support/text.h"

namespace passtrace::gpu {
namespace {

/// Buffer descriptors hold 48 bits of an address.
constexpr size_t mostGlobals = (size_t{1} << (48 - globalSpacingBits)) - 1;
constexpr uint64_t largestGlobal = uint64_t{1} << (globalSpacingBits - 2);
constexpr size_t mostLdsVariables = (size_t{1} << (32 - ldsSpacingBits)) - 1;
constexpr uint64_t mostLdsBytes = uint64_t{1} << (ldsSpacingBits - 1);
constexpr uint64_t mostHostcallBufferBytes = 4096;

template <typename Address>
const Region* nearest(const std::vector<Region>& regions, Address address, unsigned spacingBits) {
  const Address index = (address + (Address{1} << (spacingBits - 1))) >> spacingBits;
  return index < regions.size() ? &regions[index] : nullptr;
}

} // namespace

Allocation& addGlobal(Program& program, std::string name, uint64_t size) {
  if (program.globals.size() == mostGlobals)
    fail("the kernel uses more than {} buffers and global variables", mostGlobals);
  if (size > largestGlobal)
    fail("{} has {} bytes, and the limit is {}", name, size, largestGlobal);
  return program.globals.emplace_back(Allocation{
      std::move(name), globalAddress(program.globals.size()), std::vector<uint8_t>(size)});
}

Allocation& addLds(Program& program, std::string name, uint64_t size, uint64_t alignment) {
  // The low bits are those of a packed layout, so each word is in the bank that it would have.
  uint64_t offset = 0;
  if (!program.lds.empty()) {
    const Allocation& last = program.lds.back();
    offset = last.address % (uint64_t{1} << ldsSpacingBits) + last.bytes.size();
  }
  offset = (offset + alignment - 1) / alignment * alignment;
  if (program.lds.size() == mostLdsVariables || size > mostLdsBytes || offset + size > mostLdsBytes)
    fail("{} does not fit in LDS: the limits are {} bytes and {} variables", name, mostLdsBytes,
         mostLdsVariables);
  const uint64_t address = ldsAperture + (program.lds.size() << ldsSpacingBits) + offset;
  return program.lds.emplace_back(Allocation{std::move(name), address, std::vector<uint8_t>(size)});
}

void addFixedAllocations(Program& program) {
  addGlobal(program, "a null pointer", 0);
  addGlobal(program, "zeros", 8).isReadOnly = true;
  addGlobal(program, "discarded writes", 8).isPerThread = true;
  addGlobal(program, "the dispatch packet", 64).isReadOnly = true;
  addGlobal(program, "the implicit arguments", 256).isReadOnly = true;
  addGlobal(program, "the hostcall buffer", 0);
  addGlobal(program, "the hostcall packets", 0);
  addGlobal(program, "the buffer of printf", 0);
}

Region regionOf(Allocation& allocation) {
  return {.address = allocation.address,
          .size = allocation.bytes.size(),
          .bytes = allocation.bytes.data(),
          .isReadOnly = allocation.isReadOnly,
          .name = &allocation.name};
}

const Region* findRegion(const Wave& wave, uint64_t address) {
  const auto low = static_cast<uint32_t>(address);
  if (address - low == ldsAperture)
    return nearest(wave.group->lds, low, ldsSpacingBits);
  if (address - low == scratchAperture)
    return nearest(wave.scratch, low, scratchSpacingBits);
  return nearest(wave.group->globals, address, globalSpacingBits);
}

uint8_t* resolve(const Wave& wave, const Op* op, unsigned lane, uint64_t address, uint64_t length,
                 AccessMode mode) {
  const Region* region = findRegion(wave, address);
  const bool isWrite = mode == AccessMode::Write;
  if (region != nullptr && region->holds(address, length) && !(isWrite && region->isReadOnly))
    return region->bytes + lane * region->laneStride + (address - region->address);

  // The device library expects a field that the buffer lacks, which is no fault of the kernel's.
  if (address - globalAddress(HostcallBuffer) < mostHostcallBufferBytes)
    fail("{}: unsupported call to the host: the device library uses an unknown hostcall protocol; "
         "compile with -nogpulib or -mprintf-kind=buffered",
         describeLocation(wave, op));
  const std::string access =
      fmt::format("{} of {}", isWrite ? "write" : "read", plural(length, "byte"));
  if (region == nullptr)
    stopLane(wave, op, lane,
             fmt::format("out-of-bounds {} at {:#x}, which is in no buffer", access, address));
  if (region->holds(address, length))
    stopLane(wave, op, lane, fmt::format("{} to {}, which is constant", access, *region->name));
  const bool isNarrow = region->address >= ldsAperture;
  const uint64_t distance = address - region->address;
  const int64_t offset = isNarrow ? static_cast<int32_t>(distance) : static_cast<int64_t>(distance);
  stopLane(wave, op, lane,
           fmt::format("out-of-bounds {} at offset {} of {}, which has {}", access, offset,
                       *region->name, plural(region->size, "byte")));
}

} // namespace passtrace::gpu
