#pragma once

// The old pass manager has no callbacks, and a pass of ours between its passes would show in
// -debug-pass, -time-passes and -ftime-trace. So each pass object gets a copy of its vtable, in
// which the function that runs it is ours.

#include "capture/probes/llvm/backend/backend_run.h"
#include "capture/probes/llvm/backend/vtable_copy.h"

#include <llvm/Pass.h>

#include <deque>

namespace passtrace::llvm_probe {

/// While it is attached, each run of the pass is a step.
class PassHook {
public:
  PassHook() = default;
  PassHook(const PassHook&) = delete;
  PassHook& operator=(const PassHook&) = delete;

  /// Whether the last pass that it was attached to was just like this one, and no manager.
  bool knows(const llvm::Pass& pass) const;
  void describe(llvm::Pass& pass, const BackendPass& described);
  const BackendPass& described() const { return described_; }

  /// The pass must be a module, function or loop pass, as its manager's type says.
  void attach(llvm::Pass& pass, llvm::PassManagerType manager, BackendRun& run);
  /// Gives the pass its own vtable back.
  void detach() { vtable_.detach(); }

private:
  template <typename... Arguments> static bool runPass(llvm::Pass* pass, Arguments... arguments);

  /// Null for a manager, and for a pass whose name is no constant.
  const void* passId_ = nullptr;
  llvm::StringRef name_;
  void* runOwn_ = nullptr;
  BackendPass described_;
  BackendRun* run_ = nullptr;
  /// It comes last, so that all that a run reads lies together.
  VtableCopy vtable_{this};
};

/// The hooks of one run of a pipeline. A JIT's next pipeline has the same classes in the same
/// order, so it takes them over with their descriptions and copies of the vtables.
class PipelineHooks {
public:
  PipelineHooks();
  PipelineHooks(const PipelineHooks&) = delete;
  PipelineHooks& operator=(const PipelineHooks&) = delete;

  PassHook& add();
  /// Detaches them all, and leaves them for the next pipeline.
  void release();

private:
  struct Spares;
  static Spares& spares();

  std::deque<PassHook> hooks_;
  size_t used_ = 0;
};

} // namespace passtrace::llvm_probe
