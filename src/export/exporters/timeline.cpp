#include "export/exporters/timeline.h"

#include "analysis/queries/cells.h"
#include "support/demangle.h"

#include <algorithm>
#include <utility>

namespace passtrace::exporters {
namespace {

/// Spreads slices over as many rows as it takes for those in each row to nest. On entry a slice's
/// depth is its depth in the process, which decides what holds a slice of no length.
std::vector<std::vector<Slice>> nestInRows(std::vector<Slice> slices) {
  std::ranges::stable_sort(slices, {}, &Slice::start);
  std::vector<std::vector<Slice>> rows;
  std::vector<std::vector<Slice>> open;
  for (const Slice& slice : slices) {
    const auto precedes = [&](const Slice& other) {
      return other.end < slice.start ||
             (other.end == slice.start && (other.end < slice.end || other.depth >= slice.depth));
    };
    size_t row = 0;
    for (; row < rows.size(); ++row) {
      while (!open[row].empty() && precedes(open[row].back()))
        open[row].pop_back();
      if (open[row].empty() || slice.end <= open[row].back().end)
        break;
    }
    if (row == rows.size()) {
      rows.emplace_back();
      open.emplace_back();
    }
    rows[row].push_back(slice);
    rows[row].back().depth = open[row].size();
    open[row].push_back(slice);
  }
  return rows;
}

std::string titleOf(const Process& process, const FileLabels& files) {
  std::string title = process.tool;
  if (const std::string_view file = process.fileOf(UnitId::None); !file.empty())
    title.append(" ").append(files.of(process, file));
  if (const std::string_view device = process.property(format::property::device); !device.empty())
    title.append(" [").append(device).append("]");
  if (const std::string_view unit = timeUnit(process); !unit.empty())
    title.append(" (time in ").append(unit).append(")");
  return title;
}

std::vector<std::string> notesOn(const Process& process) {
  std::vector<std::string> notes;
  if (process.state != ProcessState::Finished)
    notes.emplace_back(process.state == ProcessState::Running ? "still running" : "did not finish");
  for (const Caveat& caveat : process.caveats)
    notes.push_back(caveat.explanation);
  return notes;
}

} // namespace

TimelineBuilder::TimelineBuilder(const Recording& recording)
    : files_(recording),
      firstStart_(recording.processCount() != 0 ? recording.file(0).startUnixNs() : 0) {}

uint32_t TimelineBuilder::claimId(uint64_t wanted) {
  if (wanted <= INT32_MAX && usedIds_.insert(wanted).second)
    return wanted;
  while (!usedIds_.insert(++spareId_).second) {
  }
  return spareId_;
}

Timeline TimelineBuilder::layOut(const Process& process) {
  const uint64_t origin = process.startUnixNs - firstStart_;
  Timeline timeline{titleOf(process, files_), claimId(process.pid), origin, notesOn(process)};

  std::vector<std::vector<Slice>> steps(process.threads.size());
  std::vector<std::vector<Slice>> phases(process.threads.size());
  for (uint32_t i = 0; i < process.steps.size(); ++i) {
    const Step& step = process.steps[i];
    steps[step.thread].push_back({origin + step.start, origin + step.end, i, step.depth});
  }
  for (uint32_t i = 0; i < process.phases.size(); ++i) {
    const Phase& phase = process.phases[i];
    phases[phase.thread].push_back({origin + phase.start, origin + phase.end, i, phase.depth});
  }

  bool hasMainThread = false;
  for (size_t i = 0; i < process.threads.size(); ++i) {
    const ThreadInfo& thread = process.threads[i];
    const std::string name =
        thread.name.empty() ? "thread " + std::to_string(thread.stream) : thread.name;
    for (std::vector<Slice>& row : nestInRows(std::move(phases[i])))
      timeline.tracks.push_back({"phases of " + name, claimId(0), true, std::move(row)});
    for (std::vector<Slice>& row : nestInRows(std::move(steps[i]))) {
      const bool isMain = thread.systemId == process.pid && !std::exchange(hasMainThread, true);
      timeline.tracks.push_back(
          {name, isMain ? timeline.id : claimId(thread.systemId), false, std::move(row)});
    }
  }
  return timeline;
}

const std::string& frameName(const Process& process, const Step& step) {
  const Unit& unit = process.unit(step.unit);
  const bool namedByUnit =
      unit.kind == format::unit_kind::header || unit.kind == format::unit_kind::instantiation;
  return namedByUnit ? unit.name : process.pass(step.pass).name;
}

const SliceLabel& SliceLabeller::label(const Track& track, const Slice& slice) {
  label_.annotations.clear();
  if (track.holdsPhases)
    labelPhase(process_.phases[slice.index]);
  else
    labelStep(slice.index);
  return label_;
}

void SliceLabeller::labelStep(StepIndex index) {
  const Step& step = process_.steps[index];
  if (described_ != std::pair(step.unit, step.before)) {
    described_ = {step.unit, step.before};
    breadcrumb_ = process_.breadcrumbAt(step.unit, step.before);
    if (const std::string& symbol = process_.symbolOf(step); symbol != symbol_)
      demangled_ = demangle(symbol_ = symbol);
  }
  label_.name = frameName(process_, step);
  label_.category = nameOf(process_.pass(step.pass).level);
  std::vector<Annotation>& annotations = label_.annotations;
  addNumber("step", static_cast<uint64_t>(process_.idOf(index)));
  annotations.push_back({"unit", symbol_});
  if (demangled_ != symbol_)
    annotations.push_back({"demangled", demangled_});
  annotations.push_back({"breadcrumb", breadcrumb_});
  if (const std::optional<bool> changed = step.changed())
    annotations.push_back({"changed", *changed});
  if (step.status != StepStatus::Ok)
    annotations.push_back({"status", nameOf(step.status)});
  if (step.atLeast)
    annotations.push_back({"at_least", true});
  if (step.skipped)
    annotations.push_back({"skipped", true});
  if (step.timed)
    addNumber("self_ns", step.self);
  else
    annotations.push_back({"timed", false});
  if (step.waited != 0)
    addNumber("waited_ns", step.waited);
  addMemory(step.memoryUse());
}

void SliceLabeller::labelPhase(const Phase& phase) {
  label_.name = phase.name;
  label_.category = "phase";
  if (!phase.finished) {
    label_.annotations.push_back({"status", nameOf(StepStatus::Unfinished)});
    label_.annotations.push_back({"at_least", true});
  }
  addMemory(phase.memory);
}

void SliceLabeller::addNumber(std::string_view key, uint64_t value) {
  label_.annotations.push_back({key, static_cast<int64_t>(value)});
}

void SliceLabeller::addMemory(const std::optional<MemoryUse>& memory) {
  if (!memory)
    return;
  addNumber("alloc_bytes", memory->bytes);
  label_.annotations.push_back({"growth_bytes", memory->growth});
}

} // namespace passtrace::exporters
