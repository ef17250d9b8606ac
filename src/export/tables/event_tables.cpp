#include "analysis/queries/cost.h"
#include "export/tables/define.h"
#include "format/unknown_size.h"
#include "support/demangle.h"
#include "support/text.h"

namespace passtrace::tables {
namespace {

namespace property = format::property;

std::string_view nameOf(ProcessState state) {
  if (state == ProcessState::Finished)
    return "finished";
  return state == ProcessState::Running ? "running" : "stopped";
}

bool hasClock(const Process& process) {
  return process.property(property::clock) != "none";
}

Cell changedCell(const Step& step) {
  return step.changed() ? Cell(*step.changed()) : Cell();
}

struct UnitRow {
  UnitId id{};
  const Unit* unit = nullptr;
  const std::string* name = nullptr;
  /// Its first and last change, if any.
  const Change* first = nullptr;
  const Change* last = nullptr;
  std::optional<int64_t> codeSize;
};

std::vector<UnitRow> unitRows(const Source& source) {
  const Process& process = source.process;
  std::vector<UnitRow> rows;
  for (size_t i = 1; i < process.units.size(); ++i) {
    const auto id = static_cast<UnitId>(i);
    const Unit& unit = process.unit(id);
    rows.push_back({id, &unit, &process.nameAt(id, process.lastMoment()),
                    unit.changes.empty() ? nullptr : &process.changes[unit.changes.front()],
                    process.changeAt(id, process.lastMoment())});
  }
  for (const Counter& counter : process.counters)
    if (counter.name == format::counter::codeSize && counter.unit != UnitId::None) {
      std::optional<int64_t>& size = rows[static_cast<size_t>(counter.unit) - 1].codeSize;
      size = size.value_or(0) + counter.value;
    }
  return rows;
}

std::vector<Caveat> caveatRows(const Source& source) {
  std::vector<Caveat> caveats = source.process.caveats;
  if (source.process.index == 0)
    for (const Caveat& caveat : source.recording.caveats())
      addCaveat(caveats, caveat);
  return caveats;
}

} // namespace

Table processesTable() {
  using Row = Process;
  return defineTable<Row>(
      "processes", [](const Source& source) { return std::span(&source.process, 1); },
      {PASSTRACE_FIELD("tool", Text, row.tool),
       PASSTRACE_FIELD("compiler", Text, text(row.property(property::compiler))),
       PASSTRACE_FIELD("target", Text, text(row.property(property::target))),
       PASSTRACE_FIELD("device", Text, text(row.property(property::device))),
       PASSTRACE_FIELD("file", Text, text(row.fileOf(UnitId::None))),
       PASSTRACE_FIELD("command", Text, text(shellJoin(row.command))),
       PASSTRACE_FIELD("directory", Text, text(row.directory)),
       PASSTRACE_FIELD("host", Text, text(row.host)),
       PASSTRACE_FIELD("pid", Integer, integerIf(row.pid != 0, row.pid)),
       PASSTRACE_FIELD("started_at", Text, formatUtc(row.startUnixNs)),
       PASSTRACE_FIELD("state", Text, text(nameOf(row.state))),
       PASSTRACE_FIELD("clock", Text, text(row.property(property::clock))),
       PASSTRACE_FIELD("duration_ns", Integer, integerIf(hasClock(row), row.end)),
       PASSTRACE_FIELD("alloc_bytes", Integer, integer(row.memory, &MemoryUse::bytes)),
       PASSTRACE_FIELD("peak_bytes", Integer, integer(row.memory, &MemoryUse::peak)),
       PASSTRACE_FIELD("code_bytes", Integer, integer(codeSizeOf(row))),
       PASSTRACE_FIELD("at_least", Flag, row.state != ProcessState::Finished)});
}

Table phasesTable() {
  using Row = Phase;
  return defineTable<Row>(
      "phases", [](const Source& source) { return std::span(source.process.phases); },
      {PASSTRACE_FIELD("phase", Text, row.name),
       PASSTRACE_FIELD("thread", Integer, integer(row.thread)),
       PASSTRACE_FIELD("depth", Integer, integer(row.depth)),
       PASSTRACE_FIELD("start_ns", Integer, integerIf(hasClock(process), row.start)),
       PASSTRACE_FIELD("duration_ns", Integer, integerIf(hasClock(process), row.end - row.start)),
       PASSTRACE_FIELD("alloc_bytes", Integer, integer(row.memory, &MemoryUse::bytes)),
       PASSTRACE_FIELD("at_least", Flag, !row.finished)});
}

Table stepsTable() {
  using Row = Step;
  return defineTable<Row>(
      "steps", [](const Source& source) { return std::span(source.process.steps); },
      {PASSTRACE_FIELD("step", Integer, integer(process.idOf(&row - process.steps.data()))),
       PASSTRACE_FIELD("parent", Integer,
                       integerIf(row.parent != noStep, process.idOf(row.parent))),
       PASSTRACE_FIELD("depth", Integer, integer(row.depth)),
       PASSTRACE_FIELD("thread", Integer, integer(row.thread)),
       PASSTRACE_FIELD("pass", Text, process.pass(row.pass).name),
       PASSTRACE_FIELD("pipeline_name", Text, text(process.pass(row.pass).pipelineName)),
       PASSTRACE_FIELD("container", Flag, process.pass(row.pass).container),
       PASSTRACE_FIELD("level", Text, text(nameOf(process.pass(row.pass).level))),
       PASSTRACE_FIELD("unit", Text, text(process.symbolOf(row))),
       PASSTRACE_FIELD("unit_id", Integer,
                       integerIf(row.unit != UnitId::None, process.ownerOf(row.unit))),
       PASSTRACE_FIELD("breadcrumb", Text, text(process.breadcrumbAt(row.unit, row.before))),
       PASSTRACE_FIELD("file", Text, text(process.fileOf(row.unit))),
       PASSTRACE_FIELD("status", Text, text(nameOf(row.status))),
       PASSTRACE_FIELD("changed", Flag, changedCell(row)),
       PASSTRACE_FIELD("start_ns", Integer, integerIf(hasClock(process), row.start)),
       PASSTRACE_FIELD("duration_ns", Integer, integer(row.duration())),
       PASSTRACE_FIELD("self_ns", Integer, integer(row.selfTime())),
       PASSTRACE_FIELD("waited_ns", Integer, integer(waitOf(process, row))),
       PASSTRACE_FIELD("alloc_count", Integer, integer(row.memoryUse(), &MemoryUse::allocations)),
       PASSTRACE_FIELD("alloc_bytes", Integer, integer(row.memoryUse(), &MemoryUse::bytes)),
       PASSTRACE_FIELD("growth_bytes", Integer, integer(row.memoryUse(), &MemoryUse::growth)),
       PASSTRACE_FIELD("peak_bytes", Integer, integer(row.memoryUse(), &MemoryUse::peak)),
       PASSTRACE_FIELD("at_least", Flag, bool{row.atLeast})});
}

Table unitsTable() {
  using Row = UnitRow;
  return defineTable<Row>(
      "units", unitRows,
      {PASSTRACE_FIELD("unit_id", Integer, integer(row.id)),
       PASSTRACE_FIELD("parent_id", Integer,
                       integerIf(row.unit->parent != UnitId::None, row.unit->parent)),
       PASSTRACE_FIELD("unit", Text, text(*row.name)),
       PASSTRACE_FIELD("demangled", Text, text(demangle(*row.name))),
       PASSTRACE_FIELD("kind", Text, row.unit->kind),
       PASSTRACE_FIELD("level", Text, text(nameOf(row.unit->level))),
       PASSTRACE_FIELD("file", Text, text(process.fileOf(row.id))),
       PASSTRACE_FIELD("first_size", Integer,
                       row.first ? integer(format::sizeIfKnown(row.first->size)) : Cell()),
       PASSTRACE_FIELD("last_size", Integer,
                       row.last ? integer(format::sizeIfKnown(row.last->size)) : Cell()),
       PASSTRACE_FIELD("deleted", Flag,
                       row.last ? Cell(row.last->kind == ChangeKind::Deleted) : Cell()),
       PASSTRACE_FIELD("code_bytes", Integer, integer(row.codeSize))});
}

Table caveatsTable() {
  using Row = Caveat;
  return defineTable<Row>("caveats", caveatRows,
                          {PASSTRACE_FIELD("name", Text, row.name),
                           PASSTRACE_FIELD("explanation", Text, row.explanation),
                           PASSTRACE_FIELD("count", Integer, integer(row.count))});
}

} // namespace passtrace::tables
