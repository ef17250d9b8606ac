#pragma once

#include <cstddef>
#include <functional>

namespace passtrace {

/// Calls `work` with each index below `count`, on several cores. After an exception no more work
/// starts, and the first one is rethrown.
void parallelFor(size_t count, const std::function<void(size_t)>& work);

} // namespace passtrace
