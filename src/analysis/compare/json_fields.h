#pragma once

// Values of the rows, as their JSON has them.

#include "analysis/queries/step_diff.h"

namespace passtrace {

inline std::optional<uint64_t> numberOf(std::optional<StepId> step) {
  return step ? std::optional(static_cast<uint64_t>(*step)) : std::nullopt;
}

inline std::optional<std::string_view> unlessEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

inline std::optional<std::string> unifiedText(const std::optional<UnitDiff>& diff) {
  std::string text;
  if (diff)
    forEachUnifiedLine({*diff},
                       [&](DiffStyle /*style*/, std::string_view line) { (text += line) += '\n'; });
  return text.empty() ? std::nullopt : std::optional(text);
}

} // namespace passtrace
