#pragma once

#include <cstdint>

namespace passtrace::gpu {

/// One word of a thread trace:
///
///    31          32 - clockBits                 2      1          0
///   | shader clock, if packed |       id         | enter | exit previous |
///
/// A point has neither flag, and a plain exit has id 0.
struct Marker {
  uint32_t id = 0;
  bool enters = false;
  bool exitsPrevious = false;
  uint32_t clock = 0;

  bool operator==(const Marker&) const = default;
};

/// `s_ttracedata_imm` keeps 8 bits.
constexpr uint32_t largestShortWord = 0xff;
constexpr uint32_t largestShortId = largestShortWord >> 2;
constexpr unsigned maxClockBits = 29;

constexpr uint32_t largestId(unsigned clockBits = 0) {
  return (uint32_t{1} << (30 - clockBits)) - 1;
}

constexpr uint32_t encodeMarker(const Marker& marker, unsigned clockBits = 0) {
  const uint32_t clock = clockBits ? marker.clock << (32 - clockBits) : 0;
  return clock | marker.id << 2 | uint32_t{marker.enters} << 1 | uint32_t{marker.exitsPrevious};
}

constexpr Marker decodeMarker(uint32_t word, unsigned clockBits = 0) {
  return {.id = word >> 2 & largestId(clockBits),
          .enters = (word & 2) != 0,
          .exitsPrevious = (word & 1) != 0,
          .clock = clockBits ? word >> (32 - clockBits) : 0};
}

} // namespace passtrace::gpu
