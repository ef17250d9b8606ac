#include "model/chunk_writer.h"

#include "format/process_writer.h"

namespace passtrace {

void ChunkWriter::add(const format::RawRecord& record) {
  format::appendVarint(records_, record.tag);
  format::appendVarint(records_, record.fields.size());
  format::appendVarint(records_, format::zigzag(static_cast<int64_t>(record.time - time_)));
  records_ += record.fields;
  time_ = record.time;
  if (next_.lane == format::Lane::Events && record.is<format::StepBeginRecord>())
    ++next_.stepsBegun;
  if (records_.size() > chunkSize_)
    flush();
}

void ChunkWriter::flush() {
  if (records_.empty())
    return;
  const std::string chunk = format::makeChunk(next_, records_, compressionLevel_);
  if (chunk.empty())
    throw std::bad_alloc();
  file_ += chunk;
  ++next_.sequence;
  next_.stepsBegun = 0;
  records_.clear();
  time_ = 0;
}

} // namespace passtrace
