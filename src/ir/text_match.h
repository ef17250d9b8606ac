#pragma once

#include "ir/line_traits.h"

#include <span>

namespace passtrace::ir {

constexpr uint32_t noLine = UINT32_MAX;

struct LineMatch {
  /// The index of the old line that this one continues.
  uint32_t previous = noLine;
  bool changed = false;
};

/// A new line that was seen to be an old one, or with `noLine` to be none.
struct KnownMatch {
  uint32_t line = 0;
  uint32_t previous = noLine;
};

/// For each new line, the old one that it most likely is. Renumbering changes nothing.
std::vector<LineMatch> matchByText(std::span<const LineTraits* const> before,
                                   std::span<const LineTraits* const> after,
                                   std::span<const KnownMatch> known = {});

} // namespace passtrace::ir
