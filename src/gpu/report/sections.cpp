#include "gpu/report/sections.h"

#include "support/demangle.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::gpu {
namespace {

using enum ColumnKind;
using Cells = std::vector<ReportCell>;

ReportCell countCell(std::optional<uint64_t> count) {
  return count ? ReportCell{formatCount(*count), static_cast<double>(*count)} : ReportCell{"-"};
}

ReportCell ratioCell(uint64_t part, uint64_t whole) {
  return {formatRatio(part, whole),
          whole == 0 ? std::nullopt
                     : std::optional(static_cast<double>(part) / static_cast<double>(whole))};
}

ReportCell instructionCell(const Site& site) {
  const std::string text =
      !site.instructions.empty()
          ? describeInstructions(site.instructions)
          : fmt::format("{}{} {}-bit", isBuffer(site.access->space) ? "buffer " : "",
                        operationName(site.access->operation), uint64_t{8} * *site.analysedBytes);
  return {text + (site.isAssumed ? "*" : "")};
}

std::optional<SourceLine> firstOf(const std::vector<SourceLine>& location) {
  return location.empty() ? std::nullopt : std::optional(location[0]);
}

void addCallers(const std::vector<SourceLine>& location, std::vector<std::string>& details) {
  std::string callers;
  for (size_t i = 1; i < location.size(); ++i)
    callers += (i == 1 ? "Inlined at " : ", and that at ") + placeOf(location[i]);
  if (!callers.empty())
    details.push_back(callers + ".");
}

std::vector<std::string> detailsOf(const Site& site) {
  std::vector<std::string> details = {
      fmt::format("Marker {}{}, which waves passed {}.", site.id,
                  site.function.empty() ? "" : " in " + demangleName(site.function),
                  plural(site.count, "time"))};
  addCallers(site.location, details);
  if (site.activeLanes && site.count != 0)
    details.push_back(fmt::format("{} lanes were active on average.",
                                  formatRatio(*site.activeLanes, site.count)));
  if (site.access && site.kind == SiteKind::Access && site.operations > 1U)
    details.push_back(fmt::format("The back end merged {} accesses into it.", *site.operations));
  if (site.isAssumed)
    details.push_back("* " + site.assumption);
  return details;
}

void addSourceColumns(ReportSection& section) {
  section.columns.insert(section.columns.end(), {{"where", Place}, {"source", Source}});
}

/// `cellsOf` gives no cells for a site that does not belong.
template <typename CellsOf>
ReportSection ofSites(const Dispatch& dispatch, ReportSection section, CellsOf cellsOf) {
  addSourceColumns(section);
  for (const Site& site : dispatch.sites) {
    Cells cells = cellsOf(site);
    if (cells.empty())
      continue;
    cells.insert(cells.end(), {{placeOf(site)}, {site.source}});
    section.rows.push_back({std::move(cells), firstOf(site.location), titleOf(site),
                            detailsOf(site), noteOf(site, dispatch.clock), &site});
    if (site.isAssumed)
      section.footnote = "* Assumed: the instruction or its lanes are not known for sure, or it "
                         "has no published rule.";
  }
  return section;
}

ReportSection races(const Dispatch& dispatch) {
  ReportSection section{
      .name = racesSection,
      .shortTitle = "Races",
      .title = "LDS races and reads of unwritten LDS",
      .columns = {{"kind", Word},
                  {"offset", Figure},
                  {"memory", Name},
                  {"wave", Figure},
                  {"access", Word}},
      .whyEmpty = dispatch.clock == instructionClock
                      ? "The run reported none. It looks for them unless --no-race-check is given."
                      : "Only `gpu run` looks for races, and this is a hardware trace."};
  addSourceColumns(section);
  for (const LdsRace& race : dispatch.races) {
    for (const RacingAccess& access : race.accesses) {
      const std::string operation(operationName(access.operation));
      ReportRow row{
          .cells = Cells(3),
          .location = firstOf(access.location),
          .title = std::string(titleOf(race)),
          .details = {explainRace(race)},
          .note = {race.kind == RaceKind::Unwritten ? "reads unwritten LDS" : "racing " + operation,
                   Severity::Bad}};
      if (&access == &race.accesses.front())
        row.cells = {
            {std::string(nameOf(race.kind))}, {std::to_string(race.offset)}, {race.variable}};
      row.cells.insert(row.cells.end(),
                       {{std::to_string(access.wave)},
                        {operation},
                        {row.location ? placeOf(*row.location, access.column) : "-"},
                        {access.source}});
      addCallers(access.location, row.details);
      section.rows.push_back(std::move(row));
    }
  }
  return section;
}

ReportSection conflicts(const Dispatch& dispatch) {
  return ofSites(
      dispatch,
      {.name = "conflicts",
       .shortTitle = "Bank conflicts",
       .title = "LDS bank conflicts",
       .columns = {{"cycles", Figure}, {"each", Figure}, {"count", Figure}, {"instruction", Code}},
       .whyEmpty = "No wave sent an address in LDS. That takes a kernel that uses LDS, and markers "
                   "from --addresses lds."},
      [](const Site& site) {
        return !site.conflictCycles ? Cells()
                                    : Cells{countCell(site.conflictCycles),
                                            ratioCell(*site.conflictCycles, site.count),
                                            countCell(site.count), instructionCell(site)};
      });
}

ReportSection cacheLineUse(const Dispatch& dispatch) {
  return ofSites(dispatch,
                 {.name = "lines",
                  .shortTitle = "Cache lines",
                  .title = "Cache lines",
                  .columns = {{"touched", Figure},
                              {"ideal", Figure},
                              {"ratio", Figure},
                              {"count", Figure},
                              {"instruction", Code}},
                  .whyEmpty = "No wave sent an address in global memory. That takes a kernel that "
                              "uses it, and markers from --addresses memory."},
                 [](const Site& site) {
                   return !site.lines
                              ? Cells()
                              : Cells{countCell(site.lines->touched), countCell(site.lines->ideal),
                                      ratioCell(site.lines->touched, site.lines->ideal),
                                      countCell(site.count), instructionCell(site)};
                 });
}

ReportSection scopes(const Dispatch& dispatch) {
  return ofSites(
      dispatch,
      {.name = "scopes",
       .shortTitle = "Scopes",
       .title = "Scopes, in " + dispatch.clock,
       .columns = {{"total", Figure},
                   {"self", Figure},
                   {"mean", Figure},
                   {"longest", Figure},
                   {"count", Figure},
                   {"scope", Name}},
       .whyEmpty = "No wave entered a scope. Scopes come from --functions and sqtt_marker_enter."},
      [](const Site& site) {
        if (!site.time && site.kind != SiteKind::Scope && site.kind != SiteKind::Function)
          return Cells();
        Cells cells(4, {"-"});
        if (const auto& time = site.time)
          cells = {countCell(time->total), countCell(time->self),
                   ratioCell(time->total, time->runs), countCell(time->longest)};
        cells.insert(cells.end(), {countCell(site.count), {demangleName(site.name)}});
        return cells;
      });
}

ReportSection barriers(const Dispatch& dispatch) {
  return ofSites(
      dispatch,
      {.name = "barriers",
       .shortTitle = "Barriers",
       .title = "Barriers, with the skew from a workgroup's first wave to its last, in " +
                dispatch.clock,
       .columns = {{"mean skew", Figure}, {"worst", Figure}, {"count", Figure}, {"marker", Word}},
       .whyEmpty = "No wave sent a barrier's marker. That takes a kernel with a barrier, and "
                   "markers from --barriers."},
      [](const Site& site) {
        if (site.kind != SiteKind::Barrier)
          return Cells();
        Cells cells(2, {"-"});
        if (const auto& skew = site.skew)
          cells = {ratioCell(skew->total, skew->meetings), countCell(skew->worst)};
        cells.insert(cells.end(), {countCell(site.count), {site.name}});
        return cells;
      });
}

ReportSection memoryGroups(const Dispatch& dispatch) {
  return ofSites(dispatch,
                 {.name = "groups",
                  .shortTitle = "Memory groups",
                  .title = "Memory groups",
                  .columns = {{"count", Figure}, {"operations", Figure}, {"marker", Word}},
                  .whyEmpty = "No wave passed a memory group. Their markers come from --memory."},
                 [](const Site& site) {
                   return site.kind != SiteKind::MemoryGroup ? Cells()
                                                             : Cells{countCell(site.count),
                                                                     countCell(site.operations),
                                                                     {site.name}};
                 });
}

ReportSection otherMarkers(const Dispatch& dispatch) {
  return ofSites(dispatch,
                 {.name = "markers",
                  .shortTitle = "Other markers",
                  .title = "Other markers",
                  .columns = {{"count", Figure}, {"marker", Name}, {"values", Word}},
                  .whyEmpty = "No wave passed any other marker, such as one of sqtt_marker_point."},
                 [](const Site& site) {
                   const bool belongs = site.kind == SiteKind::Point ||
                                        (site.kind == SiteKind::Unknown && !site.time) ||
                                        (site.kind == SiteKind::Access && !site.analysedBytes);
                   const std::string values =
                       site.values
                           ? fmt::format("{} to {}", site.values->first, site.values->second)
                           : "-";
                   return belongs ? Cells{countCell(site.count), {site.name}, {values}} : Cells();
                 });
}

ReportSection ofHotSpots(const std::vector<HotSpot>& spots, ReportSection section) {
  section.columns.insert(
      section.columns.begin(),
      {{"latency", Figure}, {"share", Figure}, {"stall", Figure}, {"hits", Figure}});
  addSourceColumns(section);
  for (const HotSpot& spot : spots) {
    const std::string share = spot.share ? fmt::format("{:.1f}%", 100 * *spot.share) : "-";
    const std::string place = spot.location ? placeOf(*spot.location) : "-";
    ReportRow row{.cells = {countCell(spot.latency),
                            {share, spot.share},
                            countCell(spot.stall),
                            countCell(spot.hits)},
                  .location = spot.location,
                  .title = spot.address ? spot.instruction : place,
                  .details = {fmt::format("{} of latency over {}, with {} stalled and {} idle.",
                                          plural(spot.latency, "cycle"), plural(spot.hits, "hit"),
                                          formatCount(spot.stall), formatCount(spot.idle))},
                  .note = {fmt::format("{}, {}", plural(spot.latency, "cycle"), share)},
                  .order = spot.order};
    if (spot.address) {
      row.cells.insert(row.cells.end(),
                       {{fmt::format("{:#x}", *spot.address)}, {spot.instruction}});
      row.details.push_back(
          fmt::format("At {:#x} in code object {}.", *spot.address, spot.codeObject.value_or(0)));
    }
    row.cells.insert(row.cells.end(), {{place}, {spot.source}});
    section.rows.push_back(std::move(row));
  }
  return section;
}

ReportSection occupancy(const Dispatch& dispatch) {
  const bool ranOnCpu = dispatch.clock == instructionClock;
  ReportSection section{.name = "occupancy",
                        .shortTitle = "Occupancy",
                        .title = "Occupancy",
                        .columns = {{"engine", Figure},
                                    {"unit", Figure},
                                    {"waves", Figure},
                                    {"peak", Figure},
                                    {"mean", Figure}},
                        .whyEmpty = ranOnCpu ? "This ran on the CPU, which has no compute units."
                                             : "The capture has no wave on any compute unit."};
  if (ranOnCpu)
    return section;
  std::vector<ComputeUnitRecord> units = dispatch.computeUnits;
  std::ranges::stable_sort(units, std::greater(), &ComputeUnitRecord::waveTime);
  for (const ComputeUnitRecord& unit : units)
    section.rows.push_back(
        {.cells = {countCell(unit.engine), countCell(unit.unit), countCell(unit.waves),
                   countCell(unit.peakWaves), ratioCell(unit.waveTime, dispatch.duration)}});
  return section;
}

} // namespace

std::vector<ReportSection> sectionsOf(const Dispatch& dispatch) {
  const std::string_view whyNoInstructions =
      dispatch.clock == instructionClock
          ? "This ran on the CPU. Only a hardware trace times machine instructions."
          : "The capture has no times of instructions for this dispatch.";
  const std::string_view whyNoLines =
      "The capture has no source lines; build the kernel with -g to get them.";
  const bool lacksLines = !dispatch.hotInstructions.empty() && dispatch.hotLines.empty();
  return {
      races(dispatch),
      conflicts(dispatch),
      cacheLineUse(dispatch),
      scopes(dispatch),
      barriers(dispatch),
      memoryGroups(dispatch),
      otherMarkers(dispatch),
      ofHotSpots(dispatch.hotLines, {.name = hotLinesSection,
                                     .shortTitle = "Source lines",
                                     .title = "Hottest source lines, in cycles",
                                     .whyEmpty = lacksLines ? whyNoLines : whyNoInstructions}),
      ofHotSpots(dispatch.hotInstructions, {.name = hotInstructionsSection,
                                            .shortTitle = "Instructions",
                                            .title = "Hottest instructions, in cycles",
                                            .columns = {{"address", Figure}, {"instruction", Code}},
                                            .footnote = lacksLines ? whyNoLines : "",
                                            .whyEmpty = whyNoInstructions}),
      occupancy(dispatch)};
}

std::optional<std::string_view> whyNoRows(const Dispatch& dispatch,
                                          std::span<const ReportSection> sections) {
  if (std::ranges::any_of(sections, [](const ReportSection& it) { return !it.rows.empty(); }))
    return std::nullopt;
  if (std::ranges::count(dispatch.caveats, "run_stopped", &Caveat::name) != 0 &&
      dispatch.waves == 0)
    return "There are no figures, as the run stopped before any workgroup had finished.";
  return "No marker fired in this dispatch. Either the kernel has none, or no wave that may send "
         "them reached one.";
}

std::string whyNoSource(const Dispatch& dispatch, std::string_view file) {
  if (std::ranges::count(dispatch.caveats, "anonymized", &Caveat::name) != 0)
    return "This recording was anonymized, which leaves out all source.";
  if (!file.empty())
    return fmt::format("{} was missing, unreadable or over 4 MiB when this recording was made. Run "
                       "`gpu run` or `gpu decode` where the source files are.",
                       file);
  const bool hasLocations =
      !dispatch.hotLines.empty() ||
      std::ranges::any_of(dispatch.sites,
                          [](const Site& site) { return !site.location.empty(); }) ||
      std::ranges::any_of(dispatch.races,
                          [](const LdsRace& race) { return !race.accesses[0].location.empty(); });
  if (hasLocations)
    return "The compiler gave this no source location.";
  return fmt::format("Nothing in this dispatch has a source location. That takes a kernel compiled "
                     "with debug info (-g){}.",
                     dispatch.sites.empty() ? "" : ", and markers without --ids shared");
}

} // namespace passtrace::gpu
