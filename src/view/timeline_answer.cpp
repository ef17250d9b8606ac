#include "view/timeline_answer.h"

#include "analysis/queries/selection.h"
#include "support/text.h"
#include "view/answers.h"
#include "view/listing.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::view {
namespace {

char outcomeOf(const Step& step) {
  if (step.status != StepStatus::Ok)
    return step.status == StepStatus::Failed ? 'f' : 'u';
  return step.changedItself ? 'c' : 'o';
}

/// Where things lie on a process's axis. Without times, each step takes one place, and is followed
/// by those nested in it.
class Axis {
public:
  explicit Axis(const Process& process) : steps_(process.steps) {
    if (!hasOnlyOrder(process))
      return;
    ends_.resize(steps_.size());
    for (size_t i = steps_.size(); i-- > 0;) {
      ends_[i] = std::max(ends_[i], i + 1);
      if (const StepIndex parent = steps_[i].parent;
          parent != noStep && steps_[parent].thread == steps_[i].thread)
        ends_[parent] = std::max(ends_[parent], ends_[i]);
    }
  }

  uint64_t startOf(const Step& step) const { return ends_.empty() ? step.start : indexOf(step); }
  uint64_t lengthOf(const Step& step) const {
    return (ends_.empty() ? step.end : ends_[indexOf(step)]) - startOf(step);
  }
  uint64_t placeOf(uint64_t time) const {
    return ends_.empty()
               ? time
               : std::ranges::upper_bound(steps_, time, {}, &Step::start) - steps_.begin();
  }

private:
  size_t indexOf(const Step& step) const { return &step - steps_.data(); }

  std::span<const Step> steps_;
  std::vector<size_t> ends_;
};

std::string shownName(const Unit& unit) {
  return unit.isPart ? "" : displayName(unit, unit.name);
}

/// What else a search knows a unit by: its symbol, and any later names.
std::string otherNames(const Unit& unit, const std::string& shown) {
  std::string names = unit.isPart || unit.name == shown ? "" : unit.name;
  for (const auto& [moment, name] : unit.renames)
    names += fmt::format(" {} {}", name, displayName(unit, name));
  return names;
}

/// One array for each field, as that is a fraction of the size of one object for each step.
void writeSteps(Json& json, const Process& process, const Axis& axis) {
  const auto column = [&](std::string_view name, const auto& valueOf) {
    json.key(name).beginArray();
    for (const Step& step : process.steps)
      json.value(valueOf(step));
    json.endArray();
  };
  json.beginObject();
  column("thread", [](const Step& step) { return step.thread; });
  column("depth", [](const Step& step) { return step.depth; });
  column("start", [&](const Step& step) { return axis.startOf(step); });
  column("duration", [&](const Step& step) { return axis.lengthOf(step); });
  column("self", [](const Step& step) { return step.selfTime(); });
  column("alloc", [](const Step& step) {
    return step.hasMemory ? std::optional(step.memory.bytes) : std::nullopt;
  });
  column("pass", [](const Step& step) { return static_cast<uint32_t>(step.pass); });
  column("unit",
         [&](const Step& step) { return static_cast<uint32_t>(process.ownerOf(step.unit)); });
  std::string outcomes;
  for (const Step& step : process.steps)
    outcomes += outcomeOf(step);
  json.field("outcome", outcomes).endObject();
}

/// Where one word of a search is.
struct WordPlaces {
  bool inFile = false;
  std::vector<bool> inPass;
  std::vector<bool> inUnit;
};

std::vector<WordPlaces> placesOfWords(const Process& process, std::string_view file,
                                      std::string_view query) {
  std::vector<std::string> unitNames;
  for (const Unit& unit : process.units) {
    const std::string shown = shownName(unit);
    unitNames.push_back(shown + " " + otherNames(unit, shown));
  }
  std::vector<WordPlaces> words;
  for (const std::string_view text : split(query, ' ')) {
    if (text.empty())
      continue;
    const SearchWords word(text);
    WordPlaces& places = words.emplace_back(WordPlaces{word.areIn({file})});
    for (const Pass& pass : process.passes)
      places.inPass.push_back(word.areIn({pass.name, pass.pipelineName}));
    for (const std::string& names : unitNames)
      places.inUnit.push_back(word.areIn({names}));
  }
  return words;
}

struct ProcessMatches {
  size_t process = 0;
  uint64_t count = 0;
  uint64_t first = 0;
  uint64_t last = 0;
  uint64_t slowest = 0;
  /// Of the slowest. A pass manager only counts where nothing else matches.
  std::pair<bool, uint64_t> isPassAndTime;
};

void writeJson(Json& json, const ProcessMatches& matches) {
  json.beginObject()
      .field("process", matches.process)
      .field("count", matches.count)
      .field("first", matches.first)
      .field("last", matches.last)
      .field("slowest", matches.slowest)
      .field("is_pass", matches.isPassAndTime.first)
      .field("time", matches.isPassAndTime.second)
      .endObject();
}

ProcessMatches findMatches(const Process& process, std::string_view file, std::string_view query) {
  const std::vector<WordPlaces> words = placesOfWords(process, file, query);
  ProcessMatches matches{process.index};
  for (size_t i = 0; i < process.steps.size(); ++i) {
    const Step& step = process.steps[i];
    const auto inStep = [&](const WordPlaces& word) {
      return word.inPass[static_cast<size_t>(step.pass)] ||
             word.inUnit[static_cast<size_t>(process.ownerOf(step.unit))];
    };
    if (std::ranges::none_of(words, inStep) ||
        !std::ranges::all_of(words, [&](auto& word) { return word.inFile || inStep(word); }))
      continue;
    matches.last = process.firstStepId + i;
    const std::pair weight(!process.pass(step.pass).container, step.duration().value_or(0));
    if (++matches.count == 1)
      matches.first = matches.last;
    if (matches.count == 1 || weight > matches.isPassAndTime)
      std::tie(matches.slowest, matches.isPassAndTime) = std::pair(matches.last, weight);
  }
  return matches;
}

} // namespace

std::string matchesAnswer(const Recording& recording, const Catalog& catalog,
                          std::string_view query) {
  std::vector<ProcessMatches> rows(recording.processCount());
  recording.visitInParallel([&](const Process& process) {
    rows[process.index] = findMatches(process, catalog.processes[process.index].file, query);
  });
  std::erase_if(rows, [](const ProcessMatches& row) { return row.count == 0; });
  return Json().beginObject().field("rows", rows).endObject().take();
}

std::string timelineAnswer(const Process& process) {
  const Axis axis(process);
  Json json;
  json.beginObject().key("threads").beginArray();
  for (const ThreadInfo& thread : process.threads)
    json.value(thread.name.empty() ? fmt::format("Thread {}", thread.systemId) : thread.name);
  json.endArray().key("passes").beginArray();
  for (const Pass& pass : process.passes)
    json.beginObject()
        .field("name", pass.name)
        .field("pipeline_name", pass.pipelineName)
        .field("container", pass.container)
        .endObject();
  std::vector<std::string> units;
  std::vector<std::string> aliases;
  aliases.reserve(process.units.size());
  for (const Unit& unit : process.units)
    aliases.push_back(otherNames(unit, units.emplace_back(shownName(unit))));
  json.endArray().field("units", units).field("aliases", aliases).key("phases").beginArray();
  for (const Phase& phase : process.phases)
    json.beginObject()
        .field("name", phase.name)
        .field("thread", phase.thread)
        .field("depth", phase.depth)
        .field("start", axis.placeOf(phase.start))
        .field("end", axis.placeOf(phase.end))
        .field("finished", phase.finished)
        .endObject();
  json.endArray().key("heap_times").beginArray();
  for (const HeapSample& sample : process.heap)
    json.value(sample.time);
  json.endArray().key("heap_bytes").beginArray();
  for (const HeapSample& sample : process.heap)
    json.value(sample.liveBytes);
  writeSteps(json.endArray().key("steps"), process, axis);
  return json.endObject().take();
}

} // namespace passtrace::view
