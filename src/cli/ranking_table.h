#pragma once

#include "analysis/queries/ranking.h"

namespace passtrace::cli {

struct RankingStyle {
  RankBy by{};
  RankOrder order{};
  std::string_view clock;
  size_t nameWidth = 0;
  /// How many places or instances to list under a row.
  size_t details = 0;
  bool withTotal = false;
};

/// Columns that no row has a value for are left out.
void printRanking(const Ranking& ranking, const RankingStyle& style);

} // namespace passtrace::cli
