#include "cli/ranking_table.h"

#include "analysis/queries/ranking_columns.h"
#include "cli/output.h"
#include "cli/table.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::cli {
namespace {

void addDetailRows(Table& table, std::span<const CostColumn> columns, const RankRow& row,
                   const RankingStyle& style) {
  const size_t shown = std::min(style.details, row.details.size());
  for (size_t i = 0; i < shown; ++i) {
    const RankDetail& detail = row.details[i];
    std::vector<std::string> cells;
    for (const CostColumn& column : columns)
      cells.push_back(column.title == "time" ? timeCell(detail.time, style.clock)
                      : column.title == "runs" || column.title == "copies"
                          ? formatCount(detail.runs)
                          : "");
    cells.push_back("  " + describeDetail(row, i, shown));
    table.addRow(std::move(cells));
  }
}

} // namespace

void printRanking(const Ranking& ranking, const RankingStyle& style) {
  const std::vector<CostColumn> columns =
      costColumns(ranking.total, style.by, style.order, style.clock);
  std::vector<Table::Column> titles;
  titles.reserve(columns.size() + 1);
  for (const CostColumn& column : columns)
    titles.push_back({column.title, Table::Right});
  titles.push_back({rankByNames()[static_cast<size_t>(style.by)], Table::Left, style.nameWidth});
  Table table(titles);
  const auto addRow = [&](const Cost& cost, const std::string& name) {
    std::vector<std::string> cells;
    cells.reserve(titles.size());
    for (const CostColumn& column : columns)
      cells.push_back(column.cell(cost));
    cells.push_back(name);
    table.addRow(std::move(cells));
  };
  for (const RankRow& row : ranking.rows) {
    addRow(row.cost, row.displayName);
    addDetailRows(table, columns, row, style);
  }
  const bool nests = holdsNestedTime(style.by);
  if (ranking.hiddenCount != 0)
    addRow(hiddenCost(ranking, style.by), describeHidden(ranking));
  if (style.withTotal && !nests)
    addRow(ranking.total, "total");
  table.print();
  if (style.withTotal && !nests && isNotable(ranking.total.waited, ranking.total.time))
    printLine(fmt::format("These times leave out {} off the CPU.",
                          formatDuration(*ranking.total.waited)));
}

} // namespace passtrace::cli
