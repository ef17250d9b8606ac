#include "model/ir_store.h"

#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {

using namespace format;

IrStore::IrStore(const ProcessFile& file, const Process& process)
    : IrStore(file.read(Lane::Ir), process) {}

IrStore::IrStore(LaneContent content, const Process& process)
    : process_(process), content_(std::move(content)), units_(process.units.size()) {
  size_t bytes = 0;
  for (const StreamChunks& stream : content_.streams)
    for (const Chunk& chunk : stream.chunks)
      bytes += chunk.records.size();
  entries_.reserve(bytes / 16);
  for (const StreamChunks& stream : content_.streams)
    try {
      // Other streams' ids may lie in chunks that were lost.
      indexStream(stream, bytes / 3 + 1'000'000);
    } catch (const Malformed& problem) {
      addCaveat(content_.caveats, {"malformed_records", problem.what()});
    }
}

void IrStore::indexStream(const StreamChunks& stream, size_t idLimit) {
  uint64_t id = 0;
  std::vector<std::pair<FragmentId, std::string_view>> replacements;
  for (const Chunk& chunk : stream.chunks) {
    // Ids are relative, and each version builds on the last, so nothing after a gap can be trusted.
    if (chunk.afterGap)
      return;
    RecordReader reader(chunk.records);
    for (RawRecord record; reader.next(record);) {
      if (record.is<VersionRecord>()) {
        const auto [unit, version, edits] = record.as<VersionRecord>();
        // The events that announce a version may be lost, and it is then of no use.
        if (static_cast<size_t>(unit) >= units_.size() || version == 0 ||
            version > process_.unit(unit).changes.size())
          continue;
        auto& known = units_[static_cast<size_t>(unit)].edits;
        known.reserve(process_.unit(unit).changes.size());
        known.resize(std::max<size_t>(known.size(), version));
        known[version - 1] = edits;
        for (const auto& [replaced, fields] : replacements)
          later_[replaced].push_back({momentOf(unit, version), fields});
        replacements.clear();
      } else if (record.is<FragmentRecord>() || record.is<DefinitionRecord>()) {
        id += record.fields.empty() ? 0 : unzigzag(Cursor(record.fields).varint());
        if (id > idLimit)
          throw Malformed("a fragment's id is out of range");
        if (id == entries_.size())
          entries_.emplace_back();
        else if (id > entries_.size())
          entries_.resize(id + 1);
        Entry& entry = entries_[id];
        if (record.is<FragmentRecord>()) {
          const std::string_view body = record.as<FragmentRecord>().body;
          entry = {body.data(), static_cast<uint32_t>(body.size()), Entry::Fragment, entry.hasMore};
        } else if (record.as<DefinitionRecord>().replaces) {
          entry.hasMore = true;
          replacements.emplace_back(static_cast<FragmentId>(id), record.fields);
        } else if (entry.kind == Entry::Fragment) {
          entry.hasMore = true;
          later_[static_cast<FragmentId>(id)].push_back({Moment{}, record.fields});
        } else {
          entry = {record.fields.data(), static_cast<uint32_t>(record.fields.size()),
                   Entry::Definition, entry.hasMore};
        }
      }
    }
  }
}

Moment IrStore::momentOf(UnitId unit, uint32_t version) const {
  for (const uint32_t change : std::span(process_.unit(unit).changes).subspan(version - 1))
    if (process_.changes[change].version == version)
      return static_cast<Moment>(change + 1);
  return static_cast<Moment>(UINT32_MAX);
}

bool IrStore::keptAt(UnitId unit, Moment moment) const {
  const Change* change = process_.changeAt(unit, moment);
  return change != nullptr && change->version != 0;
}

const UnitLines& IrStore::linesAt(UnitId unit, Moment moment) {
  if (!keptAt(unit, moment))
    fail("the IR of {} was not kept", printable(process_.labelAt(unit, moment)));
  const uint32_t wanted = process_.changeAt(unit, moment)->version;
  Replay& replay = units_[static_cast<size_t>(unit)];
  if (replay.version > wanted) {
    replay.lines = {};
    replay.version = 0;
  }
  while (replay.version < wanted) {
    if (replay.version >= replay.edits.size() || !replay.edits[replay.version])
      fail("the IR of {} at this step was lost with a cut or damaged part of the recording",
           printable(process_.labelAt(unit, moment)));
    // If the edits are malformed, the next call must start afresh.
    const uint32_t next = std::exchange(replay.version, UINT32_MAX) + 1;
    replay.lines.apply(*replay.edits[next - 1]);
    replay.version = next;
  }
  return replay.lines;
}

std::optional<std::string_view> IrStore::fragment(FragmentId id) const {
  const auto index = static_cast<size_t>(id);
  if (index >= entries_.size() || entries_[index].kind == Entry::Missing)
    fail("part of this IR was lost with a cut or damaged part of the recording");
  const Entry& entry = entries_[index];
  return entry.kind == Entry::Fragment ? std::optional(entry.view()) : std::nullopt;
}

std::optional<DefinitionRecord> IrStore::definition(FragmentId id, Moment moment) const {
  const auto index = static_cast<size_t>(id);
  if (index >= entries_.size())
    return std::nullopt;
  const Entry& entry = entries_[index];
  std::optional<std::string_view> fields;
  if (entry.kind == Entry::Definition)
    fields = entry.view();
  if (const auto more = entry.hasMore ? later_.find(id) : later_.end(); more != later_.end())
    for (Moment newest{}; const Later& later : more->second)
      if (later.since <= moment && later.since >= newest) {
        newest = later.since;
        fields = later.fields;
      }
  if (!fields)
    return std::nullopt;
  const auto record = decodeFields<DefinitionRecord>(*fields);
  // A section from a later version has no place in our text.
  return static_cast<size_t>(record.section) < sectionCount ? std::optional(record) : std::nullopt;
}

} // namespace passtrace
