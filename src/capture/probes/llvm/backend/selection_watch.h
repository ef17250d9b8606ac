#pragma once

#include "capture/probes/llvm/backend/machine_line.h"
#include "capture/probes/llvm/backend/vtable_copy.h"
#include "capture/probes/llvm/module_tracker.h"

namespace llvm {
class SelectionDAGISel;
} // namespace llvm

namespace passtrace::llvm_probe {

/// Makes the tags that stand for a function's LLVM values.
class SourceTags {
public:
  SourceTags(MachineLines& lines, const GlobalUnit& function, UnitId machineCode)
      : lines_(lines), function_(function), machineCode_(machineCode) {}

  enum class Role : uint8_t { Result, Intermediate };
  const MachineLine& of(llvm::ArrayRef<const llvm::Value*> sources, Evidence evidence, Role role);
  /// Null unless the instruction's tag stands for one value.
  const llvm::Value* valueOf(const llvm::MachineInstr& instruction) const {
    return values_.lookup(lines_.of(instruction));
  }
  const MachineLines& lines() const { return lines_; }

private:
  MachineLines& lines_;
  const GlobalUnit& function_;
  UnitId machineCode_;
  llvm::DenseMap<uint64_t, const MachineLine*> made_;
  llvm::DenseMap<const MachineLine*, const llvm::Value*> values_;
};

/// Lasts for one run of an instruction selector, and leaves each machine instruction with the tag
/// of the LLVM instruction that it was selected from.
class SelectionWatch : private llvm::MachineFunction::Delegate {
public:
  /// `selector` is null for GlobalISel's translator.
  SelectionWatch(SourceTags tags, const llvm::Function& function, llvm::SelectionDAGISel* selector);
  ~SelectionWatch() override;

  void finish(const llvm::MachineFunction& code);

private:
  static void afterSelection(llvm::SelectionDAGISel* selector);
  void MF_HandleInsertion(llvm::MachineInstr& instruction) override;
  void MF_HandleRemoval(llvm::MachineInstr& instruction) override;

  void noteRegistersOf(const llvm::BasicBlock& block);
  void spreadTags();
  void tagByRegisters(const llvm::MachineFunction& code);

  SourceTags tags_;
  const llvm::Function& function_;
  llvm::SelectionDAGISel* selector_;
  decltype(&afterSelection) afterSelectionOwn_ = nullptr;
  /// The function whose delegate we are.
  llvm::MachineFunction* watched_ = nullptr;
  /// A graph is selected, and its nodes have no tags yet.
  bool awaitsEmission_ = false;
  const llvm::MachineBasicBlock* selectedBlock_ = nullptr;
  bool isFirstGraph_ = false;
  bool usedFastISel_ = false;
  std::vector<const llvm::MachineInstr*> emitted_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> seenBlocks_;
  /// The arguments and phis, by the first of their registers.
  std::map<llvm::Register, const llvm::Value*> incoming_;
  std::vector<llvm::Instruction*> tagged_;
  VtableCopy vtable_{this};
};

} // namespace passtrace::llvm_probe
