#pragma once

#include "format/process_file.h"

#include <optional>

namespace passtrace::format {

/// Decompresses a lane a chunk at a time. Fresh memory costs as much as decompressing does, so a
/// caller that can use one buffer again and again saves half.
class LaneReader {
public:
  /// Throws an Error if the lane is past its limit.
  LaneReader(const ProcessFile& file, Lane lane);

  /// In order of stream and sequence.
  std::span<const ProcessFile::Entry> chunks() const { return chunks_; }
  /// The bytes of all their records.
  uint64_t rawSize() const { return rawSize_; }

  /// Fills `records`, which has room for the chunk's raw size. Returns false if the chunk is
  /// damaged. Threads may call it at once.
  bool decompress(const ProcessFile::Entry& chunk, char* records) const;
  /// The same, into a buffer that it enlarges if need be.
  std::optional<std::string_view> read(const ProcessFile::Entry& chunk, std::string& buffer) const;
  /// Whether it passes its checksum.
  bool isIntact(const ProcessFile::Entry& chunk) const;

  /// Goes through a lane's chunks in order, and names what is lost between them.
  class Losses {
  public:
    Losses(const LaneReader& lane, std::vector<Caveat>& caveats)
        : name_(lane.path_.filename()), caveats_(caveats) {}

    void noteDamaged();
    /// Takes a chunk that was read. Returns whether records of its stream are missing before it.
    bool followsGap(const ChunkHeader& header);

  private:
    std::string name_;
    std::vector<Caveat>& caveats_;
    uint32_t stream_ = 0;
    uint32_t expected_ = 0;
  };

private:
  std::string_view storedBytes(const ProcessFile::Entry& chunk) const;

  std::filesystem::path path_;
  std::vector<ProcessFile::Entry> chunks_;
  uint64_t rawSize_ = 0;
  std::shared_ptr<const MappedFile> mapping_;
};

} // namespace passtrace::format
