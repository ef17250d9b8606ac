#include "cli/ranking_table.h"

#include "cli/output.h"
#include "cli/printers.h"
#include "cli/table.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::cli {
namespace {

struct CostColumn {
  std::string title;
  bool isShown = false;
  std::function<std::string(const Cost&)> cell;
};

std::string countCell(std::optional<uint64_t> count) {
  return count ? formatCount(*count) : "-";
}

std::vector<CostColumn> costColumns(const Cost& total, const RankingStyle& style) {
  const RankOrder order = style.order;
  const auto time = [&](RankOrder which) {
    return [which, clock = style.clock](const Cost& cost) {
      return lowerBoundCell(timeCell(amountOf(cost, which), clock),
                            cost.atLeast || cost.partialTime);
    };
  };
  const auto share = [&total, order](const Cost& cost) {
    return shareCell(amountOf(cost, order), amountOf(total, order));
  };
  const auto allocated = [](const Cost& cost) {
    return lowerBoundCell(bytesCell(amountOf(cost, RankOrder::Alloc)),
                          cost.atLeast || cost.partialMemory);
  };
  // Headers and templates hold one another, so their rows add up to nothing meaningful.
  const bool nests = holdsNestedTime(style.by);
  const bool byMemory = order == RankOrder::Alloc || order == RankOrder::Growth;
  const bool bySize = order == RankOrder::Added;
  std::vector<CostColumn> columns{
      {"time", true, time(RankOrder::Time)},
      {"self", nests, time(RankOrder::Self)},
      {"waited", order == RankOrder::Waited, time(RankOrder::Waited)},
      {"share", !nests && order != RankOrder::Growth && amountOf(total, order), share},
      {"frontend", total.frontend.has_value(), time(RankOrder::Frontend)},
      {"backend", total.frontend.has_value(), time(RankOrder::BackEnd)},
      {"allocated", total.memory || byMemory, allocated},
      {"growth", total.memory.has_value(),
       [](const Cost& cost) { return bytesCell(amountOf(cost, RankOrder::Growth)); }},
      {"code", total.codeSize.has_value(),
       [](const Cost& cost) { return bytesCell(cost.codeSize); }},
      {"added", bySize, [](const Cost& cost) { return countCell(cost.added); }},
      {"removed", bySize, [](const Cost& cost) { return countCell(cost.removed); }},
      {"copies", style.by == RankBy::Generic,
       [](const Cost& cost) { return countCell(cost.copies); }},
      {"runs", style.by != RankBy::Generic,
       [](const Cost& cost) { return formatCount(cost.runs); }},
      {"changed", total.changed && style.by != RankBy::Generic,
       [](const Cost& cost) { return countCell(cost.changed); }},
  };
  std::erase_if(columns, [](const CostColumn& column) { return !column.isShown; });
  return columns;
}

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
    const size_t rest = i + 1 == shown ? row.details.size() - shown : 0;
    cells.push_back((style.by == RankBy::Generic ? "  " : "  from ") + detail.name +
                    (rest != 0 ? fmt::format(" ({} more)", formatCount(rest)) : ""));
    table.addRow(std::move(cells));
  }
}

} // namespace

void printRanking(const Ranking& ranking, const RankingStyle& style) {
  const std::vector<CostColumn> columns = costColumns(ranking.total, style);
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
    addRow(nests ? Cost{.runs = ranking.hidden.runs, .self = ranking.hidden.self} : ranking.hidden,
           fmt::format("({} more)", formatCount(ranking.hiddenCount)));
  if (style.withTotal && !nests)
    addRow(ranking.total, "total");
  table.print();
  if (style.withTotal && !nests && isNotable(ranking.total.waited, ranking.total.time))
    printLine(fmt::format("These times leave out {} off the CPU.",
                          formatDuration(*ranking.total.waited)));
}

bool isNotable(std::optional<uint64_t> part, std::optional<uint64_t> whole) {
  return part.value_or(0) != 0 && whole && *part >= *whole / 20;
}

} // namespace passtrace::cli
