#pragma once

// A ranking as a table, for a terminal and for the viewer.

#include "analysis/queries/ranking.h"

namespace passtrace {

struct CostColumn {
  std::string title;
  /// It holds what the rows are ranked by.
  bool ranks = false;
  std::function<std::optional<int64_t>(const Cost&)> amount;
  std::function<std::string(const Cost&)> cell;
};

/// Those that some row has a value for.
std::vector<CostColumn> costColumns(const Cost& total, RankBy by, RankOrder order,
                                    std::string_view clock);

/// One of the first `shown` places or instances of a row. The last says how many more there are.
std::string describeDetail(const RankRow& row, size_t index, size_t shown);

/// The row that stands for all that were left out.
Cost hiddenCost(const Ranking& ranking, RankBy by);
std::string describeHidden(const Ranking& ranking);

} // namespace passtrace
