#include "capture/probes/portable/process_hooks.h"

#include "capture/launch/audit/loaded_file.h"
#include "capture/probes/portable/host/imports.h"
#include "capture/probes/portable/host/memory.h"
#include "capture/probes/portable/replay_hooks.h"
#include "capture/recorder/exit_status.h"
#include "capture/recorder/failures.h"
#include "capture/recorder/heap.h"
#include "capture/recorder/session.h"

#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <span>
#include <unistd.h>
#include <vector>

extern "C" [[noreturn]] void libcAssertFail(const char*, const char*, unsigned,
                                            const char*) asm("__assert_fail");

namespace passtrace::portable {
namespace {

void* counted(void* block, size_t requested) {
  // The compiler must not know that it is fresh from malloc, or it drops the read of its header.
  asm("" : "+r"(block));
  if (block != nullptr)
    recorder::countAllocation(block, requested, recorder::reservedSize(block));
  return block;
}

void* countedMalloc(size_t size) {
  return counted(malloc(size), size);
}

void countedFree(void* block) {
  if (block != nullptr)
    recorder::countFree(block, recorder::reservedSize(block));
  free(block);
}

void* countedCalloc(size_t count, size_t size) {
  return counted(calloc(count, size), count * size);
}

void* countedRealloc(void* block, size_t size) {
  const size_t before = block != nullptr ? recorder::reservedSize(block) : 0;
  const auto place = reinterpret_cast<Address>(block);
  void* moved = realloc(block, size);
  if (before != 0 && (moved != nullptr || size == 0))
    recorder::countFree(reinterpret_cast<void*>(place), before);
  return counted(moved, size);
}

void* countedMemalign(size_t alignment, size_t size) {
  return counted(memalign(alignment, size), size);
}

void* countedAlignedAlloc(size_t alignment, size_t size) {
  return counted(aligned_alloc(alignment, size), size);
}

int countedPosixMemalign(void** block, size_t alignment, size_t size) {
  const int problem = posix_memalign(block, alignment, size);
  if (problem == 0)
    counted(*block, size);
  return problem;
}

/// Python's multiprocessing ends its workers this way.
[[noreturn]] void finishAndExit(int status) {
  recorder::noteExitStatus(status);
  recorder::finishProcess(recorder::Exit::Immediate);
  _exit(status);
}

[[noreturn]] void failAssertion(const char* condition, const char* file, unsigned line,
                                const char* function) {
  recorder::failOnAssertion(condition, file, line, function);
  libcAssertFail(condition, file, line, function);
}

/// In a program that is not position-independent, such as Debian's Python, the address of `malloc`
/// is that of a stub in the program, whoever defines it.
bool usesGlibcAllocator(const link_map& program) {
  for (const link_map* file = &program; file != nullptr && !isNamed(*file, "libc.so");
       file = file->l_next)
    if (audit::LoadedFile(*file).exported("malloc") != nullptr)
      return false;
  return true;
}

struct Replacement {
  std::string_view name;
  Address function;
  Replacement(std::string_view name, auto* function)
      : name(name), function(reinterpret_cast<Address>(function)) {}
};

void replaceAll(const link_map& file, std::span<const Replacement> replacements) {
  replaceImports(file, [&](const Import& import) -> void* {
    for (const Replacement& replacement : replacements)
      if (!import.isOwn && replacement.name == import.name)
        return reinterpret_cast<void*>(replacement.function);
    return nullptr;
  });
}

} // namespace

void hookProcess(const link_map& image) {
  static const std::vector<Replacement>& allocator =
      *new std::vector<Replacement>{{"malloc", countedMalloc},
                                    {"free", countedFree},
                                    {"calloc", countedCalloc},
                                    {"realloc", countedRealloc},
                                    {"memalign", countedMemalign},
                                    {"aligned_alloc", countedAlignedAlloc},
                                    {"posix_memalign", countedPosixMemalign}};
  static const bool counts = [&] {
    const link_map* first = &programOf(image);
    for (const link_map* file = first; file != nullptr; file = file->l_next)
      if (isNamed(*file, "libpasstrace-preload"))
        return false;

    watchInputs(*first);
    const bool isGlibc = usesGlibcAllocator(*first);
    recorder::setHeapObstacle(isGlibc ? nullptr : "the compiler has an allocator of its own");
    const Replacement exit("_exit", finishAndExit);
    for (const link_map* file = first; file != nullptr; file = file->l_next) {
      if (file == first || isNamed(*file, "libpython"))
        replaceAll(*file, {&exit, 1});
      else if (isGlibc && (isNamed(*file, "libstdc++") || isNamed(*file, "libc++")))
        replaceAll(*file, allocator);
    }
    return isGlibc;
  }();
  const Replacement assertion("__assert_fail", failAssertion);
  replaceAll(image, {&assertion, 1});
  if (counts)
    replaceAll(image, allocator);
}

} // namespace passtrace::portable
