#include "model/load_process.h"

#include "format/lane_reader.h"
#include "format/lost_ir.h"
#include "format/severities.h"
#include "model/nesting.h"
#include "model/open_steps.h"
#include "support/system.h"

#include <algorithm>
#include <queue>

namespace passtrace {
namespace {

using namespace format;

constexpr uint32_t maxUnitDepth = 1000;

/// One stream while its records are merged with the others'.
struct Track {
  std::span<const ProcessFile::Entry> unread;
  LaneReader::Losses losses;
  uint32_t thread = 0;
  std::string buffer;
  RecordReader reader{{}};
  RawRecord record;
  /// By depth. `noStep` stands for a step whose beginning was lost.
  std::vector<StepIndex> open;
  StepIndex lastEnded = noStep;
  uint32_t openPhases = 0;
  bool hadGap = false;

  StepIndex innermost() const { return open.empty() ? noStep : open.back(); }
};

class Loader {
public:
  Loader(const ProcessFile& file, std::optional<StepIndex> only, ReadUntil until)
      : lane_(file, Lane::Events), only_(only), mayStop_(until == ReadUntil::StepEnds),
        // Lost chunks may have defined ids too. The bound keeps a wild one from using up memory.
        idLimit_(lane_.rawSize() / 4 + 100'000), stepLimit_(file.stepCount()),
        wasBeingWritten_(file.wasBeingWritten()) {
    process_.startUnixNs = file.startUnixNs();
    process_.caveats = file.caveats();
    // The count is only what the headers claim.
    const size_t expected = std::min<size_t>(stepLimit_, size_t{1} << 22);
    only_ ? parents_.reserve(expected) : process_.steps.reserve(expected);
    process_.units.reserve(std::min<size_t>(expected / 4, size_t{1} << 16));
  }

  Process load() && {
    mergeStreams();
    process_.isReadInPart = stopped_;
    // One that has ended since its file was opened lacks its end here, but was not killed.
    if (process_.state != ProcessState::Finished &&
        (wasBeingWritten_ ||
         (process_.host == hostName() && processStartTicks(process_.pid) == startTicks_)))
      process_.state = ProcessState::Running;
    linkAcrossThreads();
    if (!only_)
      measureOpenSteps(process_, ends_);
    closeWhatIsOpen();
    limitUnitDepth();
    only_ ? renumberForOneStep() : deriveFromNesting(process_.steps);
    return std::move(process_);
  }

private:
  void mergeStreams() {
    std::vector<Track> tracks;
    for (std::span rest = lane_.chunks(); !rest.empty();) {
      const uint32_t stream = rest.front().header.stream;
      const std::span own(rest.begin(), std::ranges::partition_point(rest, [&](const auto& chunk) {
                            return chunk.header.stream == stream;
                          }));
      rest = rest.subspan(own.size());
      tracks.push_back({own, {lane_, process_.caveats}, static_cast<uint32_t>(tracks.size())});
      process_.threads.push_back({stream});
    }
    ends_.resize(tracks.size());
    const auto later = [](const Track* a, const Track* b) {
      return std::pair(a->record.time, a->thread) > std::pair(b->record.time, b->thread);
    };
    std::priority_queue<Track*, std::vector<Track*>, decltype(later)> waiting(later);
    for (Track& track : tracks)
      if (advance(track))
        waiting.push(&track);
    while (!waiting.empty() && !stopped_) {
      Track& track = *waiting.top();
      waiting.pop();
      bool more = true;
      while (more && (waiting.empty() || !later(&track, waiting.top()))) {
        take(track);
        more = !stopped_ && advance(track);
      }
      if (more)
        waiting.push(&track);
    }
    for (Track& track : tracks) {
      ends_[track.thread].open = std::move(track.open);
      ends_[track.thread].lastRecordNs = track.record.time;
    }
  }

  [[gnu::always_inline]] bool advance(Track& track) {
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
      if (!openNextChunk(track, gap))
        return false;
    }
    track.record.time = std::max(track.record.time, previousTime);
    return true;
  }

  [[gnu::noinline]] bool openNextChunk(Track& track, bool afterGap) {
    while (!track.unread.empty()) {
      const ProcessFile::Entry& chunk = track.unread.front();
      track.unread = track.unread.subspan(1);
      const std::optional<std::string_view> records = lane_.read(chunk, track.buffer);
      if (!records) {
        track.losses.noteDamaged();
        continue;
      }
      track.reader = RecordReader(*records);
      if (track.losses.followsGap(chunk.header) || afterGap) {
        // Which of the open steps ended in the gap is unknown.
        track.open.clear();
        track.hadGap = true;
      }
      return true;
    }
    track.buffer = std::string();
    return false;
  }

  [[gnu::noinline]] void noteMalformed(const Malformed& problem) {
    addCaveat(process_.caveats, {"malformed_records", problem.what()});
  }

  void take(Track& track) {
    process_.end = std::max(process_.end, track.record.time);
    try {
      if (track.record.is<StepBeginRecord>())
        beginStep(track);
      else if (track.record.is<StepEndRecord>())
        endStep(track);
      else
        dispatch<ChangeRecord, UnitRecord, PassRecord, HeapRecord, CounterRecord, PhaseBeginRecord,
                 PhaseEndRecord, DiagnosticRecord, CaveatRecord, ThreadRecord, PropertyRecord,
                 ProcessRecord, ProcessEndRecord, LastSeenRecord>(track);
    } catch (const Malformed& problem) {
      noteMalformed(problem);
    }
  }

  /// A record of a later version matches none of these, and is passed over.
  template <typename... Records> [[gnu::noinline]] void dispatch(Track& track) {
    (void)((track.record.is<Records>() && (add(track, track.record.as<Records>()), true)) || ...);
  }

  template <typename T, typename Id> T& slot(std::vector<T>& table, Id id) const {
    const auto index = static_cast<size_t>(id);
    if (index >= table.size())
      extend(table, index);
    return table[index];
  }

  template <typename T> [[gnu::noinline]] void extend(std::vector<T>& table, size_t index) const {
    if (index > idLimit_)
      throw Malformed("an id is out of range");
    table.resize(index + 1);
  }

  /// Null for a step that is not kept.
  Step* stepAt(StepIndex index) {
    if (index == noStep || (only_ && index != *only_))
      return nullptr;
    return &process_.steps[only_ ? 0 : index];
  }

  void beginStep(Track& track) {
    const auto begin = track.record.as<StepBeginRecord>();
    if (begin.depth >= maxStepDepth)
      throw Malformed("steps nest more than 10,000 deep");
    if (stepCount_ >= stepLimit_)
      throw Malformed("a chunk holds more steps than its header says");
    slot(process_.passes, begin.pass);
    slot(process_.units, begin.unit);
    if (track.open.size() != begin.depth)
      track.open.resize(begin.depth, noStep);
    const StepIndex index = stepCount_++;
    if (only_)
      parents_.push_back(track.innermost());
    if (!only_ || index == *only_) {
      Step& step = process_.steps.emplace_back();
      step.pass = begin.pass;
      step.unit = begin.unit;
      step.parent = track.innermost();
      step.thread = track.thread;
      step.start = track.record.time;
      step.before = process_.lastMoment();
      step.timed = (begin.flags & StepBeginRecord::Untimed) == 0;
      step.irWatched = (begin.flags & StepBeginRecord::IrWatched) != 0;
      step.skipped = (begin.flags & StepBeginRecord::Skipped) != 0;
      step.inputKnown = (begin.flags & StepBeginRecord::InputKnown) != 0;
      step.outputKnown = (begin.flags & StepBeginRecord::OutputKnown) != 0;
    }
    track.open.push_back(index);
    if (!track.hadGap)
      process_.threads[track.thread].steps.push_back(index);
    if (begin.parent.stream != 0)
      foreignParents_.emplace_back(index, begin.parent);
  }

  void endStep(Track& track) {
    // The depth comes first, and is all that matters of a step that is not kept.
    const std::string_view fields = track.record.fields;
    const uint32_t depth = fields.empty() ? 0 : Cursor(fields).varint();
    if (depth >= track.open.size())
      return;
    if (Step* step = stepAt(track.open[depth])) {
      const auto end = track.record.as<StepEndRecord>();
      step->end = track.record.time;
      step->after = process_.lastMoment();
      step->status = end.status;
      step->self = end.overheadNs;
      step->waited = end.waitedNs;
      step->hasMemory = end.hasMemory;
      step->memory = end.memory;
      finishedSteps_ += end.status != StepStatus::Unfinished ? 1 : 0;
      stopped_ = mayStop_;
    }
    track.lastEnded = track.open[depth];
    track.open.erase(track.open.begin() + depth, track.open.end());
  }

  void add(Track& track, const ChangeRecord& change) {
    Unit& unit = slot(process_.units, change.unit);
    if (change.kind == ChangeKind::Earlier) {
      if (!unit.changes.empty() && !track.hadGap)
        process_.changes[unit.changes.back()].version = change.version;
      return;
    }
    // A later record may give it a version after all.
    if (change.version == 0 && change.kind != ChangeKind::Deleted)
      mayStop_ = false;
    StepIndex step = change.step.stream != 0 ? process_.resolve(change.step) : track.innermost();
    if (change.kind == ChangeKind::Seen)
      step = noStep;
    unit.changes.push_back(process_.changes.size());
    process_.changes.push_back({change.unit, step, change.version, change.size, change.kind});
    if (change.kind == ChangeKind::Renamed || !change.newName.empty())
      unit.renames.emplace_back(process_.lastMoment(), change.newName);
    if (Step* author = stepAt(step))
      author->changedItself = true;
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
    if (diagnostic.severity == severity::skipped) {
      if (Step* step = stepAt(track.innermost()))
        step->skipped = true;
      return;
    }
    const bool afterStep = diagnostic.severity == severity::verifier;
    if (Step* step = afterStep ? stepAt(track.lastEnded) : nullptr)
      step->status = StepStatus::Failed;
    process_.diagnostics.push_back({afterStep ? track.lastEnded : track.innermost(),
                                    std::string(diagnostic.severity),
                                    std::string(diagnostic.text)});
  }

  void add(Track& track, const CaveatRecord& caveat) {
    if (caveat.name == caveat::outOfMemory)
      for (const StepIndex open : track.open)
        if (Step* step = stepAt(open))
          step->irWatched = false;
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

  void add(Track& track, const LastSeenRecord& seen) { ends_[track.thread].lastSeen = seen; }

  void closeWhatIsOpen() {
    if (finishedSteps_ < process_.steps.size())
      for (Step& step : process_.steps)
        if (step.status == StepStatus::Unfinished) {
          step.after = process_.lastMoment();
          // The others may have ended in a lost chunk, at any time.
          step.end = step.atLeast ? step.end : process_.end;
          step.timed &= step.atLeast;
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
        (only_ ? parents_[child] : process_.steps[child].parent) = parent;
  }

  void renumberForOneStep() {
    // From here on it holds each step's new index. Parents come first.
    std::vector<StepIndex>& indexes = parents_;
    for (StepIndex i = 0; i < indexes.size(); ++i)
      indexes[i] = i == *only_ ? 0 : indexes[i] == noStep ? noStep : indexes[indexes[i]];
    const auto renumber = [&](StepIndex& step) { step = step == noStep ? noStep : indexes[step]; };
    for (Change& change : process_.changes)
      renumber(change.step);
    for (Diagnostic& diagnostic : process_.diagnostics)
      renumber(diagnostic.step);
    for (ThreadInfo& thread : process_.threads)
      thread.steps = std::vector<StepIndex>(std::ranges::binary_search(thread.steps, *only_));
    for (Step& step : process_.steps) {
      step.parent = noStep;
      step.timed = false;
    }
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

  LaneReader lane_;
  std::optional<StepIndex> only_;
  bool mayStop_ = false;
  bool stopped_ = false;
  size_t idLimit_ = 0;
  size_t stepLimit_ = 0;
  bool wasBeingWritten_ = false;
  Process process_;
  StepIndex stepCount_ = 0;
  size_t finishedSteps_ = 0;
  /// Of every step, where only one is kept.
  std::vector<StepIndex> parents_;
  uint64_t startTicks_ = 0;
  std::vector<StreamEnd> ends_;
  std::vector<std::pair<StepIndex, StepRef>> foreignParents_;
  std::map<std::string, std::vector<std::pair<size_t, Track*>>> openPhases_;
  std::vector<bool> openEnded_;
};

} // namespace

Process loadProcess(const ProcessFile& file) {
  return Loader(file, std::nullopt, ReadUntil::ProcessEnds).load();
}

Process loadOneStep(const ProcessFile& file, StepIndex step, ReadUntil until) {
  return Loader(file, step, until).load();
}

} // namespace passtrace
