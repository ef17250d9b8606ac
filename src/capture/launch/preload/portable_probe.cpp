// A compiler that was started again with this library has no audit library to notice its LLVM.

#include "capture/launch/preload/interposing.h"
#include "capture/recorder/heap.h"
#include "capture/recorder/llvm_versions.h"
#include "capture/recorder/origin_requests.h"
#include "capture/recorder/session.h"

#include <algorithm>
#include <cerrno>
#include <dlfcn.h>
#include <link.h>

namespace passtrace::preload {
namespace {

/// These reach every pass through a function that we interpose, and are spared a few milliseconds.
bool isServedByInterposing(unsigned major) {
  constexpr std::array tools{"clang", "clang++", "opt", "llc", "ld.lld", "rustc"};
  std::string_view name = program_invocation_short_name;
  name = name.substr(0, name.find("-" + std::to_string(major)));
  return major >= firstNativeBackEnd && hasProbe("llvm-" + std::to_string(major)) &&
         (std::ranges::count(tools, name) != 0 ||
          dlsym(RTLD_DEFAULT, "_ZN5clang16CompilerInstance13ExecuteActionERNS_14FrontendActionE"));
}

bool wantsWatchers() {
  return std::getenv(environment::origins) != nullptr ||
         (recorder::settings().lineage &&
          dlsym(RTLD_DEFAULT, "_ZN4mlir9Operation7destroyEv") != nullptr);
}

[[gnu::constructor]] void attachPortableProbe() {
  const recorder::OwnAllocations own;
  const unsigned major = recorder::settings().wanted() ? globalLlvmMajor() : 0;
  Dl_info ignored{};
  void* llvm = nullptr;
  const auto attach = [&](const char* entry) {
    if (hasProbe("portable") &&
        dladdr1(dlsym(RTLD_DEFAULT, "LLVMGetVersion"), &ignored, &llvm, RTLD_DL_LINKMAP) != 0)
      if (void* function = probeFunction("portable", entry))
        reinterpret_cast<void (*)(void*)>(function)(llvm);
  };
  if (major >= firstNativeMajor && !isServedByInterposing(major))
    attach("passtraceAttachToLinkedLlvm");
  if (major >= firstNativeMajor && wantsWatchers())
    attach("passtraceWatchLinkedLlvm");
  dlerror(); // A failure of ours is no news for the host.
}

} // namespace
} // namespace passtrace::preload
