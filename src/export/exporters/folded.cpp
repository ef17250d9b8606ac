// Folded stacks for flame graphs: `tool;file;phase;pass;nested pass WEIGHT`.

#include "analysis/queries/cells.h"
#include "export/exporters/file_labels.h"
#include "export/exporters/output_file.h"
#include "export/exporters/registry.h"
#include "export/exporters/timeline.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace::exporters {
namespace {

/// Sequences of frames, each stored as a shorter one and a frame. 0 is the empty sequence.
class Paths {
public:
  using Id = uint32_t;

  Id extend(Id prefix, std::string_view frame) {
    const auto [entry, isNew] = ids_.try_emplace({prefix, frame}, links_.size());
    if (isNew)
      links_.push_back(entry->first);
    return entry->second;
  }

  /// Each frame with a `;` before it. The format has no escapes, so a frame's own `;` becomes `,`.
  std::string text(Id id) const {
    std::vector<std::string_view> frames;
    for (; id != 0; id = links_[id].first)
      frames.push_back(links_[id].second);
    std::string joined;
    for (; !frames.empty(); frames.pop_back()) {
      std::string frame = frames.back().empty() ? "(unnamed)" : printable(frames.back());
      std::ranges::replace(frame, ';', ',');
      joined.append(";").append(frame);
    }
    return joined;
  }

private:
  std::map<std::pair<Id, std::string_view>, Id> ids_;
  std::vector<std::pair<Id, std::string_view>> links_{1};
};

/// A time from which the same phases are open on a thread.
struct Stretch {
  uint64_t start = 0;
  Paths::Id phases = 0;
  /// How much of it no step covers.
  uint64_t idle = 0;
};

std::vector<std::vector<Stretch>> stretchesByThread(const Process& process, Paths& paths) {
  std::vector<std::multimap<uint64_t, size_t>> edges(process.threads.size());
  for (size_t i = 0; i < process.phases.size(); ++i)
    for (const uint64_t time : {process.phases[i].start, process.phases[i].end})
      edges[process.phases[i].thread].emplace(time, i);

  std::vector<std::vector<Stretch>> all;
  for (const auto& threadEdges : edges) {
    std::vector<Stretch>& stretches = all.emplace_back(1);
    std::set<size_t> open;
    for (const auto& [time, phase] : threadEdges) {
      if (!open.insert(phase).second)
        open.erase(phase);
      Paths::Id path = 0;
      for (const size_t index : open)
        path = paths.extend(path, process.phases[index].name);
      stretches.back().idle = time - stretches.back().start;
      stretches.push_back({time, path});
    }
  }
  return all;
}

std::vector<Stretch>::iterator stretchAt(std::vector<Stretch>& stretches, uint64_t time) {
  return std::prev(std::ranges::upper_bound(stretches, time, {}, &Stretch::start));
}

void cover(std::vector<Stretch>& stretches, uint64_t start, uint64_t end) {
  for (auto it = stretchAt(stretches, start); it + 1 != stretches.end() && it->start < end; ++it)
    it->idle -= std::min(it->idle, std::min(end, it[1].start) - std::max(start, it->start));
}

void writeProcess(OutputFile& file, const Process& process, const FileLabels& labels) {
  const std::string_view unit = timeUnit(process);
  const bool countsSteps = unit == "steps";
  std::string tool = process.tool;
  for (const std::string_view detail : {process.property(format::property::device), unit})
    if (!detail.empty())
      tool.append(" [").append(detail).append("]");

  Paths paths;
  const Paths::Id root = paths.extend(0, tool);
  std::map<std::string_view, Paths::Id> sources{{"", root}};
  const auto sourceOf = [&](UnitId id) {
    const auto [source, isNew] = sources.try_emplace(process.fileOf(id));
    if (isNew)
      source->second = paths.extend(root, labels.of(process, source->first));
    return source->second;
  };
  std::vector<std::vector<Stretch>> stretches = stretchesByThread(process, paths);
  // By source, phases and passes.
  std::map<std::tuple<Paths::Id, Paths::Id, Paths::Id>, uint64_t> weights;
  std::vector<Paths::Id> passes(process.steps.size());
  std::vector<uint32_t> rootThreads(process.steps.size());
  for (StepIndex i = 0; i < process.steps.size(); ++i) {
    const Step& step = process.steps[i];
    const bool isRoot = step.parent == noStep;
    passes[i] = paths.extend(isRoot ? 0 : passes[step.parent], frameName(process, step));
    rootThreads[i] = isRoot ? step.thread : rootThreads[step.parent];
    if (isRoot || process.steps[step.parent].thread != step.thread)
      cover(stretches[step.thread], step.start, step.end);
    const Paths::Id phases = stretchAt(stretches[rootThreads[i]], step.start)->phases;
    const bool cutShort = step.status == StepStatus::Unfinished;
    const Paths::Id leaf = cutShort ? paths.extend(passes[i], "(unfinished)") : passes[i];
    const uint64_t time = step.timed ? step.self : 0;
    weights[{sourceOf(step.unit), phases, leaf}] += countsSteps ? 1 : time;
  }
  for (const std::vector<Stretch>& thread : stretches)
    for (const Stretch& stretch : thread)
      if (stretch.phases != 0 && !countsSteps)
        weights[{sourceOf(UnitId::None), stretch.phases, 0}] += stretch.idle;

  for (const auto& [key, weight] : weights) {
    const auto [source, phases, steps] = key;
    if (weight != 0)
      file.write(paths.text(source).substr(1) + paths.text(phases) + paths.text(steps) + " " +
                 std::to_string(weight) + "\n");
  }
}

std::vector<Caveat> writeFolded(const Recording& recording, const std::filesystem::path& output,
                                Secrets secrets) {
  OutputFile file(output);
  const FileLabels labels(recording);
  std::vector<Caveat> caveats = visitInOrder(
      recording, secrets, [&](const Process& process) { writeProcess(file, process, labels); });
  file.finish();
  return caveats;
}

const Registration registration("folded", {"stacks for a flame graph", writeFolded});

} // namespace
} // namespace passtrace::exporters
