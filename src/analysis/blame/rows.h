#pragma once

#include "model/process.h"
#include "support/json.h"

namespace passtrace {

/// `Inlined` is the removal of a line whose function had been inlined, and went as a whole.
enum class LineEvent : uint8_t { Added, Changed, Moved, Removed, Inlined };
/// How a line was followed from one version to the next.
enum class Matching : uint8_t { Identity, Text };

std::string_view nameOf(LineEvent event);
std::string_view nameOf(Matching matching);

/// A stored line in one version.
struct LinePlace {
  UnitId unit{};
  Moment moment{};
  uint32_t index = 0;

  auto operator<=>(const LinePlace&) const = default;
};

/// Who made a change. Where no step did, `pass` is "(input)" or "(unrecorded)".
struct Author {
  std::optional<StepId> step;
  std::string pass;
};

/// One line of a unit's text.
struct BlamedLine {
  std::string text;
  Author added;
  /// The last change since it was added, if any.
  std::optional<Author> changed;
  Matching matching{};
  /// As its last addition or change left it.
  LinePlace place;
};

std::optional<uint64_t> numberOf(const std::optional<Author>& author);

/// Without the braces, for a caller that adds more.
void writeFields(Json& json, const BlamedLine& line);
void writeJson(Json& json, const BlamedLine& line);

} // namespace passtrace
