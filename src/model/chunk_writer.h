#pragma once

#include "format/fields.h"
#include "format/records.h"

#include <string>

namespace passtrace {

/// Appends one lane's records to a process file that is being made in memory from another.
class ChunkWriter {
public:
  /// A chunk ends at `flush`, or once its records pass `chunkSize`.
  ChunkWriter(std::string& file, format::Lane lane, int compressionLevel,
              size_t chunkSize = SIZE_MAX)
      : file_(file), compressionLevel_(compressionLevel), chunkSize_(chunkSize),
        next_{.lane = lane, .stream = 1} {}

  void beginStream(uint32_t stream) { next_ = {.lane = next_.lane, .stream = stream}; }
  /// Skips a sequence number, so that readers see that a chunk was lost here.
  void leaveGap() { ++next_.sequence; }

  void add(const format::RawRecord& record);
  template <typename Record> void add(uint64_t time, Record record) {
    fields_.resize(format::encodedSizeBound(record));
    add({Record::Kind::tag, time, {fields_.data(), format::encodeFields(fields_.data(), record)}});
  }

  size_t pendingSize() const { return records_.size(); }
  void flush();

private:
  std::string& file_;
  int compressionLevel_;
  size_t chunkSize_;
  format::ChunkHeader next_;
  std::string records_;
  std::string fields_;
  uint64_t time_ = 0;
};

} // namespace passtrace
