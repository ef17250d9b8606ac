#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace passtrace {

std::string hostName();
/// The numeric user id. Looking up a name could load the system's directory services.
std::string userId();
/// When a live process started, in clock ticks after boot. With the pid it names one process.
std::optional<uint64_t> processStartTicks(uint32_t pid);
uint64_t unixTimeNs();

} // namespace passtrace
