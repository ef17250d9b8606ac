#pragma once

#include "capture/probes/llvm/backend/selection_watch.h"

namespace llvm {
class Pass;
class VirtRegMap;
} // namespace llvm

namespace passtrace::llvm_probe {

/// Gives machine instructions an identity, and finds where each new one came from.
class MachineLineage {
public:
  explicit MachineLineage(ModuleTracker& module)
      : module_(module), lines_(module.module().getContext()) {}

  /// Whether it is asked for. If it is and cannot be had, it writes a caveat.
  static bool isWanted(format::Stream& stream);

  /// These go around a pass on one function. `code` is null where there is none yet.
  void beginPass(MachinePassKind kind, llvm::Pass& pass, const GlobalUnit& function,
                 UnitId machineCode, const llvm::MachineFunction* code);
  void endPass(const llvm::MachineFunction* code);

  /// Takes the tags off, until `endPass` or for good.
  void hideTags(const llvm::MachineFunction& code);
  /// None for an instruction that is not followed.
  LineId idOf(const llvm::MachineInstr& instruction) const;
  /// Calls `visit` while the instruction is as the compiler would have it.
  template <typename Visit> void withoutTag(const llvm::MachineInstr& instruction, Visit visit) {
    const MachineLine* line = lines_.of(instruction);
    if (line != nullptr)
      setTag(instruction, nullptr);
    visit();
    if (line != nullptr)
      setTag(instruction, line);
  }

  /// Gives each instruction its own tag, and returns whether any got a new one.
  bool update(const GlobalUnit& function, UnitId machineCode, const llvm::MachineFunction& code);
  /// Writes the links that the last update found.
  void writeLinks(format::Stream& stream, uint32_t version);
  /// Call it while the assembly printer's tags are hidden.
  void writeSpills(format::Stream& stream, const GlobalUnit& function,
                   const llvm::MachineFunction& code) const;
  /// The machine function is gone.
  void release(UnitId machineCode);

private:
  struct Function {
    /// It has no `pcsections` of its own.
    bool isFollowed = false;
    uint32_t lastId = 0;
    std::vector<MachineLine*> order;
  };

  Function& stateOf(const GlobalUnit& function, UnitId machineCode);
  const MachineLine* lineOf(const llvm::MachineInstr& instruction) const;
  std::vector<MachineLine*> findSurvivors(const Function& state,
                                          llvm::ArrayRef<const llvm::MachineInstr*> code) const;
  void linkByTags(llvm::MutableArrayRef<NewInstruction> made,
                  llvm::ArrayRef<const MachineLine*> tags) const;
  void keepLinks(const NewInstruction& made, UnitId function);

  ModuleTracker& module_;
  MachineLines lines_;
  std::map<UnitId, Function> functions_;
  std::optional<SelectionWatch> selection_;
  /// Of the last pass.
  MachinePassKind kind_{};
  llvm::Pass* pass_ = nullptr;
  llvm::DenseMap<const llvm::MachineInstr*, const MachineLine*> hidden_;
  std::vector<format::LinkRecord> links_;
};

} // namespace passtrace::llvm_probe
