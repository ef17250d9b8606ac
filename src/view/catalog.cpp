#include "view/catalog.h"

#include "analysis/queries/cells.h"
#include "analysis/queries/damage.h"
#include "analysis/queries/selection.h"
#include "view/unit_groups.h"

#include <algorithm>
#include <set>
#include <utility>

namespace passtrace::view {
namespace {

/// Empty where it has several and none stands for it, as a JIT has.
std::string_view fileOfProcess(const Process& process) {
  if (const std::string_view own = process.fileOf(UnitId::None); !own.empty())
    return own;
  std::set<std::string_view> files;
  for (const Unit& unit : process.units)
    if (unit.isFile)
      files.insert(unit.name);
  return files.size() == 1 ? *files.begin() : "";
}

ProcessRow describeProcess(const Recording& recording, const Process& process) {
  const std::vector<Problem> problems = reportProblems(recording, process);
  const bool countsSteps = hasOnlyOrder(process);
  return {.process = process.index,
          .tool = process.tool,
          .file = std::string(fileOfProcess(process)),
          .directory = process.directory,
          .compiledUnixNs = process.compiledUnixNs(),
          .device = std::string(process.property(format::property::device)),
          .problem = problems.empty() ? std::nullopt : std::optional(problems[0].statement),
          .damage = damageWarning(recording, process),
          .clock = countsSteps ? "steps" : clockOf(process),
          .isGpu = recording.file(process.index).has(format::Lane::Gpu),
          .start = countsSteps ? process.firstStepId
                               : process.startUnixNs - recording.file(0).startUnixNs(),
          .duration = countsSteps ? process.steps.size() : process.end,
          .firstStep = process.firstStepId,
          .steps = process.steps.size()};
}

void labelProcesses(std::vector<ProcessRow>& rows) {
  const auto pathOf = [](const ProcessRow& row) {
    return (std::filesystem::path(row.directory) / row.file).lexically_normal();
  };
  std::map<std::string, size_t> numbers;
  std::vector<FileName> files;
  for (const ProcessRow& row : rows)
    if (const std::filesystem::path path = pathOf(row);
        !row.file.empty() && numbers.emplace(path, files.size()).second)
      files.push_back({path.filename(), path});
  const std::vector<std::string> names = distinctNames(files);
  for (ProcessRow& row : rows)
    row.label = (row.file.empty() ? row.tool : names[numbers[pathOf(row)]]) +
                (row.device.empty() ? "" : " [" + row.device + "]");
}

std::vector<UnitRow> describeUnits(const Process& process) {
  const UnitGroups groups(process);
  std::vector<UnitRow> rows;
  for (const UnitGroup& group : groups.all()) {
    const Unit& unit = process.unit(group.first());
    const std::string& symbol = symbolOf(process, group);
    rows.push_back({keyOf(process, group), symbol, displayName(unit, symbol), unit.kind,
                    std::string(process.fileOf(group.first())), versionsOf(process, group).size()});
  }
  for (const Step& step : process.steps) {
    const std::vector<UnitId>& members = process.unit(step.unit).members;
    const UnitGroup* group = groups.of(members.size() == 1 ? members[0] : step.unit);
    if (group == nullptr || !step.timed || process.pass(step.pass).level == Level::Frontend)
      continue;
    UnitRow& row = rows[group - groups.all().data()];
    row.time = row.time.value_or(0) + step.self;
    row.atLeast |= step.atLeast;
  }
  return rows;
}

} // namespace

Catalog makeCatalog(const Recording& recording) {
  Catalog catalog{.processes = std::vector<ProcessRow>(recording.processCount())};
  std::vector<std::vector<UnitRow>> units(recording.processCount());
  recording.visitInParallel([&](const Process& process) {
    catalog.processes[process.index] = describeProcess(recording, process);
    units[process.index] = describeUnits(process);
  });
  labelProcesses(catalog.processes);
  for (std::vector<UnitRow>& some : units)
    std::ranges::move(std::exchange(some, {}), std::back_inserter(catalog.units));
  std::ranges::stable_sort(catalog.units, std::greater(), &UnitRow::time);
  return catalog;
}

bool hasOnlyOrder(const Process& process) {
  return clockOf(process).empty() && !timeUnit(process).empty();
}

std::string processesAnswer(const Catalog& catalog, const std::vector<size_t>& leftOut) {
  Json json;
  json.beginObject().field("rows", catalog.processes).field("left_out", leftOut);
  return json.endObject().take();
}

void writeJson(Json& json, const ProcessRow& row) {
  json.beginObject()
      .field("process", row.process)
      .field("tool", row.tool)
      .field("file", row.file)
      .field("label", row.label)
      .field("problem", row.problem)
      .field("damage", row.damage)
      .field("clock", row.clock.empty() ? std::nullopt : std::optional(row.clock))
      .field("is_gpu", row.isGpu)
      .field("start", row.start)
      .field("duration", row.duration)
      .field("first_step", row.firstStep)
      .field("steps", row.steps)
      .endObject();
}

void writeJson(Json& json, const UnitRow& row) {
  json.beginObject()
      .field("key", row.key)
      .field("symbol", row.symbol)
      .field("name", row.name)
      .field("kind", row.kind)
      .field("file", row.file)
      .field("versions", row.versions)
      .field("self_ns", row.time)
      .field("at_least", row.atLeast)
      .endObject();
}

} // namespace passtrace::view
