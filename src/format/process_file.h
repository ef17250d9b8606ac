#pragma once

#include "format/fields.h"
#include "format/layout.h"
#include "support/mapped_file.h"

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace passtrace {

/// Something that was lost, assumed or not measured.
struct Caveat {
  std::string name;
  std::string explanation;
  uint64_t count = 1;
};

/// Adds to an equal caveat if there is one.
void addCaveat(std::vector<Caveat>& caveats, const Caveat& caveat);

} // namespace passtrace

namespace passtrace::format {

struct Chunk {
  std::string_view records;
  /// Records of this stream are missing just before these.
  bool afterGap = false;
};

struct StreamChunks {
  uint32_t stream = 0;
  std::vector<Chunk> chunks;
};

/// The good chunks of one lane, decompressed, by ascending stream.
struct LaneContent {
  std::vector<StreamChunks> streams;
  std::vector<Caveat> caveats;
  std::vector<std::unique_ptr<char[]>> storage;
};

/// A file that is held stays readable after it is replaced or removed. That takes one of a
/// process's 65,530 mappings, and keeps the pages that were read in its memory.
enum class Holding : uint8_t { ByName, Mapped };

/// One process's file and tails, as they stood when they were opened. Opening reads only the chunk
/// headers. Damage becomes caveats; only a file from a later, incompatible version throws.
class ProcessFile {
public:
  struct Entry {
    ChunkHeader header;
    uint64_t offset = 0;
    /// The records themselves, for a tail.
    std::string tail;
  };

  ProcessFile(std::filesystem::path path, std::span<const std::filesystem::path> tails,
              Holding holding = Holding::ByName);

  const std::filesystem::path& path() const { return path_; }
  uint64_t startUnixNs() const { return startUnixNs_; }
  uint64_t size() const { return size_; }
  /// An upper bound: some may lie in chunks that prove damaged.
  uint64_t stepCount() const { return stepCount_; }
  bool has(Lane lane) const;
  /// Whether its process was alive on this machine when it was opened.
  bool wasBeingWritten() const { return wasBeingWritten_; }
  const std::vector<Caveat>& caveats() const { return caveats_; }

  /// The bytes that entries have their offsets in.
  std::shared_ptr<const MappedFile> map() const;
  /// In order of stream and sequence.
  std::span<const Entry> chunksOf(Lane lane) const;
  /// The whole lane at once. See also LaneReader.
  LaneContent read(Lane lane) const;
  /// What reading the lanes other than events would find damaged, without decompressing them.
  std::vector<Caveat> verifyBeyondEvents() const;

  /// The records that only the tails hold, as chunks to append to the file.
  std::string tailsAsChunks() const;

private:
  void readTail(const std::filesystem::path& path);
  void indexChunks(std::string_view bytes);

  std::filesystem::path path_;
  std::shared_ptr<const MappedFile> held_;
  bool wasBeingWritten_ = false;
  uint64_t startUnixNs_ = 0;
  uint64_t size_ = 0;
  uint64_t stepCount_ = 0;
  std::vector<Entry> entries_;
  std::vector<Caveat> caveats_;
};

/// Calls `visit(stream, record)` for every record of a lane, a stream at a time. A chunk that makes
/// no sense is left, and noted in `content.caveats`.
template <typename Visit> void forEachRecord(LaneContent& content, Visit visit) {
  for (const StreamChunks& stream : content.streams)
    for (const Chunk& chunk : stream.chunks)
      try {
        RecordReader reader(chunk.records);
        for (RawRecord record; reader.next(record);)
          visit(stream.stream, record);
      } catch (const Malformed& problem) {
        addCaveat(content.caveats, {"malformed_records", problem.what()});
      }
}

} // namespace passtrace::format
