// A plugin that is built for one LLVM cannot be loaded into another. This one uses no LLVM: it asks
// its host for the version, and hands over to the plugin for that.

#include <cstdint>
#include <cstdio>
#include <dlfcn.h>
#include <string>

/// The start of `llvm::PassPluginLibraryInfo`, which is longer from LLVM 22. As it cannot be
/// copied, the real plugin writes its answer straight into the host's variable.
struct PluginInfo {
  PluginInfo() = default;
  PluginInfo(const PluginInfo&) = delete;

  uint32_t apiVersion = 0;
  const char* name = "passtrace-gpu";
  const char* version = "";
  void* registerCallbacks = nullptr;
};

namespace {

/// The host refuses an API version of 0.
PluginInfo refuse(const std::string& reason) {
  std::fprintf(stderr, "passtrace: %s\n", reason.c_str());
  return {};
}

std::string ownFolder() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&ownFolder), &self);
  const std::string path = self.dli_fname;
  return path.substr(0, path.rfind('/') + 1);
}

PluginInfo loadForHost() {
  using GetVersion = void(unsigned*, unsigned*, unsigned*);
  auto* getVersion = reinterpret_cast<GetVersion*>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  if (!getVersion)
    return refuse("this compiler does not tell its LLVM version; load passtrace-gpu-N.so for its "
                  "major version N");
  unsigned major = 0;
  getVersion(&major, nullptr, nullptr);

  const std::string path = ownFolder() + "passtrace-gpu-" + std::to_string(major) + ".so";
  void* plugin = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* getInfo = plugin ? dlsym(plugin, "llvmGetPassPluginInfo") : nullptr;
  if (!getInfo)
    return refuse("cannot load the GPU plugin for LLVM " + std::to_string(major) + " (" +
                  dlerror() + "); build passtrace with LLVM_DIR set to this compiler's LLVM");
  return reinterpret_cast<PluginInfo (*)()>(getInfo)();
}

} // namespace

// The type is not C's, and neither is the one that LLVM declares.
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wreturn-type-c-linkage"
extern "C" [[gnu::visibility("default")]] PluginInfo llvmGetPassPluginInfo() {
  return loadForHost();
}
