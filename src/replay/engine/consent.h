#pragma once

#include "model/recording.h"
#include "replay/engine/kept_inputs.h"

#include <functional>

namespace passtrace {

/// Asks the user whether a command from someone else's recording may run. If it is empty, no
/// replay may run, whoever made the recording.
using AskToRun = std::function<bool(const Words&)>;

/// Whether this user's compiler wrote this very file on this machine. What a recording says of
/// itself is not enough, as anyone can write that.
bool wasRecordedHere(const format::ProcessFile& file, const Process& process);

/// Throws an Error unless the process was recorded here, or the user agrees to its replay.
void requireConsent(const Recording& recording, const Process& process, const AskToRun& ask);

} // namespace passtrace
