#pragma once

#include "analysis/blame/rows.h"
#include "analysis/decisions/rows.h"
#include "analysis/lineage/ancestry.h"
#include "analysis/lineage/search.h"

namespace passtrace {

/// One thing that happened to a line.
struct BlameEvent {
  /// The instruction of the same answer that this one came from.
  struct Parent {
    uint64_t instruction = 0;
    std::string_view relation;
    Evidence evidence{};
  };

  Author author;
  LineEvent event{};
  /// The line after the step, or before it for a removal.
  std::string text;
  /// `a.c:3:5`, followed by ` <- b.c:9:2` for each call that it was inlined through. May be empty.
  std::string location;
  Matching matching{};
  /// The same for all events of one line. It counts from 1 within an answer.
  uint64_t instruction = 0;
  std::string unit;
  Level level{};
  std::string file;
  /// On a line's first event.
  std::optional<Parent> parent;
  /// On a removal: the instruction that took over its uses, or "a constant".
  std::optional<std::string> replacedBy;
  /// On the last event of a line that survives, if they were asked for.
  std::vector<DecisionRow> remarks;
  /// Where the line is stored. It is empty for one that inlining folded away.
  std::optional<LinePlace> place;
};

void writeJson(Json& json, const BlameEvent::Parent& parent);
/// Without the braces, for a caller that adds more.
void writeFields(Json& json, const BlameEvent& event);

/// Past this many in one compile, following them all would take much longer than the search.
constexpr size_t mostFollowedLines = 1000;

struct LineTrace {
  /// Within a process, in order of time.
  std::vector<BlameEvent> events;
  uint64_t instructions = 0;
  /// As in `FoundLines`.
  bool sawIr = false;
  bool sawLocations = false;
  uint64_t unlocated = 0;
  /// Some compile had more than `mostFollowedLines`.
  bool tooManyToFollow = false;
  /// Whether a compile that had survivors recorded decisions.
  bool sawDecisions = false;
};

enum class Keep : uint8_t { All, Survivors };

/// Adds the lives of the chosen lines of these units, and of their copies and replacements.
void traceLines(Ancestry& ancestry, TrackSet& tracks, std::span<const UnitId> units,
                const LineChoice& choice, Keep keep, LineTrace& trace);

} // namespace passtrace
