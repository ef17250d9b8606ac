#include "support/large_heap.h"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace passtrace {

void prepareLargeHeap() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY)
    return;
  // glibc accepts no higher threshold, and the blocks must stay below it to come from the heap.
  constexpr size_t mmapThreshold = size_t{32} << 20;
  constexpr size_t blockSize = size_t{30} << 20;
  mallopt(M_MMAP_THRESHOLD, mmapThreshold);
  mallopt(M_TRIM_THRESHOLD, 8 * mmapThreshold);
  // The advice stays with the addresses after they are freed. Untouched pages cost nothing.
  const uintptr_t pageSize = getpagesize();
  std::array<void*, 4> blocks{};
  const size_t count =
      gettid() == getpid() ? blocks.size() : 2; // Other threads' heaps are smaller.
  for (size_t i = 0; i < count && (blocks[i] = std::malloc(blockSize)) != nullptr; ++i)
    madvise(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(blocks[i]) & ~(pageSize - 1)),
            blockSize, MADV_HUGEPAGE);
  for (void* block : blocks)
    std::free(block);
}

} // namespace passtrace
