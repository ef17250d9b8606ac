#pragma once

#include <utility>

namespace passtrace {

/// Has this thread's next allocations served from huge pages, and freed memory kept for reuse. A
/// query is short enough that page faults would otherwise take a third of its time.
void prepareLargeHeap();

/// Skips the destruction of a large result, as the process is about to end.
template <typename T, typename... Args> T& keepUntilExit(Args&&... args) {
  // Leak checkers see it through this pointer.
  static T* volatile kept;
  kept = new T(std::forward<Args>(args)...);
  return *kept;
}

} // namespace passtrace
