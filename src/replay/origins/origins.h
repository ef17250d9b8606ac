#pragma once

#include "analysis/blame/rows.h"
#include "replay/engine/consent.h"
#include "replay/origins/origin.h"

#include <set>

namespace passtrace {

/// What a step did to a line. `place` is the line after the step, or before it for a removal.
struct OriginQuestion {
  StepId step{};
  LinePlace place;
  LineEvent event{};

  auto operator<=>(const OriginQuestion&) const = default;
};

/// The code in the compiler behind each of some events.
class Origins {
public:
  Origins() = default;
  /// Replays each compile that is asked about, once. Throws an Error if none of them can be.
  Origins(const Recording& recording, std::span<const OriginQuestion> questions,
          const AskToRun& ask);

  /// Empty where the compiler was not seen to do it.
  std::optional<Origin> of(const std::optional<OriginQuestion>& question) const;
  /// For the user: what could not be found out, and the way out.
  const std::set<std::string>& notes() const { return notes_; }

private:
  std::map<OriginQuestion, Origin> answers_;
  std::set<std::string> notes_;
};

/// Empty for an event that no step made, or whose line is not stored.
inline std::optional<OriginQuestion>
questionAbout(const Author& author, const std::optional<LinePlace>& place, LineEvent event) {
  return author.step && place ? std::optional(OriginQuestion{*author.step, *place, event})
                              : std::nullopt;
}

} // namespace passtrace
