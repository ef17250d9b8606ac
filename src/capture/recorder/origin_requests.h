#pragma once

// How `--origins` tells a replay which steps to watch. Ids depend on how threads take turns, so
// units and steps go by keys that are made of their names.

#include "format/checksum.h"

#include <string>

namespace passtrace::environment {

/// A file with a line of numbers for each step and unit: the step's key, which run with that key it
/// is (from 1, or 0 for all), the unit's key, and the places before the step of the lines whose
/// changes are to be caught.
constexpr const char* origins = "PASSTRACE_ORIGINS";

} // namespace passtrace::environment

namespace passtrace::recorder {

/// A caveat of the replay, which says why some origins are missing.
constexpr std::string_view originsMissingCaveat = "origins_missing";

/// `name` is the unit's first. A unit with no parent has 0 for the parent's key.
inline uint64_t unitKey(uint64_t parent, std::string_view kind, std::string_view name) {
  return format::hashBytes((std::to_string(parent).append(kind) += '\0').append(name));
}

inline uint64_t stepKey(uint64_t unit, std::string_view pass) {
  return unitKey(unit, "", pass);
}

} // namespace passtrace::recorder
