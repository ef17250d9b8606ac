#pragma once

#include <cstdint>
#include <string_view>

/// A hash of IR text that ignores the numbers in `!N` and `#N`.
uint64_t hashWithoutNumbers(std::string_view text);
