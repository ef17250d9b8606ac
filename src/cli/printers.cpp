#include "cli/printers.h"

#include "cli/output.h"
#include "cli/table.h"
#include "support/markdown.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace passtrace::cli {

std::string diffText(const UnitDiff& diff, size_t context) {
  std::string text;
  const bool coloured = isColoured();
  forEachUnifiedLine({diff, context}, [&](DiffStyle style, std::string_view line) {
    if (!coloured || style == DiffStyle::Same)
      text += line;
    else
      text += paint(style == DiffStyle::Header    ? Colour::Bold
                    : style == DiffStyle::Range   ? Colour::Cyan
                    : style == DiffStyle::Removed ? Colour::Red
                                                  : Colour::Green,
                    line);
    text += '\n';
  });
  return text;
}

void printDiff(const UnitDiff& diff, size_t context) {
  if (isMarkdown())
    printMarkdownBlock(codeBlock("diff", diffText(diff, context)));
  else
    print(diffText(diff, context));
}

std::string clockOf(const Process& process) {
  const std::string_view clock = process.property(format::property::clock);
  return clock == "none" ? "" : printable(clock);
}

std::string timeCell(std::optional<uint64_t> time, std::string_view clock) {
  return time && !clock.empty() ? fmt::format("{} {}", formatCount(*time), clock)
                                : durationCell(time);
}

std::string lowerBoundCell(const std::string& cell, bool atLeast) {
  return atLeast && cell != "-" ? "at least " + cell : cell;
}

void printRanking(const Ranking& ranking, RankBy by, RankOrder order, bool withTotal,
                  std::string_view clock) {
  const Cost& total = ranking.total;
  // Headers and templates hold one another, so their rows add up to nothing meaningful.
  const bool addsUp = by <= RankBy::Phase;
  const auto amount = [&](const Cost& cost) -> std::optional<uint64_t> {
    if (order == RankOrder::Time)
      return cost.time;
    return cost.memory && order == RankOrder::Alloc ? std::optional(cost.memory->bytes)
                                                    : std::nullopt;
  };
  const auto cells = [&](const Cost& cost, const std::string& name) {
    const MemoryUse memory = cost.memory.value_or(MemoryUse{});
    const auto bytes = [&](int64_t value) { return cost.memory ? formatBytes(value) : "-"; };
    return std::array{lowerBoundCell(timeCell(cost.time, clock), cost.atLeast),
                      shareCell(amount(cost), amount(total)),
                      lowerBoundCell(bytes(memory.bytes), cost.atLeast),
                      bytes(memory.growth),
                      bytesCell(cost.codeSize),
                      formatCount(cost.runs),
                      cost.changed ? formatCount(*cost.changed) : "-",
                      name};
  };
  const std::array<std::pair<Table::Column, bool>, 8> columns{{
      {{"time", Table::Right}, true},
      {{"share", Table::Right}, addsUp && amount(total)},
      {{"allocated", Table::Right}, total.memory || order != RankOrder::Time},
      {{"growth", Table::Right}, total.memory.has_value()},
      {{"code", Table::Right}, total.codeSize.has_value()},
      {{"runs", Table::Right}, true},
      {{"changed", Table::Right}, total.changed.has_value()},
      {{rankByNames()[static_cast<size_t>(by)], Table::Left, withTotal ? 120U : 60U}, true},
  }};

  std::vector<Table::Column> shown;
  for (const auto& [column, wanted] : columns)
    if (wanted)
      shown.push_back(column);
  Table table(shown);
  const auto addRow = [&](const Cost& cost, const std::string& name) {
    const auto all = cells(cost, name);
    std::vector<std::string> row;
    for (size_t i = 0; i < columns.size(); ++i)
      if (columns[i].second)
        row.push_back(all[i]);
    table.addRow(row);
  };
  for (const RankRow& row : ranking.rows)
    addRow(row.cost, row.displayName);
  if (ranking.hiddenCount != 0)
    addRow(addsUp ? ranking.hidden : Cost{.runs = ranking.hidden.runs},
           fmt::format("({} more)", formatCount(ranking.hiddenCount)));
  if (withTotal && addsUp)
    addRow(total, "total");
  table.print();
}

void printCaveat(const Caveat& caveat) {
  const std::string times = caveat.count > 1 ? fmt::format(" ({} times)", caveat.count) : "";
  printLine(paint(Colour::Yellow, "Note: ") + printable(caveat.explanation) + times);
}

void warnOfDamage(const std::vector<Caveat>& caveats) {
  constexpr std::array<std::string_view, 7> losses{
      "cut_file",        "damaged_file",      "damaged_chunks", "missing_chunks",
      "chunk_too_large", "malformed_records", "write_failed"};
  const auto loss = std::ranges::find_first_of(caveats, losses, {}, &Caveat::name);
  static bool warned = false;
  if (loss != caveats.end() && !std::exchange(warned, true))
    printWarning(printable(loss->explanation) + "; `passtrace report` lists all that is missing");
}

} // namespace passtrace::cli
