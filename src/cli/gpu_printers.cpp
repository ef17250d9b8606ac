#include "cli/gpu_printers.h"

#include "cli/output.h"
#include "cli/printers.h"
#include "cli/table.h"
#include "gpu/report/sections.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::cli {
namespace {

constexpr size_t mostExplained = 3;

Table::Column tableColumnOf(const gpu::ReportColumn& column) {
  using enum gpu::ColumnKind;
  const size_t width = column.kind == Name || column.kind == Place    ? 40
                       : column.kind == Code || column.kind == Source ? 60
                                                                      : 0;
  return {std::string(column.title), column.kind == Figure ? Table::Right : Table::Left, width};
}

void printGpuSection(const gpu::ReportSection& section, size_t limit) {
  printLine();
  printLine(paint(Colour::Bold, printable(section.title)));
  std::vector<Table::Column> columns;
  std::ranges::transform(section.columns, std::back_inserter(columns), tableColumnOf);
  Table table(std::move(columns));
  const auto rows = std::span(section.rows).first(std::min(limit, section.rows.size()));
  for (const gpu::ReportRow& row : rows) {
    std::vector<std::string> cells;
    std::ranges::transform(row.cells, std::back_inserter(cells), &gpu::ReportCell::text);
    table.addRow(std::move(cells));
  }
  table.print();
  if (const size_t hidden = section.rows.size() - rows.size(); hidden != 0)
    printLine(paint(Colour::Dim, fmt::format("and {} more (see --limit)", formatCount(hidden))));
  for (const gpu::ReportRow& row : rows.first(std::min(mostExplained, rows.size())))
    if (row.site != nullptr)
      for (std::string_view indent; const std::string& line : explainWorstAccess(*row.site))
        printLine(fmt::format("{}{}", std::exchange(indent, "  "), printable(line)));
  if (!section.footnote.empty())
    printLine(section.footnote);
}

} // namespace

void printDispatch(const gpu::Dispatch& dispatch, size_t limit) {
  printLine(paint(Colour::Bold, printable(titleOf(dispatch))));
  for (const std::string& line : summaryOf(dispatch))
    printLine(printable(line));
  const std::vector<gpu::ReportSection> sections = sectionsOf(dispatch);
  if (const auto reason = whyNoRows(dispatch, sections))
    printLine(*reason);
  for (const gpu::ReportSection& section : sections)
    if (!section.rows.empty())
      printGpuSection(section, section.name == gpu::racesSection ? SIZE_MAX : limit);
  if (!dispatch.caveats.empty())
    printLine();
  std::ranges::for_each(dispatch.caveats, printCaveat);
}

std::string describeCaveat(const Caveat& caveat) {
  return printable(caveat.explanation) +
         (caveat.count > 1 ? fmt::format(" ({} times)", caveat.count) : "");
}

} // namespace passtrace::cli
