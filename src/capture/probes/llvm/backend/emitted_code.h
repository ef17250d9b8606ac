#pragma once

#include "capture/probes/llvm/backend/vtable_copy.h"
#include "capture/probes/llvm/module_tracker.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/MC/MCStreamer.h>

namespace passtrace::llvm_probe {

class EmissionTrace;

/// What one run of an assembly printer emits: each function's counts, and the object.
class EmittedCode {
public:
  EmittedCode(llvm::AsmPrinter& printer, ModuleTracker& module);
  ~EmittedCode();

  void beginFunction() { instructions_ = 0; }
  /// Writes its counters. Returns its assembly unit, if that is wanted and there will be an object.
  UnitId endFunction(format::Stream& stream, const GlobalUnit& function,
                     const llvm::MachineFunction& code, bool wantsAssembly);
  /// Reads back the object that has just been written. It needs ELF, in a file or buffer.
  void recordObject(format::Stream& stream);

  bool writesElf() const;
  /// Null unless lineage is recorded.
  EmissionTrace* trace = nullptr;

private:
  static void emitInstruction(llvm::MCStreamer* streamer, const llvm::MCInst& instruction,
                              const llvm::MCSubtargetInfo& subtarget);
  static void finish(llvm::MCStreamer* streamer);

  llvm::AsmPrinter& printer_;
  ModuleTracker& module_;
  llvm::DenseMap<const GlobalUnit*, UnitId> assemblyUnits_;
  uint32_t instructions_ = 0;
  decltype(&emitInstruction) emitOwn_ = nullptr;
  decltype(&finish) finishOwn_ = nullptr;
  VtableCopy streamer_{this};
};

} // namespace passtrace::llvm_probe
