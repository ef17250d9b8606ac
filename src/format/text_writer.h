#pragma once

#include "format/stream.h"

#include <unordered_map>
#include <vector>

namespace passtrace::format {

/// Replaces `edits` with those that turn one list of plain lines into another.
void findEdits(std::span<const FragmentId> previous, std::span<const FragmentId> lines,
               EditWriter& edits);

/// What a TextWriter remembers of one unit from version to version.
struct TextUnit {
  UnitId id{};
  uint32_t version = 0;
  std::vector<FragmentId> lines;
};

/// Stores IR that comes as text, with no identity for its lines. Each distinct line is stored once,
/// and a version as runs of the one before.
class TextWriter {
public:
  explicit TextWriter(Stream& stream) : stream_(stream) {}

  /// Writes a new version unless the text is what the unit already has. Says whether it did.
  bool update(TextUnit& unit, std::string_view text, ChangeKind kind = ChangeKind::Changed);
  bool update(TextUnit& unit, std::vector<FragmentId> lines, ChangeKind kind = ChangeKind::Changed);

  /// A line of plain text, without its newline.
  FragmentId line(std::string_view text);
  /// A line with escapes, such as one that embeds another unit.
  FragmentId line(const FragmentBuilder& builder);

private:
  Stream& stream_;
  /// By the hash of the line.
  std::unordered_map<uint64_t, FragmentId> known_;
  FragmentBuilder builder_;
  EditWriter edits_;
};

} // namespace passtrace::format
