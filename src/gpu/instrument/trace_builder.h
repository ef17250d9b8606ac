#pragma once

#include "gpu/instrument/target.h"
#include "gpu/markers/encoding.h"
#include "gpu/markers/settings.h"

#include <llvm/IR/IRBuilder.h>

namespace passtrace::gpu {

/// Builds the instructions that write to the thread trace.
///
/// They are inline assembly, never the `s.ttracedata` intrinsics: LLVM drops the jump over a short
/// block whose lanes are all off, unless it holds assembly, and a scalar instruction would then
/// run. The first line of each piece is a comment that names it, for programs that run the IR.
class TraceBuilder : public llvm::IRBuilder<> {
public:
  /// `restoresM0` is for modules whose own assembly uses M0 behind the compiler's back.
  TraceBuilder(llvm::Function& function, const GpuTarget& target, const Settings& settings,
               bool restoresM0);

  const GpuTarget& target() const { return target_; }

  /// In the short form where it fits, and with the clock if that is packed.
  void traceMarker(const Marker& marker);
  /// The first active lane's value.
  void traceWord(llvm::Value* word);
  /// For each of the module's lanes in turn, active or not, each of the values.
  void traceLanes(llvm::ArrayRef<llvm::Value*> values);

  /// Keeps memory operations on their side of this point, as far as the ordering mode says.
  void orderMemory();
  void fenceLds();
  void stopScheduling();

  llvm::Value* readRegister(RegisterField field);
  llvm::Value* readFirstLane(llvm::Value* word);
  /// The active lanes in which the condition holds, as an i64.
  llvm::Value* ballot(llvm::Value* condition);
  llvm::Value* laneNumber();
  llvm::Value* lowWord(llvm::Value* value) { return CreateTrunc(value, getInt32Ty()); }
  llvm::Value* highWord(llvm::Value* value) { return lowWord(CreateLShr(value, 32)); }

  llvm::CallInst* assembly(llvm::Type* result, const std::string& text,
                           const std::string& constraints, llvm::ArrayRef<llvm::Value*> inputs);

  /// Runs what `build` adds only where the condition holds; a null condition always does. Either
  /// way the builder ends up in front of the instruction that it was in front of.
  void when(llvm::Value* condition, llvm::function_ref<void()> build);
  void eitherOr(llvm::Value* condition, llvm::function_ref<void()> ifTrue,
                llvm::function_ref<void()> ifFalse);
  /// Repeats what `build` adds until the value that it returns is true.
  void repeatUntil(llvm::function_ref<llvm::Value*()> build);

private:
  void continueBefore(llvm::Instruction* instruction);
  /// Assembly that overwrites M0 and `scratchCount` scalar registers, which it knows as `$1` and
  /// on. `body` gets the number of the first input.
  void assemblyUsingM0(llvm::StringRef name, unsigned scratchCount,
                       llvm::ArrayRef<llvm::Value*> inputs, llvm::StringRef inputConstraints,
                       llvm::function_ref<std::string(unsigned)> body);

  const GpuTarget& target_;
  const Settings& settings_;
  const unsigned waveSize_;
  const bool restoresM0_;
};

} // namespace passtrace::gpu
