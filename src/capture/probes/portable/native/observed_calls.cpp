#include "capture/probes/observed_calls.h"

#include "capture/probes/portable/host/entry_hooks.h"
#include "capture/recorder/export.h"
#include "support/error.h"

#include <dlfcn.h>
#include <link.h>

namespace passtrace::probes {

using namespace portable;

extern "C" PASSTRACE_EXPORT void passtraceObserveCalls(const void* function,
                                                       CallObserver observer) {
  Dl_info file{};
  void* entry = nullptr;
  if (dladdr1(function, &file, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr)
    return;
  const auto start = reinterpret_cast<Address>(function);
  const size_t size = static_cast<const ElfW(Sym)*>(entry)->st_size;
  // A site points at these for as long as the process lives.
  static const Host& noHost = *new Host;
  const FoundSymbol& symbol = *new FoundSymbol{file.dli_sname, start, size};
  const Image image{.code = {{start, start + size}},
                    .start = reinterpret_cast<Address>(file.dli_fbase)};
  EntryHooks hooks(noHost, image);
  hooks.add(
      symbol,
      [](const Call& call) {
        const Returned result = call.callOriginal();
        reinterpret_cast<CallObserver>(const_cast<void*>(call.site->data))(call.arguments.data(),
                                                                           result.first);
        return result;
      },
      reinterpret_cast<void*>(observer));
  try {
    hooks.install();
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): each link says that it was inferred.
  }
}

} // namespace passtrace::probes
