#pragma once

#include <string_view>

namespace passtrace::format::counter {

/// What the process gave to `exit`. It is left out if that was 0.
constexpr std::string_view exitStatus = "exit_status";

} // namespace passtrace::format::counter
