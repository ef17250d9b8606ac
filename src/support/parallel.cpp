#include "support/parallel.h"

#include "support/large_heap.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace passtrace {
namespace {

/// Shared by all calls, so that nested ones start threads only for cores that are idle.
std::atomic<int>& spareWorkers() {
  // Each worker may hold a whole compile in memory.
  constexpr unsigned mostWorkers = 8;
  static std::atomic<int> spare =
      static_cast<int>(std::min(mostWorkers, std::thread::hardware_concurrency())) - 1;
  return spare;
}

bool claimWorker() {
  for (int spare = spareWorkers(); spare > 0;)
    if (spareWorkers().compare_exchange_weak(spare, spare - 1))
      return true;
  return false;
}

} // namespace

void parallelFor(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto takeWork = [&] {
    try {
      for (size_t index = 0; (index = next++) < count;)
        work(index);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < count && claimWorker())
      others.emplace_back([&] {
        prepareLargeHeap();
        takeWork();
        ++spareWorkers();
      });
  } catch (const std::system_error&) {
    ++spareWorkers(); // Fewer threads will do.
  }
  takeWork();
  for (std::thread& other : others)
    other.join();
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace passtrace
