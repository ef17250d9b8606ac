#pragma once

#include "gpu/decode/capture_files.h"
#include "gpu/markers/encoding.h"

namespace passtrace::gpu {

/// What to add to an engine's times, near `time`, to get those of the reference engine. Empty if
/// either has no samples. Durations stay as they are, even if the two clocks run at different
/// rates.
std::optional<int64_t> clockOffset(std::span<const ClockSample> engine, uint64_t time,
                                   std::span<const ClockSample> reference);

/// A record is stamped when it arrives, which may be well after its wave sent it. A packed header
/// holds some bits of the SIMD's own clock, which tell how much later it came than the promptest
/// one.
class PackedClock {
public:
  PackedClock(unsigned bits, unsigned shift) : bits_(bits), shift_(shift) {}

  /// All of a SIMD's headers must be observed before any is corrected.
  void observe(uint64_t arrival, const Marker& header);
  uint64_t corrected(uint64_t arrival, const Marker& header) const;

private:
  /// Beyond that of the first header.
  int64_t delay(uint64_t arrival, const Marker& header) const;

  unsigned bits_;
  unsigned shift_;
  std::optional<uint64_t> firstLag_;
  int64_t leastDelay_ = 0;
  /// AMD's tools may have corrected the times already, and then have cleared the bits.
  bool hasClockBits_ = false;
};

} // namespace passtrace::gpu
