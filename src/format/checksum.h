#pragma once

#include <cstdint>
#include <string_view>

namespace passtrace::format {

/// XXH3, 64 bits.
uint64_t hashBytes(std::string_view bytes);

} // namespace passtrace::format
