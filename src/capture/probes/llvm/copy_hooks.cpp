#include "capture/probes/llvm/copy_hooks.h"

#include "capture/probes/llvm/module_tracker.h"
#include "capture/probes/observed_calls.h"
#include "capture/recorder/heap.h"

#include <llvm/Support/Path.h>

#include <dlfcn.h>
#include <mutex>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;

thread_local ModuleTracker* copyingModule;

void noteDerived(Relation relation, uintptr_t made, const Value* source) {
  if (copyingModule == nullptr || recorder::heapCounters.paused != 0 || !isa<Instruction>(source))
    return;
  const recorder::OwnAllocations own;
  copyingModule->guarded([&] {
    copyingModule->links().noteDerived(relation, *reinterpret_cast<Instruction*>(made),
                                       *cast<Instruction>(source));
  });
}

void afterClone(const uintptr_t* arguments, uintptr_t copy) {
  noteDerived(Relation::CopyOf, copy, reinterpret_cast<const Value*>(arguments[0]));
}

/// The vectorisers give a new instruction the metadata of the scalars that it stands for.
void afterPropagateMetadata(const uintptr_t* arguments, uintptr_t /*result*/) {
  for (const Value* scalar :
       ArrayRef(reinterpret_cast<const Value* const*>(arguments[1]), size_t{arguments[2]}))
    noteDerived(Relation::Widens, arguments[0], scalar);
}

void installHooks() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&hookCopying), &self) == 0)
    return;
  SmallString<256> portable = sys::path::parent_path(self.dli_fname);
  sys::path::append(portable, "libpasstrace-portable.so");
  if (void* library = dlopen(portable.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    const auto observe = reinterpret_cast<decltype(&probes::passtraceObserveCalls)>(
        dlsym(library, "passtraceObserveCalls"));
    observe(dlsym(RTLD_DEFAULT, "_ZNK4llvm11Instruction5cloneEv"), afterClone);
    observe(dlsym(RTLD_DEFAULT,
                  "_ZN4llvm17propagateMetadataEPNS_11InstructionENS_8ArrayRefIPNS_5ValueEEE"),
            afterPropagateMetadata);
  }
  dlerror(); // A failure of ours is no news for the host.
}

} // namespace

void hookCopying() {
  static std::once_flag once;
  std::call_once(once, installHooks);
}

void noteCopiesIn(ModuleTracker* module) {
  copyingModule = module;
}

} // namespace passtrace::llvm_probe
