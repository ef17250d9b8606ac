#include "model/ir_store.h"

#include "ir/debug_info.h"
#include "model/ir_chunks.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {

using namespace format;

IrStore::IrStore(const ProcessFile& file, const Process& process)
    : IrStore(std::make_shared<IrChunks>(file), process) {}

IrStore::IrStore(std::shared_ptr<IrChunks> chunks, const Process& process)
    : process_(process), chunks_(std::move(chunks)), caveats_(chunks_->caveats()),
      units_(process.units.size()) {
  const std::span<const IrChunks::Chunk> all = chunks_->chunks();
  size_t records = 0;
  for (const IrChunks::Chunk& chunk : all)
    records += chunk.records.size();
  entries_.reserve(records + 1);
  for (size_t first = 0, end = 0; first < all.size(); first = end) {
    while (end < all.size() && all[end].stream == all[first].stream)
      ++end;
    try {
      indexStream(first, end);
    } catch (const Malformed& problem) {
      addCaveat(caveats_, {"malformed_records", problem.what()});
    }
  }
}

void IrStore::indexStream(size_t firstChunk, size_t endChunk) {
  // Other streams' ids may lie in chunks that were lost.
  const uint64_t idLimit = chunks_->rawSize() / 3 + 1'000'000;
  uint64_t id = 0;
  replacements_.clear();
  for (uint32_t index = firstChunk; index < endChunk; ++index) {
    const IrChunks::Chunk& chunk = chunks_->chunks()[index];
    for (const auto& [tag, offset, size, unit, version] : chunk.records) {
      if (tag != VersionRecord::Kind::tag) {
        const std::string_view fields = std::string_view(chunk.fields).substr(offset, size);
        id += fields.empty() ? 0 : unzigzag(Cursor(fields).varint());
        if (id > idLimit)
          throw Malformed("a fragment's id is out of range");
        indexText(static_cast<FragmentId>(id), {.tag = tag, .fields = fields});
        continue;
      }
      // The events that announce a version may be lost, and it is then of no use.
      if (static_cast<size_t>(unit) >= units_.size() || version == 0 ||
          version > process_.unit(unit).changes.size())
        continue;
      std::vector<Place>& known = units_[static_cast<size_t>(unit)].edits;
      known.resize(process_.unit(unit).changes.size());
      known[version - 1] = {index, offset, size};
      for (const auto& [replaced, fields] : replacements_)
        later_[replaced].push_back({momentOf(unit, version), fields});
      replacements_.clear();
    }
  }
}

void IrStore::indexText(FragmentId id, const RawRecord& record) {
  if (static_cast<size_t>(id) >= entries_.size())
    entries_.resize(static_cast<size_t>(id) + 1);
  Entry& entry = entries_[static_cast<size_t>(id)];
  if (record.is<FragmentRecord>()) {
    const std::string_view body = record.as<FragmentRecord>().body;
    entry = {body.data(), static_cast<uint32_t>(body.size()), Entry::Fragment, entry.hasMore};
  } else if (record.as<DefinitionRecord>().replaces) {
    entry.hasMore = true;
    replacements_.emplace_back(id, record.fields);
  } else if (entry.kind == Entry::Fragment) {
    entry.hasMore = true;
    later_[id].push_back({Moment{}, record.fields});
  } else {
    entry = {record.fields.data(), static_cast<uint32_t>(record.fields.size()), Entry::Definition,
             entry.hasMore};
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
  if (replay.version > wanted)
    forget(unit);
  std::vector<std::string_view> versions;
  std::string assembly;
  for (uint32_t version = replay.version; version < wanted; ++version) {
    if (version == 0 && process_.unit(unit).level == Level::Asm) {
      versions.push_back(assembly = chunks_->assembly().editsOf(unit));
      continue;
    }
    if (version >= replay.edits.size() || replay.edits[version].chunk == Place::lost)
      fail("the IR of {} at this step was lost with a cut or damaged part of the recording",
           printable(process_.labelAt(unit, moment)));
    const auto [chunk, offset, size] = replay.edits[version];
    versions.push_back(chunks_->editsIn(chunk).substr(offset, size));
  }
  // If the edits are malformed, the next call must start afresh.
  replay.version = UINT32_MAX;
  replay.lines.apply(versions);
  replay.version = wanted;
  return replay.lines;
}

void IrStore::forget(UnitId unit) {
  Replay& replay = units_[static_cast<size_t>(unit)];
  replay.lines = {};
  replay.version = 0;
}

void IrStore::failLost() {
  fail("part of this IR was lost with a cut or damaged part of the recording");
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

bool IrStore::isDebugNode(const DefinitionRecord& definition) const {
  constexpr std::string_view equals = " = ";
  const std::string_view pattern = fragment(definition.pattern).value_or("");
  const size_t place = pattern.find(equals);
  return definition.section == Section::Metadata && place != std::string_view::npos &&
         ir::isDebugNode(pattern.substr(place + equals.size()));
}

void IrStore::replayEmbedded(UnitId root, Moment moment) {
  std::vector<UnitId> units;
  const UnitLines& lines = linesAt(root, moment);
  std::vector<bool> searched(idCount());
  for (size_t i = 0; i < lines.size(); ++i) {
    const FragmentId pattern = lines.head(i).pattern;
    if (static_cast<size_t>(pattern) >= searched.size() || pattern == FragmentId::None ||
        searched[static_cast<size_t>(pattern)])
      continue;
    searched[static_cast<size_t>(pattern)] = true;
    for (Cursor in(fragment(pattern).value_or("")); !in.atEnd();)
      if (const FragmentPiece piece = readPiece(in);
          piece.hasEscape && piece.escape == Escape::Embed && piece.operand < process_.units.size())
        units.push_back(static_cast<UnitId>(piece.operand));
  }
  std::ranges::sort(units);
  units.erase(std::unique(units.begin(), units.end()), units.end());
  std::erase_if(units, [&](UnitId unit) { return !keptAt(unit, moment); });
  parallelFor(units.size(), [&](size_t i) { linesAt(units[i], moment); });
}

} // namespace passtrace
