// Undoes what the audit library did to the environment, and notices exits that skip destructors.

#include "capture/launch/variables.h"
#include "capture/recorder/exit_status.h"
#include "capture/recorder/heap.h"
#include "capture/recorder/session.h"

#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>

namespace passtrace::preload {
namespace {

using ExitFunction = void (*)(int);
ExitFunction nextExit;

[[gnu::constructor]] void restoreEnvironment() {
  const recorder::OwnAllocations own;
  nextExit = reinterpret_cast<ExitFunction>(dlsym(RTLD_NEXT, "_exit"));
  const char* started = std::getenv(environment::started);
  if (started == nullptr)
    return;
  recorder::setProcessStart(std::strtoull(started, nullptr, 10));
  if (const char* userPreload = std::getenv(environment::userPreload))
    setenv("LD_PRELOAD", userPreload, 1);
  else
    unsetenv("LD_PRELOAD");
  if (const char* audit = std::getenv(environment::audit))
    setenv("LD_AUDIT", audit, 1);
  unsetenv(environment::audit);
  unsetenv(environment::userPreload);
  unsetenv(environment::started);
}

[[noreturn]] void exitAtOnce(int status) {
  recorder::noteExitStatus(status);
  recorder::finishProcess(recorder::Exit::Immediate);
  (nextExit != nullptr ? nextExit
                       : reinterpret_cast<ExitFunction>(dlsym(RTLD_NEXT, "_exit")))(status);
  __builtin_unreachable();
}

} // namespace
} // namespace passtrace::preload

// ld.lld ends this way.
extern "C" PASSTRACE_EXPORT void _exit(int status) {
  passtrace::preload::exitAtOnce(status);
}

extern "C" PASSTRACE_EXPORT void _Exit(int status) noexcept {
  passtrace::preload::exitAtOnce(status);
}
