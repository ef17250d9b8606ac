#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace passtrace {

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
  // Each worker may hold a whole compile in memory.
  constexpr size_t mostWorkers = 8;
  const size_t workers =
      std::min({count, mostWorkers, size_t{std::thread::hardware_concurrency()}});
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < workers)
      others.emplace_back(takeWork);
  } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
  takeWork();
  for (std::thread& other : others)
    other.join();
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace passtrace
