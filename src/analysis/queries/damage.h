#pragma once

#include "format/process_file.h"

namespace passtrace {

/// A warning, if one of the caveats says that the recording has lost some of its data.
std::optional<std::string> damageWarning(const std::vector<Caveat>& caveats);

} // namespace passtrace
