#include "format/process_file.h"

#include "format/lane_reader.h"
#include "format/process_writer.h"
#include "format/tail_status.h"
#include "support/error.h"
#include "support/parallel.h"

#include <algorithm>
#include <optional>

namespace passtrace {

void addCaveat(std::vector<Caveat>& caveats, const Caveat& caveat) {
  const auto same = std::ranges::find_if(caveats, [&](const Caveat& other) {
    return other.name == caveat.name && other.explanation == caveat.explanation;
  });
  if (same == caveats.end())
    caveats.push_back(caveat);
  else
    same->count += caveat.count;
}

} // namespace passtrace

namespace passtrace::format {
namespace {

template <typename Header> std::optional<Header> headerAt(std::string_view bytes) {
  Header header;
  if (bytes.size() < sizeof(header))
    return std::nullopt;
  bytes.copy(reinterpret_cast<char*>(&header), sizeof(header));
  if constexpr (requires { header.checksum; })
    if (header.magic == Header::expectedMagic && header.checksum != checksumOf(header))
      return std::nullopt;
  return header.magic == Header::expectedMagic ? std::optional(header) : std::nullopt;
}

/// The offset of the first good chunk header at or after `from`, or the size.
size_t findChunk(std::string_view bytes, size_t from) {
  const std::string_view magic(ChunkHeader::expectedMagic.data(),
                               ChunkHeader::expectedMagic.size());
  for (; (from = bytes.find(magic, from)) != std::string_view::npos; ++from)
    if (headerAt<ChunkHeader>(bytes.substr(from)))
      return from;
  return bytes.size();
}

uint32_t countSteps(std::string_view records) {
  uint32_t steps = 0;
  try {
    RecordReader reader(records);
    for (RawRecord record; reader.next(record);)
      steps += record.is<StepBeginRecord>() ? 1 : 0;
  } catch (const Malformed&) {
    return steps; // Reading the lane stops at the same place, and reports it.
  }
  return steps;
}

/// The record, with the time of the one before it.
std::string encodeLastSeen(const TailStatus& status) {
  LastSeenRecord record = LastSeenRecord::of(status);
  std::string fields(encodedSizeBound(record), '\0');
  fields.resize(encodeFields(fields.data(), record) - fields.data());
  std::string start(3 * maxVarintSize, '\0');
  char* end = start.data();
  for (const uint64_t number : {uint64_t{LastSeenRecord::Kind::tag}, fields.size(), uint64_t{0}})
    end = putVarint(end, number);
  return std::string(start.data(), end) + fields;
}

auto placeOf(const ChunkHeader& header) {
  return std::tuple(header.lane, header.stream, header.sequence);
}

} // namespace

ProcessFile::ProcessFile(std::filesystem::path path, std::span<const std::filesystem::path> tails,
                         Holding holding)
    : path_(std::move(path)) {
  // Tails first: what a running compiler moves out of one meanwhile is then found in the file.
  for (const std::filesystem::path& tail : tails)
    readTail(tail);
  const std::shared_ptr<const MappedFile> file = map();
  size_ += file->bytes().size();
  indexChunks(file->bytes());
  if (holding == Holding::Mapped)
    held_ = file;

  // A chunk comes before the tail that it was made from, and replaces it.
  std::ranges::stable_sort(entries_, {}, [](const Entry& entry) {
    return std::tuple(placeOf(entry.header), !entry.tail.empty());
  });
  const auto samePlace = [](const Entry& a, const Entry& b) {
    return placeOf(a.header) == placeOf(b.header);
  };
  entries_.erase(std::unique(entries_.begin(), entries_.end(), samePlace), entries_.end());
  for (const Entry& entry : entries_)
    stepCount_ += entry.header.lane == Lane::Events ? entry.header.stepsBegun : 0;
}

void ProcessFile::readTail(const std::filesystem::path& path) {
  // Before the records, so that a step which they leave open was still open at its time.
  const auto [status, isAlive] = readTailStatus(path);
  wasBeingWritten_ |= isAlive;
  std::optional<MappedFile> file;
  try {
    file.emplace(path);
  } catch (const Error&) {
    if (std::filesystem::exists(path))
      throw;
    return; // Its thread has just finished.
  }
  const std::string_view bytes = file->bytes();
  const std::optional<TailHeader> header = headerAt<TailHeader>(bytes);
  // A tail is all zeros until its header is written.
  const bool blank =
      bytes.substr(0, sizeof(TailHeader)).find_first_not_of('\0') == std::string_view::npos;
  if (header ? header->committed > bytes.size() - sizeof(TailHeader) : !blank)
    addCaveat(caveats_, {"damaged_file", path.filename().string() + " is cut short or damaged"});
  if (!header)
    return;
  Entry entry{.tail = std::string(bytes.substr(sizeof(TailHeader), header->committed))};
  std::atomic_thread_fence(std::memory_order_acquire);
  if (status && entry.tail.size() == header->committed)
    entry.tail += encodeLastSeen(*status);
  if (entry.tail.empty() ||
      headerAt<TailHeader>(bytes).value_or(*header).sequence != header->sequence)
    return; // It was being refilled while we copied it, so its chunk is in the file.
  entry.header = {.lane = header->lane,
                  .stream = header->stream,
                  .sequence = header->sequence,
                  .rawSize = static_cast<uint32_t>(entry.tail.size()),
                  .stepsBegun = header->lane == Lane::Events ? countSteps(entry.tail) : 0};
  size_ += entry.tail.size();
  entries_.push_back(std::move(entry));
}

void ProcessFile::indexChunks(std::string_view bytes) {
  const std::string name = path_.filename();
  size_t offset = 0;
  if (const std::optional<FileHeader> header = headerAt<FileHeader>(bytes)) {
    if (header->oldestReader > formatVersion)
      fail("{} has format version {}, and this passtrace reads up to version {}; use a newer one",
           path_.string(), header->version, formatVersion);
    startUnixNs_ = header->startUnixNs;
    offset = sizeof(FileHeader);
  }
  while (offset < bytes.size()) {
    const std::optional<ChunkHeader> header = headerAt<ChunkHeader>(bytes.substr(offset));
    const size_t start = offset + sizeof(ChunkHeader);
    const size_t end = header ? start + header->storedSize : offset;
    // After a half-written chunk, a later one starts inside the length that its header claims.
    const bool whole = header && end <= bytes.size() &&
                       (end == bytes.size() || headerAt<ChunkHeader>(bytes.substr(end)) ||
                        findChunk(bytes, start) >= end);
    if (!whole) {
      const size_t next = findChunk(bytes, offset + 1);
      const bool cut = next == bytes.size();
      addCaveat(caveats_,
                {cut ? "cut_file" : "damaged_file",
                 fmt::format("{} {}", name,
                             cut ? "ends in an incomplete chunk, whose records are missing"
                                 : "holds bytes that are not a whole chunk")});
      offset = next;
      continue;
    }
    if (header->rawSize > maxChunkSize || header->stepsBegun > header->rawSize / 3)
      addCaveat(caveats_, {"chunk_too_large", name + " has a chunk past the limit of 256 MiB"});
    else
      entries_.push_back({*header, start});
    offset = end;
  }
}

std::shared_ptr<const MappedFile> ProcessFile::map() const {
  return held_ ? held_ : std::make_shared<const MappedFile>(path_);
}

bool ProcessFile::has(Lane lane) const {
  return !chunksOf(lane).empty();
}

std::span<const ProcessFile::Entry> ProcessFile::chunksOf(Lane lane) const {
  const auto laneOf = [](const Entry& entry) { return entry.header.lane; };
  return {std::ranges::lower_bound(entries_, lane, {}, laneOf),
          std::ranges::upper_bound(entries_, lane, {}, laneOf)};
}

LaneContent ProcessFile::read(Lane lane) const {
  const LaneReader reader(*this, lane);
  const std::span<const Entry> chunks = reader.chunks();
  LaneContent content;
  content.storage.resize(chunks.size());
  parallelFor(chunks.size(), [&](size_t i) {
    auto records = std::make_unique_for_overwrite<char[]>(chunks[i].header.rawSize);
    if (reader.decompress(chunks[i], records.get()))
      content.storage[i] = std::move(records);
  });

  LaneReader::Losses losses(reader, content.caveats);
  for (size_t i = 0; i < chunks.size(); ++i) {
    const ChunkHeader& header = chunks[i].header;
    if (content.streams.empty() || content.streams.back().stream != header.stream)
      content.streams.push_back({header.stream});
    if (const char* records = content.storage[i].get())
      content.streams.back().chunks.push_back(
          {{records, header.rawSize}, losses.followsGap(header)});
    else
      losses.noteDamaged();
  }
  return content;
}

std::vector<Caveat> ProcessFile::verifyBeyondEvents() const {
  const LaneReader reader(*this, Lane::Events);
  std::vector<Caveat> caveats;
  LaneReader::Losses losses(reader, caveats);
  for (const Entry& entry : entries_)
    if (entry.header.lane != Lane::Events && !reader.isIntact(entry))
      losses.noteDamaged();
  return caveats;
}

std::string ProcessFile::tailsAsChunks() const {
  std::string chunks;
  for (const Entry& entry : entries_) {
    if (entry.tail.empty())
      continue;
    const std::string chunk = makeChunk(entry.header, entry.tail, 1);
    if (chunk.empty())
      throw std::bad_alloc();
    chunks.insert(0, chunk); // Events come last, as when a stream closes.
  }
  return chunks;
}

} // namespace passtrace::format
