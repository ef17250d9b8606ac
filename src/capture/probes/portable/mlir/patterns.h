#pragma once

// The greedy driver and dialect conversion both try patterns through `PatternApplicator`, which
// takes callbacks. A hook passes its own, which call theirs.

#include "capture/probes/portable/host/entry_hooks.h"

namespace passtrace::portable::mlir {

extern const WantedName matchAndRewrite;
extern const WantedName foldOperation;

/// An `llvm::function_ref` that takes a pattern. Those that give a result give it in one bit.
struct PatternCallback {
  uint8_t (*function)(void* data, Address pattern) = nullptr;
  void* data = nullptr;

  bool allows(Address pattern) const {
    return function == nullptr || (function(data, pattern) & 1) != 0;
  }
  template <typename Callable> static PatternCallback to(Callable& callable) {
    return {[](void* data, Address pattern) -> uint8_t {
              return (*static_cast<Callable*>(data))(pattern) ? 1 : 0;
            },
            &callable};
  }
};

struct PatternCallbacks {
  PatternCallback canApply;
  PatternCallback onFailure;
  PatternCallback onSuccess;

  /// Those of a call of `matchAndRewrite`.
  static PatternCallbacks of(const Call& call);
  /// Goes on with that call, but with these.
  Returned passTo(const Call& call) const;
};

/// The same for two patterns only if their names are.
uint64_t patternKey(const Host& host, Address pattern);
/// Its class, or for an operation's `canonicalize` method, that operation.
std::string patternName(const Host& host, Address pattern);

} // namespace passtrace::portable::mlir
