#include "gpu/decode/clocks.h"

#include <cmath>

namespace passtrace::gpu {
namespace {

using SampleField = uint64_t ClockSample::*;

/// Follows the line through the two samples around `value`, or the nearest two.
long double convert(std::span<const ClockSample> samples, long double value, SampleField from,
                    SampleField to) {
  size_t next = std::min<size_t>(1, samples.size() - 1);
  while (next + 1 < samples.size() && samples[next].*from < value)
    ++next;
  const ClockSample& before = samples[next == 0 ? 0 : next - 1];
  const long double run = static_cast<long double>(samples[next].*from) - before.*from;
  const long double rise = static_cast<long double>(samples[next].*to) - before.*to;
  return before.*to + (run == 0 ? 0 : (value - before.*from) * rise / run);
}

} // namespace

std::optional<int64_t> clockOffset(std::span<const ClockSample> engine, uint64_t time,
                                   std::span<const ClockSample> reference) {
  if (engine.empty() || reference.empty())
    return std::nullopt;
  // One sample gives no rate, so it is compared where it was taken.
  if (engine.size() == 1 || reference.size() == 1)
    time = engine[0].shaderClock;
  if (reference.size() == 1 && reference[0].realTime != engine[0].realTime)
    return std::nullopt;
  const long double realTime =
      convert(engine, time, &ClockSample::shaderClock, &ClockSample::realTime);
  return std::llround(
      convert(reference, realTime, &ClockSample::realTime, &ClockSample::shaderClock) - time);
}

int64_t PackedClock::delay(uint64_t arrival, const Marker& header) const {
  const unsigned unusedBits = 64 - bits_ - shift_;
  const uint64_t lag = arrival - (uint64_t{header.clock} << shift_);
  return static_cast<int64_t>((lag - *firstLag_) << unusedBits) >> unusedBits;
}

void PackedClock::observe(uint64_t arrival, const Marker& header) {
  if (!firstLag_)
    firstLag_ = arrival - (uint64_t{header.clock} << shift_);
  leastDelay_ = std::min(leastDelay_, delay(arrival, header));
  hasClockBits_ |= header.clock != 0;
}

uint64_t PackedClock::corrected(uint64_t arrival, const Marker& header) const {
  if (!hasClockBits_)
    return arrival;
  // The header lacks the clock's low bits, so that much of a delay may be none.
  const int64_t unseen = (int64_t{1} << shift_) - 1;
  const uint64_t late = std::max<int64_t>(0, delay(arrival, header) - leastDelay_ - unseen);
  return arrival - std::min(arrival, late);
}

} // namespace passtrace::gpu
