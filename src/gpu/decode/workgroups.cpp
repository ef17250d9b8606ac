#include "gpu/decode/workgroups.h"

#include <algorithm>

namespace passtrace::gpu {
namespace {

/// When a barrier can have opened.
struct Window {
  uint64_t earliest = 0;
  uint64_t latest = UINT64_MAX;
};

/// Narrows the windows to fit a wave too. False if that leaves one empty.
bool narrow(std::vector<Window>& windows, const WaveAtBarriers& wave) {
  if (windows.size() != wave.arrivals.size())
    return false;
  bool fits = true;
  for (size_t i = 0; i < windows.size(); ++i) {
    windows[i].earliest = std::max(windows[i].earliest, wave.arrivals[i].time);
    windows[i].latest = std::min({windows[i].latest, wave.arrivals[i].passedBy, wave.end});
    fits &= windows[i].earliest <= windows[i].latest;
  }
  return fits;
}

} // namespace

std::vector<size_t> inferWorkgroups(std::span<const WaveAtBarriers> waves, size_t mostWaves) {
  std::vector<size_t> sizes;
  std::vector<Window> windows;
  for (const WaveAtBarriers& wave : waves) {
    if (!sizes.empty() && sizes.back() < mostWaves && narrow(windows, wave)) {
      ++sizes.back();
      continue;
    }
    sizes.push_back(1);
    windows.assign(wave.arrivals.size(), {});
    narrow(windows, wave);
  }
  return sizes;
}

} // namespace passtrace::gpu
