#pragma once

#include "analysis/lineage/ancestry.h"

namespace passtrace {

/// What one step did to an instruction or to one of its ancestors.
struct ChainRow {
  /// Another instruction that the row's came from, or may have.
  struct Relative {
    std::string_view event;
    std::string text;
    std::string unit;
    Evidence evidence{};
  };

  /// The same for all rows of one chain. It counts from 1 within an answer.
  uint64_t instruction = 0;
  Author author;
  Level level{};
  /// `changed`, `moved`, or how the line came from the next row's: see `nameOf(const Link&)`. A
  /// chain ends in `input`, `created` or `unknown`, and then `source` if there is a source
  /// location.
  std::string_view event;
  /// As the step left it, without debug information.
  std::string text;
  Evidence evidence{};
  std::string_view basis;
  std::string unit;
  std::string file;
  std::string location;
  /// If the link is ambiguous, all that fit. The chain goes on with the first.
  std::vector<Relative> candidates;
  /// Those that the line stands for as well, up to `mostCandidates` of them.
  std::vector<Relative> others;
  uint64_t otherCount = 0;
  /// Trivial changes and links that were left out just before this row.
  uint64_t folded = 0;

  /// What the step did to which stored line, for asking about its origin.
  LineEvent lineEvent{};
  std::optional<LinePlace> place;
  size_t process = 0;
};

void writeJson(Json& json, const ChainRow::Relative& relative);
/// Without the braces, for a caller that adds more.
void writeFields(Json& json, const ChainRow& row);

enum class Folding : uint8_t { FoldTrivial, ShowAll };

/// The line's history up to that version and then its ancestors', newest first.
std::vector<ChainRow> chainOf(Ancestry& ancestry, Life line, uint32_t version, Folding folding);

/// What a reader should know of a chain that is in doubt, or ends early.
std::vector<std::string> notesOnChain(std::span<const ChainRow> chain);

} // namespace passtrace
