#include "view/gpu_answer.h"

#include "gpu/report/sections.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::view {
namespace {

using gpu::ReportRow;
using gpu::ReportSection;

/// For each line, the note of its worst row.
void writeLineNotes(Json& json, const ReportSection& section) {
  constexpr std::string_view severities[] = {"plain", "warning", "bad"};
  std::map<std::pair<std::string_view, uint32_t>, std::vector<const ReportRow*>> byLine;
  for (const ReportRow& row : section.rows)
    if (row.location)
      byLine[{row.location->file, row.location->line}].push_back(&row);
  json.key("notes").beginArray();
  for (const auto& [place, rows] : byLine) {
    const gpu::LineNote& note = rows[0]->note;
    json.beginObject()
        .field("file", place.first)
        .field("line", place.second)
        .field("text", rows.size() == 1
                           ? note.text
                           : fmt::format("{}, +{} more", note.text, formatCount(rows.size() - 1)))
        .field("severity", severities[static_cast<size_t>(note.severity)])
        .endObject();
  }
  json.endArray();
}

void writeGpuRow(Json& json, const ReportRow& row, const gpu::Dispatch& dispatch) {
  json.beginObject().key("cells").beginArray();
  for (const gpu::ReportCell& cell : row.cells)
    json.beginArray().value(cell.text).value(cell.value).endArray();
  json.endArray()
      .field("file", row.location ? row.location->file : "")
      .field("line", row.location ? row.location->line : 0)
      .field("title", row.title)
      .field("details", row.details)
      .field("order", row.order);
  if (row.site != nullptr) {
    writeFields(json.key("site").beginObject(), *row.site, dispatch.clock);
    json.endObject();
  }
  json.endObject();
}

void writeGpuSection(Json& json, const ReportSection& section, const ReportSection& withNotes,
                     const gpu::Dispatch& dispatch) {
  constexpr std::string_view kinds[] = {"figure", "word", "name", "code", "place", "source"};
  json.beginObject()
      .field("name", section.name)
      .field("short_title", section.shortTitle)
      .field("title", section.title)
      .field("footnote", section.footnote)
      .field("why_empty", section.whyEmpty);
  json.key("columns").beginArray();
  for (const gpu::ReportColumn& column : section.columns)
    json.beginObject()
        .field("title", column.title)
        .field("kind", kinds[static_cast<size_t>(column.kind)])
        .endObject();
  json.endArray().key("rows").beginArray();
  for (const ReportRow& row : section.rows)
    writeGpuRow(json, row, dispatch);
  writeLineNotes(json.endArray(), withNotes);
  json.endObject();
}

void forgetSourceLines(gpu::Dispatch& dispatch) {
  for (gpu::Site& site : dispatch.sites)
    site.source.clear();
  for (gpu::LdsRace& race : dispatch.races)
    for (gpu::RacingAccess& access : race.accesses)
      access.source.clear();
  for (std::vector<gpu::HotSpot>* spots : {&dispatch.hotInstructions, &dispatch.hotLines})
    for (gpu::HotSpot& spot : *spots)
      spot.source.clear();
}

/// Each file that a row names, with its text or the reason for none. Rows with no location have
/// the empty name.
void writeGpuSources(Json& json, const gpu::Dispatch& dispatch,
                     std::span<const ReportSection> sections, std::optional<SourceExtent> extent,
                     std::set<std::string>& sources) {
  std::map<std::string, std::set<uint64_t>> namedLines = {{"", {}}};
  for (const ReportSection& section : sections)
    for (const ReportRow& row : section.rows)
      if (row.location)
        namedLines[row.location->file].insert(row.location->line);
  json.key("sources").beginArray();
  for (const auto& [file, lines] : namedLines) {
    const auto found = dispatch.sources.find(file);
    json.beginObject().field("file", file);
    if (found == dispatch.sources.end()) {
      json.field("why_absent", whyNoSource(dispatch, file));
    } else if (!extent) {
      json.field("why_absent", "This page was saved with --no-source.");
    } else {
      const bool isPartial = extent == SourceExtent::NamedLines;
      json.field("text", isPartial ? keepLines(found->second, lines) : found->second)
          .field("partial", isPartial);
      sources.insert(file);
    }
    json.endObject();
  }
  json.endArray();
}

} // namespace

std::string gpuAnswer(const Recording& recording, const Process& process,
                      std::optional<SourceExtent> extent, std::set<std::string>& sources) {
  std::optional<gpu::Dispatch> dispatch = gpu::loadDispatch(recording, process);
  if (!dispatch)
    fail("process {} is not a GPU dispatch", process.index);
  if (!extent)
    forgetSourceLines(*dispatch);
  const std::vector<ReportSection> sections = sectionsOf(*dispatch);
  // Beside the source, instructions are summed by line.
  const auto hotLines = std::ranges::find(sections, gpu::hotLinesSection, &ReportSection::name);
  Json json;
  writeFields(json.beginObject(), *dispatch);
  json.field("why_empty", whyNoRows(*dispatch, sections)).key("sections").beginArray();
  for (const ReportSection& section : sections)
    writeGpuSection(json, section,
                    section.name == gpu::hotInstructionsSection ? *hotLines : section, *dispatch);
  writeGpuSources(json.endArray(), *dispatch, sections, extent, sources);
  return json.endObject().take();
}

std::string dispatchesAnswer(const Catalog& catalog,
                             const std::function<bool(size_t process)>& isHeld) {
  Json json;
  json.beginObject().key("rows").beginArray();
  for (size_t number = 0; const ProcessRow& row : catalog.processes)
    if (row.isGpu)
      json.beginObject()
          .field("process", row.process)
          .field("name", fmt::format("{}: {}", ++number, demangleName(row.file)))
          .field("why_absent",
                 isHeld(row.process)
                     ? std::nullopt
                     : std::optional<std::string_view>(
                           "This page was saved with --unit, and without this dispatch's kernel."))
          .endObject();
  return json.endArray().endObject().take();
}

} // namespace passtrace::view
