#pragma once

// What a comparison found, in words.

#include "analysis/compare/rows.h"

namespace passtrace {

struct Headline {
  std::string title;
  /// Where there are no rows, why.
  std::string text;
};

Headline headlineOfFunctions(const Comparison& comparison, size_t ranked);
Headline headlineOfDivergences(const Comparison& comparison);
Headline headlineOfCosts(const Comparison& comparison);

struct FirstCause {
  /// See `Divergence::firstDiffersAt`.
  std::string text;
  uint64_t units = 0;
};

/// The most common first.
std::vector<FirstCause> firstCausesOf(std::span<const Divergence> divergences);

void writeJson(Json& json, const Headline& headline);
void writeJson(Json& json, const FirstCause& cause);

} // namespace passtrace
