#pragma once

#include "analysis/queries/report.h"
#include "replay/engine/consent.h"

namespace passtrace {

bool isInVerifier(const Problem& problem);

/// A verifier only notices what an earlier step did, so that step takes its place. It may replay.
void blameWhatBrokeIr(const Recording& recording, std::span<Problem> problems, const AskToRun& ask);

} // namespace passtrace
