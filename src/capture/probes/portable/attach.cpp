// The way into the probe. The audit library calls it for each file that may hold a compiler, after
// the loader has relocated that file and before any of its code runs.

#include "capture/probes/portable/host/imports.h"
#include "capture/probes/portable/llvm/steps.h"
#include "capture/probes/portable/native/halide_adapter.h"
#include "capture/probes/portable/native/llvm_bridge.h"
#include "capture/probes/portable/probe.h"
#include "capture/probes/portable/process_hooks.h"
#include "capture/probes/portable/state.h"
#include "capture/probes/portable/watch/watchers.h"
#include "capture/recorder/built_in.h"
#include "capture/recorder/forks.h"

#include <deque>
#include <filesystem>
#include <link.h>
#include <pthread.h>
#include <set>

namespace passtrace::portable {
namespace {

/// Every copy of LLVM has it.
const WantedName supportLibrary("_ZN4llvm11raw_ostream5writeEPKcm");

struct Part {
  std::string_view subject;
  void (*addHooks)(const Host&, const Image&, EntryHooks&);
};

std::vector<Part>& parts() {
  static auto& all = *new std::vector<Part>;
  return all;
}

uint32_t forks;

struct Caveats {
  std::mutex lock;
  std::set<std::pair<std::string, std::string>> said;
  std::vector<std::pair<std::string, std::string>> waiting;
  std::atomic<bool> anyWaiting;
};

Caveats& caveats() {
  static Caveats& all = *new Caveats;
  return all;
}

void writeWaitingCaveats(recorder::Thread& thread) {
  const recorder::Hook hook(thread);
  const std::scoped_lock guard(caveats().lock);
  for (const auto& [name, explanation] : std::exchange(caveats().waiting, {}))
    hook.stream().write(format::CaveatRecord{name, explanation});
  caveats().anyWaiting = false;
}

/// The host that an image belongs to, or null if it neither holds LLVM nor is built on one.
Host* hostOf(const Image& image) {
  static auto& hosts = *new std::deque<Host>;
  if (image.defines(supportLibrary))
    return &hosts.emplace_front();
  for (Host& host : hosts)
    for (const std::string& library : image.symbols.needed)
      if (host.hasLibrary(library))
        return &host;
  return nullptr;
}

/// Where a native probe records the passes, only the watchers of single lines are still needed.
enum class Parts { All, Watchers };

/// Returns the host that the file became part of, if any.
const Host* attach(const link_map& file, Parts wanted) {
  // Files that are linked are never unloaded, and no others are offered twice.
  static auto& offered = *new std::set<const link_map*>;
  if (!offered.insert(&file).second && wanted == Parts::Watchers)
    return nullptr;
  const std::string path = *file.l_name != 0 ? file.l_name : "/proc/self/exe";
  const std::string name = std::filesystem::canonical(path).filename();
  // A user is told why a compiler is missing even if nothing else is recorded.
  const auto refuse = [&](std::string_view subject, std::string_view cause) {
    noteCaveat("not_recorded", fmt::format("{} in {} were not recorded: {}", subject, name, cause));
    if (recorder::Thread* thread = recorder::currentThread())
      writeWaitingCaveats(*thread);
  };
  static auto& images = *new std::deque<Image>;
  try {
    if (attachHalideAdapter(file))
      return nullptr;
    images.push_back(readImage(path, file.l_addr));
  } catch (const std::exception& problem) {
    refuse("the passes", problem.what());
    return nullptr;
  }
  const Image& image = images.back();
  Host* host = hostOf(image);
  if (host == nullptr) {
    images.pop_back();
    return nullptr;
  }
  host->add(image);

  if (wanted == Parts::All)
    hookProcess(file);
  for (const Part& part : parts()) {
    if (wanted == Parts::Watchers && part.subject != watch::watchSubject)
      continue;
    try {
      EntryHooks hooks(*host, image);
      part.addHooks(*host, image, hooks);
      hooks.install();
      recorder::portableProbeHasLlvm |= part.subject == llvmSubject;
    } catch (const std::exception& problem) {
      refuse(part.subject, problem.what());
    }
  }
  return host;
}

const Host* tryAttach(const link_map& file, Parts wanted = Parts::All) {
  const recorder::OwnAllocations own;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    // Another thread may have held the lock, and the child's recording has been told nothing.
    std::construct_at(&caveats());
  });
  recorder::allowRecordingForks();
  const Host* host = nullptr;
  guarded("a compiler was not recorded", [&] { host = attach(file, wanted); });
  return host;
}

} // namespace

Probe::Probe(std::string_view subject, void (*addHooks)(const Host&, const Image&, EntryHooks&)) {
  parts().push_back({subject, addHooks});
}

uint32_t forkCount() {
  return forks;
}

void noteCaveat(std::string_view name, const std::string& explanation) {
  const recorder::OwnAllocations own;
  {
    const std::scoped_lock guard(caveats().lock);
    if (!caveats().said.emplace(name, explanation).second)
      return;
    caveats().waiting.emplace_back(name, explanation);
    caveats().anyWaiting = true;
  }
  if (recorder::Thread* thread = recorder::startedThread())
    writeWaitingCaveats(*thread);
}

recorder::Thread* threadToRecord() {
  if (recorder::heapCounters.paused != 0)
    return nullptr;
  recorder::Thread* thread = recorder::currentThread();
  if (thread != nullptr && caveats().anyWaiting.load(std::memory_order_relaxed)) [[unlikely]]
    writeWaitingCaveats(*thread);
  return thread;
}

/// The loader's lock keeps two of these from running at once.
extern "C" PASSTRACE_EXPORT void passtraceAttachToImage(const link_map* file) {
  if (recorder::settings().wanted())
    tryAttach(*file);
}

/// For the preloaded library, before `main`. `llvm` is the libLLVM that the program links.
extern "C" PASSTRACE_EXPORT void passtraceAttachToLinkedLlvm(const link_map* llvm) {
  const Host* host = isNamed(*llvm, "libLLVM") ? tryAttach(*llvm) : nullptr;
  if (host == nullptr || nativeCoverageOf(*host) != NativeCoverage::Nothing)
    return;
  // They have passes of their own.
  for (const link_map* file = &programOf(*llvm); file != nullptr; file = file->l_next)
    if (needsLibrary(*file, host->mainImage().symbols.soname))
      tryAttach(*file);
}

/// The same, after that, where origins or MLIR's lineage are wanted. `llvm` may be the program.
extern "C" PASSTRACE_EXPORT void passtraceWatchLinkedLlvm(const link_map* llvm) {
  tryAttach(*llvm, Parts::Watchers);
  for (const link_map* file = &programOf(*llvm); file != nullptr; file = file->l_next)
    if (isNamed(*file, "libMLIR"))
      tryAttach(*file, Parts::Watchers);
}

} // namespace passtrace::portable
