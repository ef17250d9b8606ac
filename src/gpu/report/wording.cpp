#include "gpu/report/wording.h"

#include "support/demangle.h"
#include "support/text.h"

#include <fmt/format.h>

namespace passtrace::gpu {
namespace {

std::string describeAccess(const RacingAccess& access, std::string_view object) {
  constexpr std::string_view verbs[] = {"reads", "writes", "atomically updates"};
  return fmt::format(
      "{} {} {}{}", access.wave, verbs[static_cast<size_t>(access.operation)], object,
      access.location.empty() ? "" : " at " + placeOf(access.location[0], access.column));
}

std::string explainPadding(const Site& site, const Padding& padding) {
  const auto& [rowBytes, extraBytes, cycles] = padding;
  const uint64_t element = site.access->bytes != 0 ? site.access->bytes : *site.analysedBytes;
  const std::string elements = rowBytes % element == 0 && extraBytes % element == 0
                                   ? fmt::format(" ({} to {} elements)", rowBytes / element,
                                                 (rowBytes + extraBytes) / element)
                                   : "";
  return fmt::format("Padding rows from {} to {} bytes{} would {}.", rowBytes,
                     rowBytes + extraBytes, elements,
                     cycles == 0 ? "remove it" : "leave " + plural(cycles, "cycle"));
}

} // namespace

std::string titleOf(const Dispatch& dispatch) {
  std::string kernels;
  for (const std::string& kernel : dispatch.kernels)
    kernels += (kernels.empty() ? "" : ", ") + demangleName(kernel);
  std::string title = kernels.empty() ? dispatch.name : kernels;
  if (!dispatch.target.empty())
    title += " on " + dispatch.target;
  if (!kernels.empty() && kernels != dispatch.name)
    title += fmt::format(" ({})", dispatch.name);
  return title;
}

std::vector<std::string> summaryOf(const Dispatch& dispatch) {
  std::vector<std::string> lines = {fmt::format(
      "{} on {} over {} {}; at most {} ran at once, and {:.1f} on average.",
      plural(dispatch.waves, "wave"), plural(dispatch.computeUnits.size(), "compute unit"),
      formatCount(dispatch.duration), dispatch.clock, formatCount(dispatch.peakWaves),
      dispatch.meanWaves())};
  if (dispatch.tracedWaves != 0 && dispatch.tracedWaves != dispatch.waves)
    lines.push_back(fmt::format("{} of them sent markers.", formatCount(dispatch.tracedWaves)));
  if (dispatch.clock == instructionClock)
    lines.emplace_back("This ran on the CPU. Times count IR instructions, markers included: they "
                       "are not hardware cycles.");
  return lines;
}

std::string titleOf(const Site& site) {
  if (site.kind != SiteKind::Access || !site.access)
    return demangleName(site.name);
  if (site.access->space == Space::Permute)
    return site.access->operation == Operation::Load ? "ds_bpermute" : "ds_permute";
  constexpr std::string_view spaces[] = {"Global", "LDS", "Buffer", "Struct buffer"};
  return fmt::format("{} {}", spaces[static_cast<size_t>(site.access->space)],
                     operationName(site.access->operation));
}

LineNote noteOf(const Site& site, std::string_view clock) {
  const std::string_view mark = site.isAssumed ? "*" : "";
  if (site.conflictCycles)
    return {fmt::format("{}{}", plural(*site.conflictCycles, "conflict cycle"), mark),
            *site.conflictCycles != 0 ? Severity::Bad : Severity::Plain};
  if (site.lines && site.lines->touched > site.lines->ideal)
    return {fmt::format("{}× the ideal lines{}",
                        formatRatio(site.lines->touched, site.lines->ideal), mark),
            Severity::Warning};
  if (site.lines)
    return {fmt::format("{}{}", plural(site.lines->touched, "cache line"), mark)};
  if (site.time)
    return {fmt::format("{} {}", formatCount(site.time->total), clock)};
  if (site.skew)
    return {
        fmt::format("mean skew {} {}", formatRatio(site.skew->total, site.skew->meetings), clock)};
  return {plural(site.count, "time")};
}

std::vector<std::string> explainWorstAccess(const Site& site) {
  if (!site.worstConflict)
    return {};
  const Conflict& conflict = *site.worstConflict;
  return {fmt::format("{}: the worst access costs {}, with {}.", placeOf(site),
                      plural(conflict.cycles, "cycle"),
                      conflict.stride ? fmt::format("a stride of {} bytes", *conflict.stride)
                                      : "no regular stride"),
          conflict.padding ? explainPadding(site, *conflict.padding) : "No row padding helps."};
}

std::string_view titleOf(const LdsRace& race) {
  return race.kind == RaceKind::Unwritten ? "Read of unwritten LDS" : "LDS race";
}

std::string explainRace(const LdsRace& race) {
  return fmt::format(
      "In workgroup {}, wave {}, {}.", fmt::join(race.workgroup, ","),
      describeAccess(race.accesses[0], fmt::format("offset {} of {}", race.offset, race.variable)),
      race.accesses.size() == 1 ? "which nothing has written"
                                : fmt::format("and wave {}, with no barrier between them",
                                              describeAccess(race.accesses[1], "it")));
}

std::string placeOf(const SourceLine& line, uint32_t column) {
  const std::string name = std::filesystem::path(line.file).filename();
  return line.line == 0 ? name
         : column == 0  ? fmt::format("{}:{}", name, line.line)
                        : fmt::format("{}:{}:{}", name, line.line, column);
}

std::string placeOf(const Site& site) {
  return site.location.empty() ? fmt::format("id {}", site.id)
                               : placeOf(site.location[0], site.column);
}

std::string formatRatio(uint64_t part, uint64_t whole) {
  return whole == 0 ? "-"
                    : fmt::format("{:.1f}", static_cast<double>(part) / static_cast<double>(whole));
}

} // namespace passtrace::gpu
