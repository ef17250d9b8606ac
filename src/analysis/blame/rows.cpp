#include "analysis/blame/rows.h"

namespace passtrace {

std::optional<uint64_t> numberOf(const std::optional<Author>& author) {
  return author && author->step ? std::optional(static_cast<uint64_t>(*author->step))
                                : std::nullopt;
}

std::string_view nameOf(LineEvent event) {
  switch (event) {
  case LineEvent::Added: return "added";
  case LineEvent::Changed: return "changed";
  case LineEvent::Moved: return "moved";
  case LineEvent::Inlined: return "inlined";
  default: return "removed";
  }
}

std::string_view nameOf(Matching matching) {
  return matching == Matching::Identity ? "identity" : "text";
}

void writeFields(Json& json, const BlamedLine& line) {
  const Author last = line.changed.value_or(line.added);
  json.field("step", numberOf(last))
      .field("pass", last.pass)
      .field("event", nameOf(line.changed ? LineEvent::Changed : LineEvent::Added))
      .field("text", line.text)
      .field("added_step", numberOf(line.added))
      .field("added_pass", line.added.pass)
      .field("changed_step", numberOf(line.changed))
      .field("changed_pass", line.changed ? std::optional(line.changed->pass) : std::nullopt)
      .field("matched_by", nameOf(line.matching));
}

void writeJson(Json& json, const BlamedLine& line) {
  writeFields(json.beginObject(), line);
  json.endObject();
}

} // namespace passtrace
