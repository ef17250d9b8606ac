#pragma once

// viewer/src/data/overview-types.ts describes these answers.

#include "replay/engine/consent.h"

namespace passtrace::view {

/// What `passtrace report` says, with longer tables.
std::string reportAnswer(const Recording& recording);
/// Its problems again, with the pass that broke the IR in place of a verifier. It may replay.
std::string problemsAnswer(const Recording& recording, const AskToRun& ask);

/// These two take longer, and the page asks for them after its first paint.
std::string instantiationsAnswer(const Recording& recording);
std::string adviceAnswer(const Recording& recording);

} // namespace passtrace::view
