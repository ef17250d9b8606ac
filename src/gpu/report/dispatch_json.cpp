#include "gpu/report/dispatch.h"
#include "gpu/report/wording.h"

namespace passtrace::gpu {
namespace {

template <typename T> std::optional<T> ifKnown(const T& value) {
  return value == T() ? std::nullopt : std::optional(value);
}

template <typename Whole, typename Member>
std::optional<Member> memberOf(const std::optional<Whole>& whole, Member Whole::* member) {
  return whole ? std::optional((*whole).*member) : std::nullopt;
}

void writePlace(Json& json, const SourceLine& place) {
  json.field("file", ifKnown(place.file)).field("line", ifKnown(place.line));
}

void writeCallers(Json& json, const std::vector<SourceLine>& location) {
  json.key("inlined_at").beginArray();
  for (size_t i = 1; i < location.size(); ++i) {
    writePlace(json.beginObject(), location[i]);
    json.endObject();
  }
  json.endArray();
}

} // namespace

std::string_view nameOf(SiteKind kind) {
  constexpr std::string_view names[] = {"point",        "scope",  "function", "barrier",
                                        "memory_group", "access", "unknown"};
  return names[static_cast<size_t>(kind)];
}

void writeFields(Json& json, const Site& site, std::string_view clock) {
  json.field("id", site.id).field("name", site.name).field("kind", nameOf(site.kind));
  writePlace(json, site.location.empty() ? SourceLine() : site.location[0]);
  json.field("column", ifKnown(site.column))
      .field("function", ifKnown(site.function))
      .field("source", ifKnown(site.source))
      .field("count", site.count)
      .field("conflict_cycles", site.conflictCycles)
      .field("lines_touched", memberOf(site.lines, &CacheLines::touched))
      .field("lines_ideal", memberOf(site.lines, &CacheLines::ideal))
      .field("space",
             site.access ? spaceName(site.access->space) : std::optional<std::string_view>())
      .field("operation", site.access ? operationName(site.access->operation)
                                      : std::optional<std::string_view>())
      .field("bytes", site.analysedBytes)
      .field("instruction", site.instructions.empty()
                                ? std::nullopt
                                : std::optional(describeInstructions(site.instructions)))
      .field("instructions", ifKnown(site.instructions))
      .field("back_end", ifKnown(site.backEnd))
      .field("active_lanes", site.activeLanes)
      .field("assumed", site.isAssumed)
      .field("time", memberOf(site.time, &ScopeTimeRecord::total))
      .field("self_time", memberOf(site.time, &ScopeTimeRecord::self))
      .field("longest_time", memberOf(site.time, &ScopeTimeRecord::longest))
      .field("meetings", memberOf(site.skew, &SkewRecord::meetings))
      .field("skew", memberOf(site.skew, &SkewRecord::total))
      .field("worst_skew", memberOf(site.skew, &SkewRecord::worst))
      .field("operations", site.operations)
      .field("code_object", site.codeObject);
  writeCallers(json, site.location);
  json.field("worst_conflict", site.worstConflict)
      .field("least_value", memberOf(site.values, &std::pair<uint32_t, uint32_t>::first))
      .field("greatest_value", memberOf(site.values, &std::pair<uint32_t, uint32_t>::second))
      .field("title", titleOf(site))
      .field("note", noteOf(site, clock).text)
      .field("explanation", ifKnown(explainWorstAccess(site)))
      .field("assumption", ifKnown(site.assumption));
}

void writeJson(Json& json, const RacingAccess& access) {
  json.beginObject().field("operation", operationName(access.operation)).field("wave", access.wave);
  writePlace(json, access.location.empty() ? SourceLine() : access.location[0]);
  json.field("column", ifKnown(access.column)).field("source", ifKnown(access.source));
  writeCallers(json, access.location);
  json.endObject();
}

void writeFields(Json& json, const LdsRace& race) {
  json.field("kind", nameOf(race.kind))
      .field("variable", race.variable)
      .field("offset", race.offset)
      .field("workgroup", race.workgroup)
      .field("accesses", race.accesses)
      .field("text", explainRace(race));
}

void writeFields(Json& json, const HotSpot& spot) {
  if (spot.address)
    json.field("instruction", spot.instruction)
        .field("code_object", spot.codeObject)
        .field("address", spot.address);
  writePlace(json, spot.location.value_or(SourceLine()));
  json.field("source", ifKnown(spot.source))
      .field("hits", spot.hits)
      .field("latency", spot.latency)
      .field("stall", spot.stall)
      .field("idle", spot.idle)
      .field("share", spot.share)
      .field("order", spot.order);
}

void writeFields(Json& json, const ComputeUnitRecord& unit) {
  json.field("shader_engine", unit.engine)
      .field("compute_unit", unit.unit)
      .field("waves", unit.waves)
      .field("peak_waves", unit.peakWaves)
      .field("wave_time", unit.waveTime);
}

void writeFields(Json& json, const Dispatch& dispatch) {
  json.field("dispatch", dispatch.name)
      .field("clock", dispatch.clock)
      .field("kernels", dispatch.kernels)
      .field("target", ifKnown(dispatch.target))
      .field("duration", dispatch.duration)
      .field("waves", dispatch.waves)
      .field("peak_waves", dispatch.peakWaves)
      .field("mean_waves", dispatch.meanWaves())
      .field("traced_waves", dispatch.tracedWaves)
      .field("records", dispatch.records)
      .field("title", titleOf(dispatch))
      .field("summary", summaryOf(dispatch));
  json.key("caveats").beginArray();
  for (const Caveat& caveat : dispatch.caveats)
    json.beginObject()
        .field("name", caveat.name)
        .field("explanation", caveat.explanation)
        .field("count", caveat.count)
        .endObject();
  json.endArray();
}

void writeJson(Json& json, const EmittedInstruction& instruction) {
  json.beginObject()
      .field("name", instruction.name)
      .field("offset", instruction.offset)
      .field("bytes", instruction.bytes)
      .field("parts", instruction.parts)
      .endObject();
}

} // namespace passtrace::gpu
