#pragma once

#include "format/fields.h"
#include "format/process_writer.h"

#include <atomic>
#include <cstring>

namespace passtrace::format {

/// Collects one lane of one stream, and appends it to the process's file a chunk at a time.
class LaneWriter {
public:
  LaneWriter(ProcessWriter& file, uint32_t stream, Lane lane)
      : file_(file), next_{.lane = lane, .stream = stream} {}
  LaneWriter(const LaneWriter&) = delete;
  LaneWriter& operator=(const LaneWriter&) = delete;
  ~LaneWriter() { close(); }

  /// Returns false if the record is too large for the format.
  template <typename Record> bool write(uint64_t time, Record& record) {
    const size_t bound = encodedSizeBound(record) + 3 * maxVarintSize;
    if (bound > maxChunkSize)
      return false;
    if (file_.stopped() || (bound > capacity_ - used_ && !makeRoom(bound)))
      return true;
    char* sizeAt = putVarint(records_ + used_, Record::Kind::tag);
    char* fields = putVarint(sizeAt + 1, zigzag(static_cast<int64_t>(time - time_)));
    char* end = encodeFields(fields, record);
    if (const size_t size = end - fields; size < 0x80)
      *sizeAt = static_cast<char>(size);
    else
      end = widenSize(sizeAt, end, size);
    time_ = time;
    next_.stepsBegun += std::is_same_v<Record, StepBeginRecord> ? 1 : 0;
    used_ = end - records_;
    if (inTail_)
      std::atomic_ref(tail_->committed).store(used_, std::memory_order_release);
    else if (tail_ != nullptr)
      flush();
    return true;
  }

  /// Writes out what is pending and removes the tail. Writing may go on afterwards.
  void close();

private:
  bool makeRoom(size_t size);
  bool mapTail();
  void flush();
  static char* widenSize(char* sizeAt, char* end, size_t size);

  ProcessWriter& file_;
  ChunkHeader next_;
  uint64_t time_ = 0;
  char* records_ = nullptr;
  size_t used_ = 0;
  size_t capacity_ = 0;
  TailHeader* tail_ = nullptr;
  bool inTail_ = false;
  /// Holds the records where there is no tail, and a record that is too large for it.
  std::string memory_;
};

} // namespace passtrace::format
