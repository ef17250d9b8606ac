#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace passtrace {

/// Calls `work` with each index below `count`, on several cores. After an exception no more work
/// starts, and the first one is rethrown.
void parallelFor(size_t count, const std::function<void(size_t)>& work);

/// Makes texts as `parallelFor` would, and hands each to `take` as soon as the earlier ones have
/// been taken, on one thread at a time.
void parallelInOrder(size_t count, const std::function<std::string(size_t)>& make,
                     const std::function<void(std::string_view)>& take);

} // namespace passtrace
