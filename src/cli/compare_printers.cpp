#include "cli/compare_printers.h"

#include "analysis/compare/summary.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "cli/table.h"
#include "support/demangle.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::cli {
namespace {

/// XLA's MLIR has no file.
std::string inFile(const std::string& file) {
  return file.empty() ? "" : " in " + file;
}

constexpr size_t operationsShown = 8;

std::string amountText(std::string_view metric, std::optional<uint64_t> amount) {
  if (!amount)
    return "-";
  return measuredIn(metric) == "ns"      ? formatDuration(*amount)
         : measuredIn(metric) == "bytes" ? formatBytes(*amount)
                                         : formatCount(*amount);
}

std::string stepText(std::optional<StepId> step) {
  return step ? std::to_string(static_cast<uint64_t>(*step)) : "-";
}

std::string changeText(int64_t change) {
  return change == 0 ? "" : (change > 0 ? "+" : "-") + formatCount(std::abs(change));
}

std::string moreText(size_t count) {
  return fmt::format("({} more)", formatCount(count));
}

std::string onlyInText(std::string_view side) {
  return side.empty() ? "" : fmt::format(" (only in {})", letterOf(side == "a" ? 0 : 1));
}

std::string nameOf(const ComparedFunction& function) {
  const auto& [a, b] = function.unit;
  return (a == b ? demangle(a) : demangle(a) + " against " + demangle(b)) +
         onlyInText(function.onlyIn);
}

/// The measure that they are ranked by, and the others in which one of them changed.
std::vector<size_t> measuresToShow(std::span<const ComparedFunction> functions, Measure order) {
  std::vector<size_t> shown{static_cast<size_t>(order)};
  for (size_t i = 0; i < measureCount; ++i)
    if (i != shown[0] && std::ranges::any_of(functions, [&](const ComparedFunction& function) {
          return function.measures[i].change().value_or(0) != 0;
        }))
      shown.push_back(i);
  return shown;
}

void printFunctions(const Comparison& comparison, size_t rows) {
  const auto functions =
      std::span(comparison.functions).first(std::min(rows, comparison.functions.size()));
  const std::vector<size_t> shown = measuresToShow(functions, comparison.order);
  printHeading(headlineOfFunctions(comparison, comparison.functions.size()).title);
  std::vector<Table::Column> columns;
  columns.reserve(shown.size() + 1);
  for (const size_t i : shown)
    columns.push_back({std::string(measureNames[i].title), Table::Right});
  columns.push_back({"function", Table::Left, 80});
  Table table(columns);
  for (const ComparedFunction& function : functions) {
    std::vector<std::string> cells;
    for (const size_t i : shown) {
      const auto& [a, b] = function.measures[i].of;
      const std::string_view key = measureNames[i].key;
      cells.push_back(a == b ? amountText(key, a)
                             : amountText(key, a) + " to " + amountText(key, b));
    }
    cells.push_back(nameOf(function));
    table.addRow(cells);
  }
  if (functions.size() < comparison.functions.size()) {
    std::vector<std::string> cells(columns.size());
    cells.back() = moreText(comparison.functions.size() - functions.size());
    table.addRow(cells);
  }
  table.print();
  printLine();
}

/// The two ends, and between them the points that matter most.
std::vector<const CurvePoint*> pointsToShow(std::span<const CurvePoint> curve, size_t rows) {
  std::vector<const CurvePoint*> points;
  for (const CurvePoint& point : curve)
    points.push_back(&point);
  std::ranges::stable_sort(points, std::greater(), [&](const CurvePoint* point) {
    return std::tuple(point == &curve.front() || point == &curve.back() || point->parting != 0,
                      std::abs(point->growth[1] - point->growth[0]), std::abs(point->growth[0]));
  });
  points.resize(std::min(std::max<size_t>(rows, 5), points.size()));
  std::ranges::sort(points);
  return points;
}

void printCurve(std::span<const CurvePoint> curve, Measure order, size_t rows) {
  std::vector<Table::Column> columns{{"step A", Table::Right}, {"size", Table::Right},
                                     {"added", Table::Right},  {"step B", Table::Right},
                                     {"size", Table::Right},   {"added", Table::Right},
                                     {"parts", Table::Right},  {"level"},
                                     {"pass", Table::Left, 60}};
  if (order == Measure::Time)
    columns[2].title = columns[5].title = "time";
  Table table(columns);
  const std::vector<const CurvePoint*> points = pointsToShow(curve, rows);
  for (const CurvePoint* point : points) {
    std::vector<std::string> cells;
    for (const size_t side : {0, 1})
      cells.insert(cells.end(), {stepText(point->step[side]), formatCount(point->size[side]),
                                 order == Measure::Time ? durationCell(point->time[side])
                                                        : changeText(point->growth[side])});
    constexpr std::array<const char*, 4> places{"", "most", "2nd", "3rd"};
    cells.insert(cells.end(),
                 {places[point->parting], std::string(nameOf(point->level)), point->pass});
    table.addRow(cells);
  }
  if (points.size() < curve.size())
    table.addRow({"", "", "", "", "", "", "", "", moreText(curve.size() - points.size())});
  table.print();
}

void printCause(const Cause& cause, size_t diffLines) {
  for (const std::string& sentence : cause.reasoning)
    printLine(printable(sentence));
  std::string operations;
  for (const Cause::Operation& operation :
       std::span(cause.operations).first(std::min(operationsShown, cause.operations.size())))
    operations += fmt::format("{}{} {}", operations.empty() ? "" : ", ",
                              changeText(operation.change), operation.name);
  if (!operations.empty())
    printLine(fmt::format("Against A's result, B's has {}{}.", printable(operations),
                          cause.operations.size() > operationsShown ? ", and more" : ""));
  if (cause.diff)
    printDiff(*cause.diff, 1, diffLines);
}

void printFirstCauses(std::span<const Divergence> divergences, size_t rows) {
  const std::vector<FirstCause> ranked = firstCausesOf(divergences);
  Table table({{"units", Table::Right}, {"first differ at"}});
  for (const auto& [cause, count] : std::span(ranked).first(std::min(rows, ranked.size())))
    table.addRow({formatCount(count), cause});
  printLine();
  table.print();
}

void printDivergences(const Comparison& comparison, const ComparisonLayout& layout) {
  const std::vector<Divergence>& all = comparison.divergences;
  const std::string headline = headlineOfDivergences(comparison).title + ".";
  if (all.empty()) {
    if (comparison.unitsCompared != 0)
      printLine(headline + "\n");
    return;
  }
  printHeading(headline);
  Table table({{"step A", Table::Right},
               {"step B", Table::Right},
               {"level"},
               {"at the end"},
               {"first differs at", Table::Left, 60},
               {"unit", Table::Left, 80}});
  for (const Divergence& row : std::span(all).first(std::min(layout.rows, all.size())))
    table.addRow({stepText(row.stepA), stepText(row.stepB), std::string(nameOf(row.level)),
                  !row.sameAtEnd   ? "unknown"
                  : *row.sameAtEnd ? "same"
                                   : "differs",
                  row.firstDiffersAt(), demangle(row.unit)});
  if (all.size() > layout.rows)
    table.addRow({"", "", "", "", "", moreText(all.size() - layout.rows)});
  table.print();
  if (all.size() > layout.rows)
    printFirstCauses(all, layout.rows);
  const auto isShownAsCause = [&](const Divergence& row) {
    return std::ranges::any_of(comparison.functions, [&](const ComparedFunction& function) {
      return function.cause && function.cause->diff && function.unit[0] == row.unit &&
             function.cause->step == std::array{row.stepA, row.stepB};
    });
  };
  for (const Divergence& row : all)
    if (row.diff && (layout.diffLines == SIZE_MAX || !isShownAsCause(row))) {
      printLine();
      printHeading(
          fmt::format("{}{}, at {}", demangle(row.unit), inFile(row.file), row.firstDiffersAt()));
      if (row.kind == DivergenceKind::Reaction)
        printLine(printable(row.text()));
      printDiff(*row.diff, 3, layout.diffLines);
    }
  printLine();
}

void printCosts(std::span<const CostChange> costs, size_t rows) {
  while (!costs.empty()) {
    const CostChange& first = costs[0];
    const bool isTotal = first.by == "total";
    const size_t count = std::ranges::count_if(costs, [&](const CostChange& cost) {
      return cost.by == first.by && (isTotal || cost.metric == first.metric);
    });
    const size_t shown = isTotal ? count : std::min(count, rows);
    Table table(
        {{"A", Table::Right},
         {"B", Table::Right},
         {"change", Table::Right},
         {isTotal ? "total" : fmt::format("{}, by {}", titleOfMetric(first.metric), first.by),
          Table::Left, 80}});
    for (const CostChange& cost : costs.first(shown))
      table.addRow({amountText(cost.metric, cost.a), amountText(cost.metric, cost.b),
                    cost.percent() ? fmt::format("{:+.1f}%", *cost.percent()) : "-",
                    isTotal ? std::string(titleOfMetric(cost.metric))
                            : demangle(cost.name) + onlyInText(cost.onlyIn)});
    if (shown < count)
      table.addRow({"", "", "", moreText(count - shown)});
    table.print();
    costs = costs.subspan(count);
    if (!costs.empty())
      printLine();
  }
}

} // namespace

void printComparison(const Comparison& comparison, const ComparisonLayout& layout) {
  std::vector<CostChange> costs = comparison.costs;
  if (!comparison.functions.empty()) {
    printFunctions(comparison, layout.rows);
    // That table has them.
    std::erase_if(costs, [](const CostChange& cost) {
      return cost.by == "unit" && (cost.metric == "instructions" || cost.metric == "spills");
    });
  }
  for (const ComparedFunction& function : comparison.functions) {
    if (function.curve.empty())
      continue;
    printHeading(fmt::format("{}{}: its instructions through both pipelines", nameOf(function),
                             inFile(function.file)));
    printCurve(function.curve, comparison.order, layout.rows);
    if (function.cause)
      printCause(*function.cause, layout.diffLines);
    else
      printLine(function.note);
    printLine();
  }
  printDivergences(comparison, layout);
  printCosts(costs, layout.rows);
}

} // namespace passtrace::cli
