#include "format/decision_writer.h"

#include <array>

namespace passtrace::format {
namespace {

/// A record that is too large for a chunk would be left out, and put all later ids off by one.
constexpr size_t longestText = maxChunkSize / 2;

} // namespace

TextId DecisionWriter::text(std::string_view text) {
  if (text.empty())
    return TextId::None;
  TextId& id = known_[hashBytes(text)];
  if (id == TextId::None) {
    id = static_cast<TextId>(stream_.countDecisionText());
    stream_.write(TextRecord{text.substr(0, longestText)});
  }
  return id;
}

TextId DecisionWriter::argument(std::string_view key, std::string_view value, SourcePlace place) {
  const std::array<uint64_t, 5> parts{hashBytes(key), hashBytes(value),
                                      static_cast<uint64_t>(place.file), place.line, place.column};
  TextId& id = known_[hashBytes(bytesOf(parts))];
  if (id == TextId::None) {
    const TextId keyId = text(key);
    id = static_cast<TextId>(stream_.countDecisionText());
    stream_.write(TextRecord{value.substr(0, longestText), keyId, place});
  }
  return id;
}

} // namespace passtrace::format
