#pragma once

#include "compare/rows.h"
#include "queries/ranking.h"

namespace passtrace {

/// What one recording cost, summed as its processes are loaded.
class Costs {
public:
  /// By the `by`, `name` and `metric` of a `CostChange`.
  using Key = std::tuple<std::string, std::string, std::string>;

  void add(const Recording& recording, const Process& process);
  /// Only what was measured.
  std::map<Key, uint64_t> amounts() const;

private:
  Ranker passes_{RankBy::Pass};
  Ranker units_{RankBy::Unit};
  std::map<Key, uint64_t> counted_;
};

std::vector<CostChange> compareCosts(const Costs& a, const Costs& b);

} // namespace passtrace
