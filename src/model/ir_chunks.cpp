#include "model/ir_chunks.h"

#include "support/byte_block.h"
#include "support/error.h"
#include "support/parallel.h"

#include <algorithm>

namespace passtrace {
namespace {

using namespace format;

/// A chunk that is larger than this holds one large record.
constexpr size_t usualChunkSize = size_t{1} << 20;

struct Reading {
  bool damaged = false;
  std::string malformed;
};

/// Lists the records, with offsets into `bytes`.
void listRecords(std::string_view bytes, std::vector<IrChunks::Record>& records) {
  const auto add = [&](const RawRecord& record, std::string_view part) -> IrChunks::Record& {
    return records.emplace_back(IrChunks::Record{static_cast<uint32_t>(record.tag),
                                                 static_cast<uint32_t>(part.data() - bytes.data()),
                                                 static_cast<uint32_t>(part.size())});
  };
  RecordReader reader(bytes);
  for (RawRecord record; reader.next(record);) {
    if (record.is<VersionRecord>()) {
      const auto [unit, version, edits] = record.as<VersionRecord>();
      IrChunks::Record& added = add(record, edits);
      added.unit = unit;
      added.version = version;
    } else if (record.is<FragmentRecord>() || record.is<DefinitionRecord>()) {
      add(record, record.fields);
    }
  }
}

void copyFields(std::string_view bytes, IrChunks::Chunk& chunk) {
  size_t size = sizeof(ByteBlock);
  for (const IrChunks::Record& record : chunk.records)
    size += record.tag != VersionRecord::Kind::tag ? record.size : 0;
  chunk.fields.reserve(size);
  for (IrChunks::Record& record : chunk.records)
    if (record.tag != VersionRecord::Kind::tag) {
      chunk.fields += bytes.substr(record.offset, record.size);
      record.offset = chunk.fields.size() - record.size;
    }
  chunk.fields.resize(size);
}

Reading digest(const LaneReader& lane, const ProcessFile::Entry& entry, IrChunks::Chunk& chunk) {
  chunk.stream = entry.header.stream;
  thread_local std::string buffer;
  const bool isLarge = entry.header.rawSize > usualChunkSize;
  if (isLarge && lane.isIntact(entry))
    chunk.fields.resize(entry.header.rawSize + sizeof(ByteBlock));
  const std::optional<std::string_view> bytes = lane.read(entry, isLarge ? chunk.fields : buffer);
  Reading reading{.damaged = !bytes};
  try {
    listRecords(bytes.value_or(""), chunk.records);
  } catch (const Malformed& problem) {
    reading.malformed = problem.what();
  }
  if (bytes && !isLarge)
    copyFields(*bytes, chunk);
  return reading;
}

} // namespace

IrChunks::IrChunks(const ProcessFile& file, const std::atomic<size_t>& versions)
    : lane_(file, Lane::Ir), chunks_(lane_.chunks().size()), edits_(chunks_.size()) {
  const std::span<const ProcessFile::Entry> entries = lane_.chunks();
  // One thread writes all that a version needs before it. Several may use each other's fragments.
  const bool mayStop = !entries.empty() && entries[0].header.stream == entries.back().header.stream;
  std::vector<std::optional<Reading>> readings(chunks_.size());
  std::mutex lock;
  size_t leadingChunks = 0;
  std::atomic<size_t> leadingVersions = 0;
  parallelFor(chunks_.size(), [&](size_t i) {
    if (mayStop && leadingVersions >= versions)
      return;
    Reading reading = digest(lane_, entries[i], chunks_[i]);
    const std::scoped_lock guard(lock);
    readings[i] = std::move(reading);
    for (; leadingChunks < readings.size() && readings[leadingChunks]; ++leadingChunks)
      leadingVersions += std::ranges::count(chunks_[leadingChunks].records,
                                            VersionRecord::Kind::tag, &Record::tag);
  });
  chunks_.resize(leadingChunks);

  LaneReader::Losses losses(lane_, caveats_);
  std::optional<uint32_t> brokenStream;
  for (size_t i = 0; i < chunks_.size(); ++i) {
    Chunk& chunk = chunks_[i];
    if (readings[i]->damaged)
      losses.noteDamaged();
    else if (losses.followsGap(entries[i].header))
      brokenStream = chunk.stream;
    if (brokenStream == chunk.stream) {
      chunk = {chunk.stream};
    } else if (!readings[i]->malformed.empty()) {
      addCaveat(caveats_, {"malformed_records", readings[i]->malformed});
      brokenStream = chunk.stream;
    }
  }
}

std::string_view IrChunks::editsIn(size_t chunk) {
  const ProcessFile::Entry& entry = lane_.chunks()[chunk];
  if (entry.header.rawSize > usualChunkSize)
    return chunks_[chunk].fields;
  Edits& edits = edits_[chunk];
  const std::scoped_lock guard(edits.lock);
  if (!edits.bytes) {
    auto bytes = std::make_unique_for_overwrite<char[]>(entry.header.rawSize);
    if (!lane_.decompress(entry, bytes.get()))
      fail("the recording was overwritten while it was being read");
    edits.bytes = std::move(bytes);
  }
  return {edits.bytes.get(), entry.header.rawSize};
}

} // namespace passtrace
