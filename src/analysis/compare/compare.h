#pragma once

#include "analysis/compare/rows.h"
#include "model/recording.h"
#include "support/name_filter.h"

namespace passtrace {

struct PairedPipelines;

/// Finds a cause by running compilers, which analysis cannot do.
using FindCause = std::function<Cause(const PairedPipelines&, size_t row)>;

struct CompareOptions {
  bool compareIr = true;
  /// Whose IR and costs are compared. Each pattern must match a unit.
  NameFilter units;
  /// In place of those, a function of A and another of B.
  std::optional<Both<std::string>> functions;
  /// By default, the first of code, instructions and IR size that both sides measured.
  std::optional<Measure> order;
  /// How many of the first functions come with a curve and a cause.
  size_t explained = 0;
  /// Leaves out of those any whose change is under a tenth of the first's.
  bool explainsOnlyLarge = false;
  /// It may be empty.
  FindCause findCause;
  /// How many of the first divergences come with a diff.
  size_t diffs = SIZE_MAX;
  /// Fills in `Comparison::unchanged`, so that the functions can be ranked again by any measure.
  bool keepsUnchanged = false;
};

/// Divergences come in the order of the functions. The rest follow file by file, in the order in
/// which they happened, with declarations last.
Comparison compareRecordings(const Recording& a, const Recording& b, const CompareOptions& options);

} // namespace passtrace
