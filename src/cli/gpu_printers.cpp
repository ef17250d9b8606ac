#include "cli/gpu_printers.h"

#include "cli/output.h"
#include "cli/printers.h"
#include "cli/table.h"
#include "support/demangle.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::cli {
namespace {

using gpu::Dispatch;
using gpu::HotSpot;
using gpu::Site;
using gpu::SiteKind;
using Cells = std::vector<std::string>;
using Sites = std::vector<const Site*>;

constexpr size_t mostExplained = 3;

std::string lineOf(const gpu::SourceLine& place) {
  const std::string name = std::filesystem::path(place.file).filename();
  return place.line == 0 ? name : fmt::format("{}:{}", name, place.line);
}

std::string ratioCell(uint64_t part, uint64_t whole) {
  return whole == 0 ? "-"
                    : fmt::format("{:.1f}", static_cast<double>(part) / static_cast<double>(whole));
}

std::string accessCell(const Site& site) {
  if (!site.instructions.empty())
    return describeInstructions(site.instructions) + (site.isAssumed ? "*" : "");
  return fmt::format("{}{} {}-bit{}", isBuffer(site.access->space) ? "buffer " : "",
                     operationName(site.access->operation), uint64_t{8} * *site.analysedBytes,
                     site.isAssumed ? "*" : "");
}

void printHiddenRows(size_t rows, size_t limit) {
  if (rows > limit)
    printLine(
        paint(Colour::Dim, fmt::format("and {} more (see --limit)", formatCount(rows - limit))));
}

/// A table of the first rows, which ends with the place and text of each one's source line.
template <typename Row, typename MakeCells>
void printSection(std::string_view title, std::vector<Table::Column> columns,
                  const std::vector<Row>& rows, size_t limit, MakeCells makeCells) {
  if (rows.empty())
    return;
  printLine();
  printLine(paint(Colour::Bold, title));
  columns.insert(columns.end(), {{"where", Table::Left, 40}, {"source", Table::Left, 60}});
  Table table(std::move(columns));
  for (const Row& row : std::span(rows).first(std::min(limit, rows.size()))) {
    if constexpr (std::is_pointer_v<Row>) {
      Cells cells = makeCells(*row);
      cells.insert(cells.end(), {placeOf(*row), row->source});
      table.addRow(std::move(cells));
    } else {
      Cells cells = makeCells(row);
      cells.insert(cells.end(), {row.location ? lineOf(*row.location) : "-", row.source});
      table.addRow(std::move(cells));
    }
  }
  table.print();
  printHiddenRows(rows.size(), limit);
}

template <typename Wanted> Sites sitesWhere(const Dispatch& dispatch, Wanted wanted) {
  Sites sites;
  for (const Site& site : dispatch.sites)
    if (wanted(site))
      sites.push_back(&site);
  return sites;
}

void printHeading(const Dispatch& dispatch) {
  std::string kernels;
  for (const std::string& kernel : dispatch.kernels)
    kernels += (kernels.empty() ? "" : ", ") + demangleName(kernel);
  std::string title = kernels.empty() ? dispatch.name : kernels;
  if (!dispatch.target.empty())
    title += " on " + dispatch.target;
  if (!kernels.empty() && kernels != dispatch.name)
    title += fmt::format(" ({})", dispatch.name);
  printLine(paint(Colour::Bold, printable(title)));
  printLine(fmt::format("{} on {} over {} {}; at most {} ran at once, and {:.1f} on average.",
                        plural(dispatch.waves, "wave"),
                        plural(dispatch.computeUnits.size(), "compute unit"),
                        formatCount(dispatch.duration), printable(dispatch.clock),
                        formatCount(dispatch.peakWaves), dispatch.meanWaves()));
  if (dispatch.tracedWaves != 0 && dispatch.tracedWaves != dispatch.waves)
    printLine(fmt::format("{} of them sent markers.", formatCount(dispatch.tracedWaves)));
  if (dispatch.clock == gpu::instructionClock)
    printLine("This ran on the CPU. Times count IR instructions, markers included: they are not "
              "hardware cycles.");
}

void explainConflict(const Site& site) {
  const gpu::Conflict& conflict = *site.worstConflict;
  printLine(fmt::format("{}: the worst access costs {}{}.", printable(placeOf(site)),
                        plural(conflict.cycles, "cycle"),
                        conflict.stride
                            ? fmt::format(", with a stride of {} bytes", *conflict.stride)
                            : ", with no regular stride"));
  if (!conflict.padding) {
    printLine("  No row padding helps.");
    return;
  }
  const auto& [rowBytes, extraBytes, cycles] = *conflict.padding;
  const uint64_t element = site.access->bytes != 0 ? site.access->bytes : *site.analysedBytes;
  const std::string elements = rowBytes % element == 0 && extraBytes % element == 0
                                   ? fmt::format(" ({} to {} elements)", rowBytes / element,
                                                 (rowBytes + extraBytes) / element)
                                   : "";
  printLine(fmt::format("  Padding rows from {} to {} bytes{} would {}.", rowBytes,
                        rowBytes + extraBytes, elements,
                        cycles == 0 ? "remove it" : "leave " + plural(cycles, "cycle")));
}

void printAccesses(const Dispatch& dispatch, size_t limit) {
  const Sites lds =
      sitesWhere(dispatch, [](const Site& site) { return site.conflictCycles.has_value(); });
  printSection(
      "LDS bank conflicts",
      {{"cycles", Table::Right}, {"each", Table::Right}, {"count", Table::Right}, {"instruction"}},
      lds, limit, [](const Site& site) {
        return Cells{formatCount(*site.conflictCycles), ratioCell(*site.conflictCycles, site.count),
                     formatCount(site.count), accessCell(site)};
      });
  for (size_t i = 0; i < std::min({lds.size(), limit, mostExplained}) && lds[i]->worstConflict; ++i)
    explainConflict(*lds[i]);

  printSection("Cache lines",
               {{"touched", Table::Right},
                {"ideal", Table::Right},
                {"ratio", Table::Right},
                {"count", Table::Right},
                {"instruction"}},
               sitesWhere(dispatch, [](const Site& site) { return site.lines.has_value(); }), limit,
               [](const Site& site) {
                 return Cells{formatCount(site.lines->touched), formatCount(site.lines->ideal),
                              ratioCell(site.lines->touched, site.lines->ideal),
                              formatCount(site.count), accessCell(site)};
               });
  if (std::ranges::any_of(dispatch.sites, &Site::isAssumed))
    printLine("* Assumed: the instruction or its lanes are not known for sure, or it has no "
              "published rule.");
}

void printTimes(const Dispatch& dispatch, size_t limit) {
  const auto isScope = [](const Site& site) {
    return site.time || site.kind == SiteKind::Scope || site.kind == SiteKind::Function;
  };
  printSection(fmt::format("Scopes, in {}", printable(dispatch.clock)),
               {{"total", Table::Right},
                {"self", Table::Right},
                {"mean", Table::Right},
                {"longest", Table::Right},
                {"count", Table::Right},
                {"scope", Table::Left, 40}},
               sitesWhere(dispatch, isScope), limit, [](const Site& site) {
                 Cells cells(4, "-");
                 if (const auto& time = site.time)
                   cells = {formatCount(time->total), formatCount(time->self),
                            ratioCell(time->total, time->runs), formatCount(time->longest)};
                 cells.insert(cells.end(), {formatCount(site.count), demangleName(site.name)});
                 return cells;
               });
  printSection(
      fmt::format("Barriers, with the skew from a workgroup's first wave to its last, in {}",
                  printable(dispatch.clock)),
      {{"mean skew", Table::Right}, {"worst", Table::Right}, {"count", Table::Right}, {"marker"}},
      sitesWhere(dispatch, [](const Site& site) { return site.kind == SiteKind::Barrier; }), limit,
      [](const Site& site) {
        return Cells{site.skew ? ratioCell(site.skew->total, site.skew->meetings) : "-",
                     site.skew ? formatCount(site.skew->worst) : "-", formatCount(site.count),
                     site.name};
      });
}

void printCounts(const Dispatch& dispatch, size_t limit) {
  printSection(
      "Memory groups", {{"count", Table::Right}, {"operations", Table::Right}, {"marker"}},
      sitesWhere(dispatch, [](const Site& site) { return site.kind == SiteKind::MemoryGroup; }),
      limit, [](const Site& site) {
        return Cells{formatCount(site.count), site.operations ? formatCount(*site.operations) : "-",
                     site.name};
      });
  std::map<const Site*, std::pair<uint32_t, uint32_t>> ranges;
  for (const gpu::Payload& payload : dispatch.payloads)
    for (const uint32_t word : payload.words) {
      auto& range = ranges.try_emplace(&dispatch.sites[payload.site], word, word).first->second;
      range = {std::min(range.first, word), std::max(range.second, word)};
    }
  const auto isOther = [](const Site& site) {
    return site.kind == SiteKind::Point || (site.kind == SiteKind::Unknown && !site.time) ||
           (site.kind == SiteKind::Access && !site.analysedBytes);
  };
  printSection("Other markers", {{"count", Table::Right}, {"marker", Table::Left, 40}, {"values"}},
               sitesWhere(dispatch, isOther), limit, [&](const Site& site) {
                 const auto range = ranges.find(&site);
                 return Cells{formatCount(site.count), site.name,
                              range == ranges.end() ? "-"
                                                    : fmt::format("{} to {}", range->second.first,
                                                                  range->second.second)};
               });
}

void printHotSpots(const Dispatch& dispatch, size_t limit) {
  uint64_t total = 0;
  for (const HotSpot& spot : dispatch.hotInstructions)
    total += spot.latency;
  std::vector<Table::Column> columns = {{"latency", Table::Right},
                                        {"share", Table::Right},
                                        {"stall", Table::Right},
                                        {"hits", Table::Right}};
  const auto makeCells = [total](const HotSpot& spot) {
    Cells cells{formatCount(spot.latency), shareCell(spot.latency, total), formatCount(spot.stall),
                formatCount(spot.hits)};
    if (spot.address)
      cells.insert(cells.end(), {fmt::format("{:#x}", *spot.address), spot.instruction});
    return cells;
  };
  printSection("Hottest source lines, in cycles", columns, dispatch.hotLines, limit, makeCells);
  columns.insert(columns.end(), {{"address", Table::Right}, {"instruction", Table::Left, 60}});
  printSection("Hottest instructions, in cycles", columns, dispatch.hotInstructions, limit,
               makeCells);
  if (!dispatch.hotInstructions.empty() && dispatch.hotLines.empty())
    printLine("The capture has no source lines; build the kernel with -g to get them.");
}

void printOccupancy(const Dispatch& dispatch, size_t limit) {
  if (dispatch.clock == gpu::instructionClock || dispatch.computeUnits.empty())
    return;
  std::vector<gpu::ComputeUnitRecord> units = dispatch.computeUnits;
  std::ranges::stable_sort(units, std::greater(), &gpu::ComputeUnitRecord::waveTime);
  printLine();
  printLine(paint(Colour::Bold, "Occupancy"));
  Table table({{"engine", Table::Right},
               {"unit", Table::Right},
               {"waves", Table::Right},
               {"peak", Table::Right},
               {"mean", Table::Right}});
  for (const auto& unit : std::span(units).first(std::min(limit, units.size())))
    table.addRow({std::to_string(unit.engine), std::to_string(unit.unit), formatCount(unit.waves),
                  formatCount(unit.peakWaves), ratioCell(unit.waveTime, dispatch.duration)});
  table.print();
  printHiddenRows(units.size(), limit);
}

} // namespace

void printDispatch(const Dispatch& dispatch, size_t limit) {
  printHeading(dispatch);
  printRaces(dispatch);
  printAccesses(dispatch, limit);
  printTimes(dispatch, limit);
  printCounts(dispatch, limit);
  printHotSpots(dispatch, limit);
  printOccupancy(dispatch, limit);
  if (!dispatch.caveats.empty())
    printLine();
  std::ranges::for_each(dispatch.caveats, printCaveat);
}

std::string placeOf(const Site& site) {
  if (site.location.empty())
    return fmt::format("id {}", site.id);
  const bool hasColumn = site.column != 0 && site.location[0].line != 0;
  return lineOf(site.location[0]) + (hasColumn ? fmt::format(":{}", site.column) : "");
}

std::string describeCaveat(const Caveat& caveat) {
  return printable(caveat.explanation) +
         (caveat.count > 1 ? fmt::format(" ({} times)", caveat.count) : "");
}

} // namespace passtrace::cli
