// Functions of libMLIR that both its users and libMLIR itself call through the dynamic linker.

#include "recorder/mlir_hooks.h"
#include "launch/preload/interposing.h"
#include "recorder/heap.h"
#include "recorder/session.h"

#include <algorithm>
#include <dlfcn.h>
#include <span>
#include <utility>

#define PASS_MANAGER_RUN "_ZN4mlir11PassManager3runEPNS_9OperationE"
#define PASS_INFO_LOOKUP "_ZN4mlir8PassInfo6lookupEN4llvm9StringRefE"

namespace passtrace::preload {

using recorder::MlirCallback;
using recorder::MlirProbe;

PASSTRACE_EXPORT bool runPassManager(void* manager, void* op) asm(PASS_MANAGER_RUN);
PASSTRACE_EXPORT const void* lookUpPass(const char* name, size_t size) asm(PASS_INFO_LOOKUP);
PASSTRACE_EXPORT recorder::MatchAndRewrite matchAndRewrite asm(PASSTRACE_MATCH_AND_REWRITE);
PASSTRACE_EXPORT recorder::ApplyGreedily applyGreedily asm(PASSTRACE_APPLY_GREEDILY);

namespace {

constexpr std::string_view phasePassPrefix = "passtrace-phase-";

/// Null unless libMLIR is in the global scope, from which the probe takes its symbols.
const MlirProbe* loadProbe() {
  if (recorder::builtInMlirProbe != nullptr)
    return recorder::builtInMlirProbe;
  const recorder::OwnAllocations own;
  if (dlsym(RTLD_NEXT, PASS_MANAGER_RUN) == nullptr) {
    dlerror();
    return nullptr;
  }
  void* entry = probeFunction("mlir-" + std::to_string(globalLlvmMajor()), "passtraceMlirProbe");
  return entry != nullptr ? reinterpret_cast<const MlirProbe* (*)()>(entry)() : nullptr;
}

/// One of libMLIR's functions, and the probe if it can serve that libMLIR.
template <typename Function> class Original {
public:
  Original(Function* hook, const char* symbol) : hook_(hook), symbol_(symbol) {
    const recorder::OwnAllocations own;
    global_ = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol));
    dlerror();
    probe = global_ != nullptr && recorder::settings().wanted() ? loadProbe() : nullptr;
  }

  /// A libMLIR that a plugin brought along is found from its caller.
  Function* from(const void* caller) const {
    return global_ != nullptr ? global_
                              : reinterpret_cast<Function*>(
                                    findOriginal(symbol_, caller, reinterpret_cast<void*>(hook_)));
  }

  const MlirProbe* probe;

private:
  Function* hook_;
  const char* symbol_;
  Function* global_;
};

void registerPhasePasses() {
  // Registering looks the passes up.
  static thread_local bool registering;
  if (std::exchange(registering, true))
    return;
  if (const MlirProbe* probe = loadProbe())
    probe->registerPasses();
  registering = false;
}

/// A pass has a flag of its own only if it is registered before the tool reads its command line.
[[gnu::constructor]] void registerPassesForFlags(int count, char** arguments) {
  if (std::ranges::any_of(std::span(arguments, count), [](std::string_view argument) {
        return argument.starts_with('-') &&
               argument.substr(argument.starts_with("--") ? 2 : 1).starts_with(phasePassPrefix);
      }))
    registerPhasePasses();
}

} // namespace

bool runPassManager(void* manager, void* op) {
  static const Original original(runPassManager, PASS_MANAGER_RUN);
  if (original.probe != nullptr)
    original.probe->attach(manager);
  return original.from(__builtin_return_address(0))(manager, op);
}

const void* lookUpPass(const char* name, size_t size) {
  if (std::string_view(name, size).starts_with(phasePassPrefix))
    registerPhasePasses();
  static const Original original(lookUpPass, PASS_INFO_LOOKUP);
  return original.from(__builtin_return_address(0))(name, size);
}

bool matchAndRewrite(void* applicator, void* op, void* rewriter, MlirCallback canApply,
                     MlirCallback onFailure, MlirCallback onSuccess) {
  static const Original original(matchAndRewrite, PASSTRACE_MATCH_AND_REWRITE);
  static const bool wanted = original.probe != nullptr && recorder::settings().decisions;
  recorder::MatchAndRewrite* match = original.from(__builtin_return_address(0));
  return wanted ? original.probe->matchAndRewrite(match, applicator, op, rewriter, canApply,
                                                  onFailure, onSuccess)
                : match(applicator, op, rewriter, canApply, onFailure, onSuccess);
}

// The copy of `config` takes in a little of the caller's frame, which the original never reads.
[[gnu::no_sanitize("address")]] bool applyGreedily(void* region, const void* patterns,
                                                   recorder::MlirGreedyConfig config,
                                                   bool* changed) {
  static const Original original(applyGreedily, PASSTRACE_APPLY_GREEDILY);
  if (original.probe != nullptr)
    original.probe->beginGreedyRewrite();
  const bool converged =
      original.from(__builtin_return_address(0))(region, patterns, config, changed);
  if (original.probe != nullptr)
    original.probe->endGreedyRewrite(converged);
  return converged;
}

} // namespace passtrace::preload
