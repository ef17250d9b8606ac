// The IR and lineage lanes are the replay's, byte for byte. As they name units, the replay's units
// keep their ids too, and the original's events are rewritten to use them. Each change goes in just
// before the beginning or end of the step that followed it in the replay.

#include "replay/engine/merge.h"

#include "format/code_records.h"
#include "format/process_writer.h"
#include "model/chunk_writer.h"
#include "support/mapped_file.h"

namespace passtrace {
namespace {

using namespace format;

constexpr int fastCompression = -1;
constexpr size_t chunkSize = 256 << 10;

/// Follows which step each of a stream's records begins, ends or lies in.
class StepCursor {
public:
  StepCursor(const Process& process, uint32_t stream) : process_(process), next_{stream} {}

  StepIndex begin() {
    ++next_.ordinal;
    return open_.emplace_back(process_.resolve(next_));
  }
  StepIndex end(const RawRecord& record) {
    const uint32_t depth = record.as<StepEndRecord>().depth;
    const StepIndex ended = depth < open_.size() ? open_[depth] : noStep;
    open_.resize(std::min<size_t>(depth, open_.size()));
    return ended;
  }
  StepIndex innermost() const { return open_.empty() ? noStep : open_.back(); }

private:
  const Process& process_;
  StepRef next_;
  std::vector<StepIndex> open_;
};

template <typename Visit> void forEachIn(const StreamChunks& stream, const Visit& visit) {
  for (const Chunk& chunk : stream.chunks) {
    RecordReader reader(chunk.records);
    for (RawRecord record; reader.next(record);)
      visit(record);
  }
}

class Merger {
public:
  Merger(LoadedProcess original, LoadedProcess replay, std::span<const StepIndex> inReplay)
      : original_(original), replay_(replay), inReplay_(inReplay),
        replayEvents_(replay.file.read(Lane::Events)), refs_(replay.process.steps.size()),
        flags_(replay.process.steps.size()), units_(original.process.units.size()),
        unitCount_(replay.process.units.size()) {}

  std::string merge() && {
    FileHeader header{.startUnixNs = original_.file.startUnixNs()};
    header.checksum = checksumOf(header);
    bytes_ = bytesOf(header);
    for (const Lane lane : {Lane::Ir, Lane::Lineage})
      copyChunks(replay_.file, lane);
    for (const Lane lane : {Lane::Decisions, Lane::Gpu})
      copyChunks(original_.file, lane);
    mapSteps();
    collectFromReplay();
    const LaneContent events = original_.file.read(Lane::Events);
    for (const StreamChunks& stream : events.streams)
      rewrite(stream);
    return std::move(bytes_);
  }

private:
  /// Where a record of the replay goes, in the order of the replay's steps.
  enum Side : uint8_t { BeforeBegin, BeforeEnd, AfterEnd };
  struct Insertion {
    std::pair<StepIndex, Side> place;
    RawRecord record;
    /// The replay's step that made a change.
    StepIndex author = noStep;
  };

  void copyChunks(const ProcessFile& file, Lane lane) {
    const std::shared_ptr<const MappedFile> mapping = file.map();
    for (const ProcessFile::Entry& chunk : file.chunksOf(lane))
      if (chunk.tail.empty())
        bytes_.append(bytesOf(chunk.header))
            .append(mapping->bytes().substr(chunk.offset, chunk.header.storedSize));
      else
        bytes_ += makeChunk(chunk.header, chunk.tail, fastCompression);
  }

  void mapSteps() {
    const Process& process = original_.process;
    for (const ThreadInfo& thread : process.threads)
      for (uint32_t ordinal = 0; const StepIndex step : thread.steps) {
        ++ordinal;
        if (inReplay_[step] == noStep)
          continue;
        refs_[inReplay_[step]] = {thread.stream, ordinal};
        UnitId theirs = replay_.process.steps[inReplay_[step]].unit;
        for (UnitId ours = process.steps[step].unit;
             ours != UnitId::None && units_[static_cast<size_t>(ours)] == UnitId::None;
             ours = process.unit(ours).parent) {
          units_[static_cast<size_t>(ours)] = theirs;
          theirs = replay_.process.unit(theirs).parent;
        }
      }
  }

  /// The replay's memory is not kept, and so neither is what it says of that.
  bool isNew(const CaveatRecord& caveat) const {
    return caveat.name != "memory_not_counted" &&
           std::ranges::count(original_.process.caveats, caveat.name, &Caveat::name) == 0;
  }

  void collectFromReplay() {
    for (const StreamChunks& stream : replayEvents_.streams) {
      StepCursor cursor(replay_.process, stream.stream);
      std::vector<Insertion> waiting;
      StepIndex lastEnded = noStep;
      const auto placeWaiting = [&](StepIndex step, Side side) {
        for (Insertion& insertion : waiting)
          insertions_.emplace_back(insertion).place = {step, side};
        waiting.clear();
      };
      forEachIn(stream, [&](const RawRecord& record) {
        if (record.is<StepBeginRecord>()) {
          const StepIndex step = cursor.begin();
          flags_.at(step) = record.as<StepBeginRecord>().flags;
          placeWaiting(step, BeforeBegin);
        } else if (record.is<StepEndRecord>()) {
          placeWaiting(lastEnded = cursor.end(record), BeforeEnd);
        } else if (record.is<UnitRecord>()) {
          leading_.push_back(record);
        } else if (record.is<PropertyRecord>()) {
          if (record.as<PropertyRecord>().key == property::lineage)
            leading_.push_back(record);
        } else if (record.is<CaveatRecord>() && isNew(record.as<CaveatRecord>())) {
          waiting.push_back({.record = record});
        } else if (record.is<ChangeRecord>()) {
          const StepRef named = record.as<ChangeRecord>().step;
          const StepIndex author =
              named.stream != 0 ? replay_.process.resolve(named) : cursor.innermost();
          // A worker between two tasks may take its next one much later.
          const bool isForAnotherThread = cursor.innermost() == noStep && author != noStep;
          (isForAnotherThread ? insertions_ : waiting)
              .push_back({{author, BeforeEnd}, record, author});
        }
      });
      if (cursor.innermost() == noStep)
        placeWaiting(lastEnded, AfterEnd);
    }
    std::ranges::stable_sort(insertions_, {}, &Insertion::place);
  }

  void insert(ChunkWriter& out, uint64_t time, StepIndex step, Side side) const {
    if (step == noStep || inReplay_[step] == noStep)
      return;
    for (const Insertion& insertion : std::ranges::equal_range(
             insertions_, std::pair(inReplay_[step], side), {}, &Insertion::place)) {
      if (!insertion.record.is<ChangeRecord>()) {
        out.add({insertion.record.tag, time, insertion.record.fields});
        continue;
      }
      auto change = insertion.record.as<ChangeRecord>();
      change.step = insertion.author != noStep ? refs_[insertion.author] : StepRef{};
      out.add(time, change);
    }
  }

  /// Defines a unit that the replay lacks, such as a header, when it is first needed.
  UnitId unitFor(ChunkWriter& out, uint64_t time, UnitId id) {
    if (id == UnitId::None || units_[static_cast<size_t>(id)] != UnitId::None)
      return units_[static_cast<size_t>(id)];
    const Unit& unit = original_.process.unit(id);
    UnitRecord record{.parent = unitFor(out, time, unit.parent),
                      .kind = unit.kind,
                      .name = unit.name,
                      .level = unit.level,
                      .flags = (unit.isSymbol ? UnitRecord::Symbol : 0U) |
                               (unit.isPart ? UnitRecord::Part : 0U) |
                               (unit.isFile ? UnitRecord::File : 0U)};
    record.id = static_cast<UnitId>(unitCount_++);
    out.add(time, record);
    return units_[static_cast<size_t>(id)] = record.id;
  }

  void rewrite(const StreamChunks& stream) {
    ChunkWriter out(bytes_, Lane::Events, fastCompression, chunkSize);
    out.beginStream(stream.stream);
    for (const RawRecord& record : std::exchange(leading_, {}))
      out.add({record.tag, 0, record.fields});
    StepCursor cursor(original_.process, stream.stream);
    forEachIn(stream, [&](const RawRecord& record) {
      const uint64_t time = record.time;
      if (record.is<StepBeginRecord>()) {
        const StepIndex step = cursor.begin();
        auto begin = record.as<StepBeginRecord>();
        const StepIndex other = step != noStep ? inReplay_[step] : noStep;
        insert(out, time, step, BeforeBegin);
        begin.unit =
            other != noStep ? replay_.process.steps[other].unit : unitFor(out, time, begin.unit);
        // A step that the replay did not finish has no known result.
        if (other != noStep && (replay_.process.steps[other].status != StepStatus::Unfinished ||
                                original_.process.steps[step].status == StepStatus::Unfinished))
          begin.flags = flags_[other];
        out.add(time, begin);
      } else if (record.is<StepEndRecord>()) {
        const StepIndex step = cursor.end(record);
        insert(out, time, step, BeforeEnd);
        out.add(record);
        insert(out, time, step, AfterEnd);
      } else if (record.is<CounterRecord>()) {
        auto counter = record.as<CounterRecord>();
        counter.unit = unitFor(out, time, counter.unit);
        out.add(time, counter);
      } else if (record.is<PropertyRecord>()) {
        rewriteProperty(out, record);
      } else if (record.is<UnitRecord>()) {
        // Some of the frontend's units are in no step.
        if (const auto unit = record.as<UnitRecord>(); unit.level == Level::Frontend)
          unitFor(out, time, unit.id);
      } else if (!record.is<ChangeRecord>()) {
        out.add(record);
      }
    });
    out.flush();
  }

  void rewriteProperty(ChunkWriter& out, const RawRecord& record) const {
    const std::string_view key = record.as<PropertyRecord>().key;
    const bool isSetting =
        key == property::ir || key == property::lineage || key.starts_with(property::filterPrefix);
    if (!isSetting || replay_.process.properties.contains(key))
      out.add(record);
  }

  LoadedProcess original_;
  LoadedProcess replay_;
  std::span<const StepIndex> inReplay_;
  const LaneContent replayEvents_;
  /// By the replay's step: the original's step, and the flags that the replay gave it.
  std::vector<StepRef> refs_;
  std::vector<uint32_t> flags_;
  /// By the original's unit.
  std::vector<UnitId> units_;
  size_t unitCount_;
  /// The replay's records that go before all others.
  std::vector<RawRecord> leading_;
  std::vector<Insertion> insertions_;
  std::string bytes_;
};

} // namespace

std::string mergeReplay(LoadedProcess original, LoadedProcess replay,
                        std::span<const StepIndex> inReplay) {
  return Merger(original, replay, inReplay).merge();
}

} // namespace passtrace
