#pragma once

#include "analysis/blame/history.h"
#include "replay/engine/consent.h"
#include "replay/origins/origin.h"

namespace passtrace {

/// What a step did to a line. `place` is the line after the step, or before it for a removal.
struct OriginQuestion {
  StepId step{};
  LinePlace place;
  LineEvent event{};
};

struct Origins {
  /// One for each question. It is empty where the compiler was not seen to do it.
  std::vector<std::optional<Origin>> origins;
  /// For the user: what could not be found out, and the way out.
  std::vector<std::string> notes;
};

/// Replays each compile that is asked about, once. Throws an Error if that cannot be done.
Origins findOrigins(const Recording& recording, std::span<const OriginQuestion> questions,
                    const AskToRun& ask);

} // namespace passtrace
