#pragma once

#include "analysis/compare/rows.h"

namespace passtrace::cli {

struct ComparisonLayout {
  size_t rows = SIZE_MAX;
  /// Of each diff.
  size_t diffLines = SIZE_MAX;
};

void printComparison(const Comparison& comparison, const ComparisonLayout& layout);

} // namespace passtrace::cli
