#include "model/load_process.h"

#include "model/nesting.h"
#include "support/system.h"

#include <algorithm>
#include <queue>

namespace passtrace {
namespace {

using namespace format;

constexpr uint32_t maxUnitDepth = 1000;

/// One stream while its records are merged with the others'.
struct Track {
  const StreamChunks* source = nullptr;
  uint32_t thread = 0;
  size_t nextChunk = 0;
  RecordReader reader{{}};
  RawRecord record;
  /// By depth. `noStep` stands for a step whose beginning was lost.
  std::vector<StepIndex> open;
  uint32_t openPhases = 0;
  bool hadGap = false;

  StepIndex innermost() const { return open.empty() ? noStep : open.back(); }
};

class Loader {
public:
  explicit Loader(const ProcessFile& file) : content_(file.read(Lane::Events)) {
    process_.startUnixNs = file.startUnixNs();
    process_.caveats = file.caveats();
    for (const Caveat& caveat : content_.caveats)
      addCaveat(process_.caveats, caveat);
    size_t bytes = 0;
    for (const StreamChunks& stream : content_.streams)
      for (const Chunk& chunk : stream.chunks)
        bytes += chunk.records.size();
    // Lost chunks may have defined ids too. The bound keeps a wild one from using up memory.
    idLimit_ = bytes / 4 + 100'000;
    stepLimit_ = file.stepCount();
    process_.steps.reserve(std::min<size_t>(stepLimit_, bytes / 3));
  }

  Process load() && {
    mergeStreams();
    closeWhatIsOpen();
    linkAcrossThreads();
    limitUnitDepth();
    deriveFromNesting(process_.steps);
    if (process_.state != ProcessState::Finished && process_.host == hostName() &&
        processStartTicks(process_.pid) == startTicks_)
      process_.state = ProcessState::Running;
    return std::move(process_);
  }

private:
  void mergeStreams() {
    std::vector<Track> tracks(content_.streams.size());
    const auto later = [](const Track* a, const Track* b) {
      return std::pair(a->record.time, a->thread) > std::pair(b->record.time, b->thread);
    };
    std::priority_queue<Track*, std::vector<Track*>, decltype(later)> waiting(later);
    for (uint32_t i = 0; i < tracks.size(); ++i) {
      tracks[i].source = &content_.streams[i];
      tracks[i].thread = i;
      process_.threads.push_back({content_.streams[i].stream});
      if (advance(tracks[i]))
        waiting.push(&tracks[i]);
    }
    while (!waiting.empty()) {
      Track& track = *waiting.top();
      waiting.pop();
      bool more = true;
      while (more && (waiting.empty() || !later(&track, waiting.top()))) {
        take(track);
        more = advance(track);
      }
      if (more)
        waiting.push(&track);
    }
  }

  bool advance(Track& track) {
    const uint64_t previousTime = track.record.time;
    for (;;) {
      bool gap = false;
      try {
        if (track.reader.next(track.record))
          break;
      } catch (const Malformed& problem) {
        noteMalformed(problem);
        gap = true;
      }
      if (track.nextChunk == track.source->chunks.size())
        return false;
      const Chunk& chunk = track.source->chunks[track.nextChunk++];
      track.reader = RecordReader(chunk.records);
      if (gap || chunk.afterGap) {
        // Which of the open steps ended in the gap is unknown.
        track.open.clear();
        track.hadGap = true;
      }
    }
    track.record.time = std::max(track.record.time, previousTime);
    return true;
  }

  void noteMalformed(const Malformed& problem) {
    addCaveat(process_.caveats, {"malformed_records", problem.what()});
  }

  void take(Track& track) {
    process_.end = std::max(process_.end, track.record.time);
    try {
      dispatch<StepBeginRecord, StepEndRecord, ChangeRecord, UnitRecord, PassRecord, HeapRecord,
               CounterRecord, PhaseBeginRecord, PhaseEndRecord, DiagnosticRecord, CaveatRecord,
               ThreadRecord, PropertyRecord, ProcessRecord, ProcessEndRecord>(track);
    } catch (const Malformed& problem) {
      noteMalformed(problem);
    }
  }

  /// A record of a later version matches none of these, and is passed over.
  template <typename... Records> void dispatch(Track& track) {
    (void)((track.record.is<Records>() && (add(track, track.record.as<Records>()), true)) || ...);
  }

  template <typename T, typename Id> T& slot(std::vector<T>& table, Id id) const {
    const auto index = static_cast<size_t>(id);
    if (index >= table.size()) {
      if (index > idLimit_)
        throw Malformed("an id is out of range");
      table.resize(index + 1);
    }
    return table[index];
  }

  void add(Track& track, const StepBeginRecord& begin) {
    if (begin.depth >= maxStepDepth)
      throw Malformed("steps nest more than 10,000 deep");
    if (process_.steps.size() >= stepLimit_)
      throw Malformed("a chunk holds more steps than its header says");
    slot(process_.passes, begin.pass);
    slot(process_.units, begin.unit);
    track.open.resize(begin.depth, noStep);
    const auto index = static_cast<StepIndex>(process_.steps.size());
    process_.steps.push_back({.pass = begin.pass,
                              .unit = begin.unit,
                              .parent = track.innermost(),
                              .thread = track.thread,
                              .start = track.record.time,
                              .before = process_.lastMoment(),
                              .timed = (begin.flags & StepBeginRecord::Untimed) == 0,
                              .irWatched = (begin.flags & StepBeginRecord::IrWatched) != 0,
                              .skipped = (begin.flags & StepBeginRecord::Skipped) != 0,
                              .inputKnown = (begin.flags & StepBeginRecord::InputKnown) != 0,
                              .outputKnown = (begin.flags & StepBeginRecord::OutputKnown) != 0});
    track.open.push_back(index);
    if (!track.hadGap)
      process_.threads[track.thread].steps.push_back(index);
    if (begin.parent.stream != 0)
      foreignParents_.emplace_back(index, begin.parent);
  }

  void add(Track& track, const StepEndRecord& end) {
    if (end.depth >= track.open.size())
      return;
    if (const StepIndex index = track.open[end.depth]; index != noStep) {
      Step& step = process_.steps[index];
      step.end = track.record.time;
      step.after = process_.lastMoment();
      step.status = end.status;
      step.self = end.overheadNs;
      step.hasMemory = end.hasMemory;
      step.memory = end.memory;
    }
    track.open.resize(end.depth);
  }

  void add(Track& track, const ChangeRecord& change) {
    Unit& unit = slot(process_.units, change.unit);
    if (change.kind == ChangeKind::Earlier) {
      if (!unit.changes.empty() && !track.hadGap)
        process_.changes[unit.changes.back()].version = change.version;
      return;
    }
    StepIndex step = change.step.stream != 0 ? process_.resolve(change.step) : track.innermost();
    if (change.kind == ChangeKind::Seen)
      step = noStep;
    unit.changes.push_back(process_.changes.size());
    process_.changes.push_back({change.unit, step, change.version, change.size, change.kind});
    if (change.kind == ChangeKind::Renamed || !change.newName.empty())
      unit.renames.emplace_back(process_.lastMoment(), change.newName);
    if (step != noStep)
      process_.steps[step].changedItself = true;
  }

  void add(Track& /*track*/, const UnitRecord& record) {
    if (record.id == UnitId::None || record.parent >= record.id)
      throw Malformed("a unit is older than its parent");
    for (const UnitId member : record.members)
      slot(process_.units, member);
    Unit& unit = slot(process_.units, record.id);
    unit.parent = record.parent;
    unit.kind = record.kind;
    unit.name = record.name;
    unit.level = record.level;
    unit.isSymbol = (record.flags & UnitRecord::Symbol) != 0;
    unit.isPart = (record.flags & UnitRecord::Part) != 0;
    unit.isFile = (record.flags & UnitRecord::File) != 0;
    unit.members = record.members;
  }

  void add(Track& /*track*/, const PassRecord& pass) {
    slot(process_.passes, pass.id) = {std::string(pass.name), std::string(pass.pipelineName),
                                      std::string(pass.pipelineText), pass.level, pass.container};
  }

  void add(Track& track, const HeapRecord& heap) {
    process_.heap.push_back({track.record.time, heap.liveBytes});
  }

  void add(Track& /*track*/, const CounterRecord& counter) {
    slot(process_.units, counter.unit);
    process_.counters.push_back({std::string(counter.name), counter.unit, counter.value});
  }

  void add(Track& track, const PhaseBeginRecord& begin) {
    openPhases_[std::string(begin.name)].emplace_back(process_.phases.size(), &track);
    const uint64_t time = track.record.time;
    process_.phases.push_back({.name = std::string(begin.name),
                               .thread = track.thread,
                               .start = time - std::min(time, begin.earlierNs),
                               .depth = track.openPhases++});
    openEnded_.push_back(begin.openEnded);
  }

  void add(Track& track, const PhaseEndRecord& end) {
    auto& open = openPhases_[std::string(end.name)];
    if (open.empty()) {
      addCaveat(process_.caveats, {"unbalanced_phase",
                                   "phase '" + std::string(end.name) + "' ended but never began"});
      return;
    }
    auto match = std::find_if(open.rbegin(), open.rend(),
                              [&](const auto& entry) { return entry.second == &track; });
    if (match == open.rend())
      match = open.rbegin();
    Phase& phase = process_.phases[match->first];
    phase.end = std::max(phase.start, track.record.time);
    phase.finished = true;
    if (end.hasMemory)
      phase.memory = end.memory;
    --match->second->openPhases;
    open.erase(std::next(match).base());
  }

  void add(Track& track, const DiagnosticRecord& diagnostic) {
    process_.diagnostics.push_back(
        {track.innermost(), std::string(diagnostic.severity), std::string(diagnostic.text)});
  }

  void add(Track& /*track*/, const CaveatRecord& caveat) {
    addCaveat(process_.caveats,
              {std::string(caveat.name), std::string(caveat.explanation), caveat.count});
  }

  void add(Track& track, const ThreadRecord& thread) {
    process_.threads[track.thread].systemId = thread.systemId;
    process_.threads[track.thread].name = thread.name;
  }

  void add(Track& /*track*/, const PropertyRecord& property) {
    process_.properties[std::string(property.key)] = property.value;
  }

  void add(Track& /*track*/, const ProcessRecord& record) {
    process_.tool = record.tool;
    process_.pid = record.pid;
    process_.command.assign(record.command.begin(), record.command.end());
    process_.directory = record.directory;
    process_.host = record.host;
    process_.user = record.user;
    startTicks_ = record.startTicks;
  }

  void add(Track& /*track*/, const ProcessEndRecord& end) {
    process_.state = ProcessState::Finished;
    if (end.hasMemory)
      process_.memory = end.memory;
  }

  void closeWhatIsOpen() {
    for (Step& step : process_.steps)
      if (step.status == StepStatus::Unfinished) {
        step.end = process_.end;
        step.after = process_.lastMoment();
        step.timed = false;
      }
    const bool finished = process_.state == ProcessState::Finished;
    for (size_t i = 0; i < process_.phases.size(); ++i) {
      Phase& phase = process_.phases[i];
      if (phase.finished)
        continue;
      phase.end = process_.end;
      phase.finished = finished && openEnded_[i];
      if (finished && !openEnded_[i])
        addCaveat(process_.caveats,
                  {"unbalanced_phase", "phase '" + phase.name + "' began but never ended"});
    }
  }

  void linkAcrossThreads() {
    for (const auto& [child, ref] : foreignParents_)
      if (const StepIndex parent = process_.resolve(ref); parent < child)
        process_.steps[child].parent = parent;
  }

  void limitUnitDepth() {
    std::vector<uint32_t> depths(process_.units.size());
    for (size_t i = 1; i < depths.size(); ++i) {
      depths[i] = depths[static_cast<size_t>(process_.units[i].parent)] + 1;
      if (depths[i] <= maxUnitDepth)
        continue;
      process_.units[i].parent = UnitId::None;
      depths[i] = 1;
      addCaveat(process_.caveats, {"units_too_deep", "breadcrumbs are cut at 1,000 levels"});
    }
  }

  LaneContent content_;
  Process process_;
  size_t idLimit_ = 0;
  size_t stepLimit_ = 0;
  uint64_t startTicks_ = 0;
  std::vector<std::pair<StepIndex, StepRef>> foreignParents_;
  std::map<std::string, std::vector<std::pair<size_t, Track*>>> openPhases_;
  std::vector<bool> openEnded_;
};

} // namespace

Process loadProcess(const ProcessFile& file) {
  return Loader(file).load();
}

bool isAlive(const ProcessFile& file) {
  LaneContent events = file.read(Lane::Events);
  bool alive = true;
  forEachRecord(events, [&](uint32_t /*stream*/, const RawRecord& record) {
    if (!record.is<ProcessRecord>())
      return;
    const auto process = record.as<ProcessRecord>();
    alive = process.host != hostName() || processStartTicks(process.pid) == process.startTicks;
  });
  return alive;
}

} // namespace passtrace
