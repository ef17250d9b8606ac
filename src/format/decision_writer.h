#pragma once

#include "format/decision_records.h"
#include "format/stream.h"

#include <unordered_map>

namespace passtrace::format {

/// Stores each text of the decisions lane once. Its ids hold for its own stream only, and a stream
/// may have any number of these. Write the decisions themselves with `stream().write`.
class DecisionWriter {
public:
  explicit DecisionWriter(Stream& stream) : stream_(stream) {}

  Stream& stream() const { return stream_; }

  /// None for empty text.
  TextId text(std::string_view text);
  TextId argument(std::string_view key, std::string_view value, SourcePlace place = {});

private:
  Stream& stream_;
  /// By a hash of all that the record holds.
  std::unordered_map<uint64_t, TextId> known_;
};

} // namespace passtrace::format
