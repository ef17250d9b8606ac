#pragma once

#include "model/recording.h"

namespace passtrace {

/// A warning, if one of the caveats says that the recording has lost some of its data.
std::optional<std::string> damageWarning(const std::vector<Caveat>& caveats);
/// The same for what is said about one process.
std::optional<std::string> damageWarning(const Recording& recording, const Process& process);

} // namespace passtrace
