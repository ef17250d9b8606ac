#include "format/text_writer.h"

#include "support/text.h"

namespace passtrace::format {

void findEdits(std::span<const FragmentId> previous, std::span<const FragmentId> lines,
               EditWriter& edits) {
  std::unordered_map<FragmentId, uint32_t> firstPlace;
  for (uint32_t i = 0; i < previous.size(); ++i)
    firstPlace.emplace(previous[i], i);

  edits.clear();
  uint32_t expected = 0;
  for (const FragmentId id : lines) {
    if (expected >= previous.size() || previous[expected] != id) {
      const auto place = firstPlace.find(id);
      if (place == firstPlace.end()) {
        edits.add({.pattern = id});
        ++expected;
        continue;
      }
      expected = place->second;
    }
    edits.copy(expected++);
  }
}

FragmentId TextWriter::line(std::string_view text) {
  builder_.clear();
  return line(builder_.text(text));
}

FragmentId TextWriter::line(const FragmentBuilder& builder) {
  FragmentId& id = known_[hashBytes(builder.body())];
  if (id == FragmentId::None)
    id = stream_.defineFragment(builder.body());
  return id;
}

bool TextWriter::update(TextUnit& unit, std::string_view text, ChangeKind kind) {
  std::vector<FragmentId> lines;
  for (const std::string_view item : splitLines(text))
    lines.push_back(line(item));
  return update(unit, std::move(lines), kind);
}

bool TextWriter::update(TextUnit& unit, std::vector<FragmentId> lines, ChangeKind kind) {
  const std::vector<FragmentId>& previous = unit.lines;
  if (unit.version != 0 && lines == previous)
    return false;
  findEdits(previous, lines, edits_);
  stream_.writeVersion({unit.id, kind, ++unit.version, edits_.lineCount()}, edits_.finish());
  unit.lines = std::move(lines);
  return true;
}

} // namespace passtrace::format
