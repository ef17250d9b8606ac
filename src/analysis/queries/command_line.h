#pragma once

#include "model/recording.h"

namespace passtrace {

/// A line to paste into a shell: `passtrace COMMAND REC ARGUMENTS...`.
std::string commandFor(std::string_view command, const Recording& recording,
                       const std::vector<std::string>& arguments = {});

} // namespace passtrace
