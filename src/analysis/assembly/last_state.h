#pragma once

#include "model/recording.h"

namespace passtrace {

struct LastState {
  size_t process = 0;
  UnitId unit{};
  Moment moment{};
};

/// The last version of the one function that has this name, at a level, in the compiles of files
/// with `file` in their name. Throws an Error that says why if there is none, or several.
LastState findLastState(const Recording& recording, std::string_view name, std::string_view level,
                        std::string_view file = {});

} // namespace passtrace
