#include "view/server.h"

#include "support/error.h"
#include "support/files.h"
#include "view/page.h"

#include <dlfcn.h>

namespace passtrace::view {

void serve(uint16_t port, const ServerHooks& hooks) {
  const std::filesystem::path path = libraryDirectory() / "libpasstrace-http.so";
  void* library = dlopen(path.c_str(), RTLD_NOW);
  void* entry = library != nullptr ? dlsym(library, "passtraceServe") : nullptr;
  if (entry == nullptr)
    fail("cannot load the viewer's server: {}; install passtrace again, or use --html", dlerror());
  reinterpret_cast<decltype(&passtraceServe)>(entry)(port, viewerPage(), hooks);
}

} // namespace passtrace::view
