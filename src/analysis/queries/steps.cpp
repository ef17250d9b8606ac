#include "analysis/queries/steps.h"

#include "analysis/queries/cost.h"
#include "analysis/queries/growth.h"
#include "analysis/queries/selection.h"
#include "analysis/queries/source_files.h"
#include "format/unknown_size.h"

#include <algorithm>

namespace passtrace {
namespace {

/// Whether each unit is one of `focus`, a part of one, or a group that holds one.
std::vector<bool> unitsCovering(const Process& process, std::span<const UnitId> focus) {
  const auto inFocus = [&](UnitId id) { return std::ranges::binary_search(focus, id); };
  std::vector<bool> covering(process.units.size());
  for (size_t i = 1; i < covering.size(); ++i)
    covering[i] = inFocus(process.ownerOf(static_cast<UnitId>(i))) ||
                  std::ranges::any_of(process.units[i].members, inFocus);
  return covering;
}

/// Whether each unit lies in a file that matches `text`, or is a function that one defines.
std::vector<bool> unitsInFile(const Process& process, std::string_view text) {
  const SourceFiles sources(process);
  std::map<std::string_view, bool> known;
  const auto matches = [&](std::string_view file) {
    const auto [entry, isNew] = known.try_emplace(file);
    return isNew ? entry->second = fileNameIn(process, file).matches(text) : entry->second;
  };
  std::vector<bool> inFile(process.units.size());
  for (size_t i = 0; i < inFile.size(); ++i) {
    const auto id = static_cast<UnitId>(i);
    inFile[i] = matches(process.fileOf(id)) || matches(sources.fileOf(id));
  }
  return inFile;
}

void writeChange(Json& json, const Process& process, const Change& change) {
  const auto before = static_cast<Moment>(&change - process.changes.data());
  const auto after = static_cast<Moment>(static_cast<uint32_t>(before) + 1);
  json.beginObject()
      .field("unit", process.nameAt(change.unit, after))
      .field("kind", process.unit(change.unit).kind)
      .field("event", nameOf(change.kind));
  if (change.kind == ChangeKind::Renamed)
    json.field("old_name", process.nameAt(change.unit, before));
  json.field("size", format::sizeIfKnown(change.size))
      .field("size_before", sizeAt(process, change.unit, before))
      .endObject();
}

} // namespace

std::vector<const Change*> StepRow::changes() const {
  std::vector<const Change*> own;
  if (step().changedItself)
    for (auto i = static_cast<size_t>(step().before); i < static_cast<size_t>(step().after); ++i)
      if (process.changes[i].step == index)
        own.push_back(&process.changes[i]);
  return own;
}

std::optional<bool> StepRow::changed() const {
  if (focus.empty() || !step().changedItself)
    return step().changed();
  return std::ranges::any_of(changes(), [&](const Change* change) {
    return std::ranges::binary_search(focus, change->unit);
  });
}

std::optional<uint32_t> StepRow::size() const {
  UnitId unit = process.ownerOf(step().unit);
  if (!focus.empty() && !std::ranges::binary_search(focus, unit)) {
    unit = focus.front();
    for (const Change* change : changes())
      if (std::ranges::binary_search(focus, change->unit))
        unit = change->unit;
  }
  const bool isKnown = step().status != StepStatus::Unfinished &&
                       (step().irWatched || step().outputKnown || step().changedItself);
  return isKnown ? sizeAt(process, unit, step().after) : std::nullopt;
}

std::optional<int64_t> StepRow::sizeChange() const {
  if (!changed())
    return std::nullopt;
  int64_t sum = 0;
  for (const Change* change : changes()) {
    if (!focus.empty() && !std::ranges::binary_search(focus, change->unit))
      continue;
    if (losesSize(process, *change))
      return std::nullopt;
    sum += resizeOf(process, *change).value_or(Resize{}).change();
  }
  return sum;
}

void writeJson(Json& json, const StepRow& row) {
  const Process& process = row.process;
  const Step& step = row.step();
  const Pass& pass = process.pass(step.pass);
  const auto text = [](std::string_view value) {
    return value.empty() ? std::nullopt : std::optional(value);
  };
  const auto measured = [&](auto value) {
    return step.hasMemory ? std::optional(value) : std::nullopt;
  };
  const auto idOf = [&](StepIndex index) {
    return index == noStep ? std::nullopt : std::optional(process.firstStepId + index);
  };
  const std::string& symbol = process.symbolOf(step);
  json.beginObject()
      .field("step", idOf(row.index))
      .field("pass", pass.name)
      .field("unit", symbol)
      .field("level", nameOf(pass.level))
      .field("breadcrumb", process.breadcrumbAt(step.unit, step.before))
      .field("file", text(process.fileOf(step.unit)))
      .field("status", nameOf(step.status))
      .field("changed", row.changed())
      .field("duration_ns", step.duration())
      .field("self_ns", step.selfTime())
      .field("waited_ns", waitOf(process, step))
      .field("size", row.size())
      .field("size_change", row.sizeChange())
      .field("alloc_bytes", measured(step.memory.bytes))
      .field("alloc_count", measured(step.memory.allocations))
      .field("growth_bytes", measured(step.memory.growth))
      .field("peak_bytes", measured(step.memory.peak))
      .field("at_least", bool{step.atLeast})
      .field("start_ns", step.timed || step.status == StepStatus::Unfinished
                             ? std::optional(step.start)
                             : std::nullopt)
      .field("parent", idOf(step.parent))
      .field("depth", step.depth)
      .field("process", process.index)
      .field("thread", step.thread)
      .field("device", text(process.property(format::property::device)))
      .field("pipeline_name", text(pass.pipelineName))
      .field("pipeline_text", text(pass.pipelineText))
      .field("unit_name", displayName(process.unit(process.ownerOf(step.unit)), symbol))
      .field("container", pass.container)
      .field("skipped", bool{step.skipped})
      .field("changed_inside", bool{step.changedInside});
  if (row.pressure)
    writeFields(json, *row.pressure);
  json.key("changes").beginArray();
  for (const Change* change : row.changes())
    if (row.focus.empty() || std::ranges::binary_search(row.focus, change->unit))
      writeChange(json, process, *change);
  json.endArray();
  if (step.status != StepStatus::Ok) {
    json.key("diagnostics").beginArray();
    for (const Diagnostic& diagnostic : process.diagnostics)
      if (diagnostic.step == row.index)
        json.value(diagnostic.severity + ": " + diagnostic.text);
    json.endArray();
  }
  json.endObject();
}

std::vector<StepIndex> selectSteps(const Process& process, const StepQuery& query,
                                   std::span<const UnitId> focus) {
  std::vector<bool> wantedPass;
  wantedPass.reserve(process.passes.size());
  for (const Pass& pass : process.passes)
    wantedPass.push_back(!query.pass || namesPass(*query.pass, pass));
  const std::vector<bool> covering = unitsCovering(process, focus);
  const std::vector<bool> inFile =
      query.file ? unitsInFile(process, *query.file) : std::vector<bool>();
  std::vector<bool> changedFocus(process.steps.size());
  for (const UnitId unit : focus)
    for (const uint32_t change : process.unit(unit).changes)
      if (const StepIndex step = process.changes[change].step; step != noStep)
        changedFocus[step] = true;

  std::vector<StepIndex> selected;
  for (StepIndex i = 0; i < process.steps.size(); ++i) {
    const Step& step = process.steps[i];
    const bool changed = query.unit ? changedFocus[i] : step.changedItself;
    const bool onUnit = !query.unit || covering[static_cast<size_t>(step.unit)];
    if (wantedPass[static_cast<size_t>(step.pass)] && (changed || (onUnit && !query.changed)) &&
        (!query.file || inFile[static_cast<size_t>(step.unit)]))
      selected.push_back(i);
  }
  return selected;
}

void forEachStep(const Recording& recording, const StepQuery& query,
                 const std::function<void(const StepRow&)>& visit) {
  bool unitExists = !query.unit;
  bool passExists = !query.pass;
  for (size_t i = 0; i < recording.processCount(); ++i) {
    const Process process = recording.load(i);
    const std::vector<UnitId> focus =
        query.unit ? findUnits(process, *query.unit) : std::vector<UnitId>();
    unitExists |= !focus.empty();
    passExists = passExists || std::ranges::any_of(process.passes, [&](const Pass& pass) {
                   return namesPass(*query.pass, pass);
                 });
    PressureFinder pressure(recording, process);
    for (const StepIndex step : selectSteps(process, query, focus))
      visit({process, step, focus, pressure.of(process.steps[step])});
  }
  if (!unitExists)
    failUnknownUnit(recording, *query.unit);
  if (!passExists)
    failUnknownPass(recording, *query.pass);
}

} // namespace passtrace
