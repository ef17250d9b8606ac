#include "export/anonymize/lane_copy.h"

#include "support/error.h"

namespace passtrace::anonymize {

using namespace format;

void LaneCopy::copyAll(const LaneContent& content, AtGap atGap,
                       const std::function<bool(uint32_t, const RawRecord&)>& copy) {
  if (!content.caveats.empty())
    noteLeftOut("a damaged part of the original");
  for (const StreamChunks& stream : content.streams) {
    out_.beginStream(stream.stream);
    bool malformed = false;
    for (const Chunk& chunk : stream.chunks) {
      const bool gap = chunk.afterGap || malformed;
      if (gap && atGap == AtGap::Stop)
        break;
      if (gap)
        out_.leaveGap();
      source_ = chunk.records;
      malformed = false;
      try {
        RecordReader reader(chunk.records);
        for (RawRecord record; reader.next(record);) {
          time_ = record.time;
          if (!copy(stream.stream, record))
            noteLeftOut("a record that this version does not know");
        }
      } catch (const Malformed&) {
        malformed = true;
        noteLeftOut("a damaged part of the original");
      }
      flush();
    }
  }
  source_ = {};
}

void LaneCopy::noteLeftOut(std::string_view what) {
  addCaveat(caveats_, {"anonymize_left_out", "anonymize left out: " + std::string(what)});
}

void LaneCopy::flush() {
  if (out_.pendingSize() > maxChunkSize)
    fail("renaming makes a chunk larger than the limit of 256 MiB");
  out_.flush();
}

} // namespace passtrace::anonymize
