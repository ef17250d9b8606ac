#pragma once

#include "capture/probes/llvm/backend/emission_trace.h"
#include "capture/probes/llvm/backend/emitted_code.h"
#include "capture/probes/llvm/backend/machine_tracker.h"
#include "capture/probes/llvm/step_recorder.h"

namespace llvm {
class Loop;
class MachineModuleInfo;
} // namespace llvm

namespace passtrace::llvm_probe {

struct BackendPass {
  /// `inert` here means that it leaves the LLVM IR alone.
  PassInfo info;
  /// It may change machine code.
  bool writesMachineCode = false;
  bool isAsmPrinter = false;
  MachinePassKind kind{};
  Level level{};
};

/// The steps of one run of the code generator over a module.
class BackendRun {
public:
  BackendRun(ModuleTracker& module, llvm::MachineModuleInfo* machineModule);

  ModuleTracker& module() const { return module_; }

  /// Records the machine code that was read from a file, which is no pass's work.
  void captureInput();

  void watchPrinter(llvm::AsmPrinter& printer);
  /// Call it once the printer has written its object.
  void recordObject(format::Stream& stream);

  /// What a pass is about to run on: the module, one function, or one loop.
  struct Target {
    const llvm::Function* function = nullptr;
    const llvm::Loop* loop = nullptr;
  };

  void begin(const recorder::Hook& hook, const BackendPass& pass, Target target,
             llvm::Pass* object = nullptr);
  void end(const recorder::Hook& hook);

  /// All that follows the pass `last`, which may be null, is a step of `finalization`.
  void finishWith(const BackendPass* last, const BackendPass& finalization) {
    last_ = last;
    finalization_ = &finalization;
  }
  void endFinalization(const recorder::Hook& hook);

private:
  struct OpenStep {
    const BackendPass* pass;
    GlobalUnit* function;
    bool watched;
  };

  const llvm::MachineFunction* codeOf(const GlobalUnit& function) const;
  void beginPrinter();
  void endPrinter(format::Stream& stream, const OpenStep& step);
  void captureMachineCode(GlobalUnit* only, ModuleTracker::Blame blame);

  ModuleTracker& module_;
  llvm::MachineModuleInfo* machineModule_;
  /// Null unless it is asked for.
  std::unique_ptr<MachineLineage> lineage_;
  MachineTracker machine_;
  std::optional<EmissionTrace> trace_;
  std::optional<EmittedCode> emitted_;
  StepRecorder steps_{true};
  llvm::SmallVector<OpenStep, 4> open_;
  const BackendPass* last_ = nullptr;
  const BackendPass* finalization_ = nullptr;
};

} // namespace passtrace::llvm_probe
