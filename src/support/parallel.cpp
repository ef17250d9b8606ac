#include "support/parallel.h"

#include "support/large_heap.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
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
  const auto takeOne = [&] {
    const size_t index = next++;
    try {
      if (index < count)
        work(index);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
    return index < count;
  };
  std::vector<std::thread> others;
  const auto recruit = [&] {
    try {
      while (next + others.size() + 1 < count && claimWorker())
        others.emplace_back([&] {
          prepareLargeHeap();
          while (takeOne())
            continue;
          ++spareWorkers();
        });
    } catch (const std::exception&) {
      ++spareWorkers(); // Fewer threads will do.
    }
  };
  // A core may fall idle at any time, when another call runs out of work.
  do
    recruit();
  while (takeOne());
  if (!others.empty()) {
    ++spareWorkers();
    for (std::thread& other : others)
      other.join();
    --spareWorkers();
  }
  if (failure)
    std::rethrow_exception(failure);
}

void parallelInOrder(size_t count, const std::function<std::string(size_t)>& make,
                     const std::function<void(std::string_view)>& take) {
  std::vector<std::optional<std::string>> waiting(count);
  size_t next = 0;
  std::mutex lock;
  parallelFor(count, [&](size_t index) {
    std::string text = make(index);
    std::unique_lock guard(lock);
    waiting[index] = std::move(text);
    // While one text is being taken its place is empty, so no other thread comes in here.
    for (; next < count && waiting[next]; ++next) {
      text = *std::exchange(waiting[next], std::nullopt);
      guard.unlock();
      take(text);
      guard.lock();
    }
  });
}

} // namespace passtrace
