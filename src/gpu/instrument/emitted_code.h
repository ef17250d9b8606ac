#pragma once

#include "gpu/instrument/accesses.h"
#include "gpu/instrument/trial_compile.h"

#include <llvm/ADT/MapVector.h>

namespace passtrace::gpu {

/// What the back end makes of each access of a module that has no markers yet.
class EmittedCode {
public:
  /// Without a trial, nothing is known.
  explicit EmittedCode(const std::optional<Trial>& trial);

  /// What to say of one access.
  struct Fate {
    /// Empty if they are not known.
    std::vector<EmittedInstruction> instructions;
    /// How many accesses of the IR those stand for.
    uint32_t members = 0;
    /// Where they run, if the back end moves them to another block.
    llvm::BasicBlock* block = nullptr;
  };
  /// None for an access that has no instruction of its own: it was merged into another, or removed.
  std::optional<Fate> fateOf(llvm::Instruction& instruction, const MemoryAccess& access) const;

  /// The accesses that share an instruction with this one, if it is their anchor.
  std::vector<llvm::Instruction*> mergedWith(const llvm::Instruction& instruction) const;

  struct Difference {
    llvm::Instruction* access;
    std::string before, after;
  };
  /// The sites whose instructions are other ones in a trial of the module with its markers.
  std::vector<Difference> differencesIn(const Trial& marked) const;

private:
  bool isComplete_ = false;
  llvm::MapVector<llvm::Instruction*, std::vector<EmittedAccess>> byAnchor_;
  llvm::DenseMap<const llvm::Instruction*, llvm::Instruction*> anchorOf_;
};

} // namespace passtrace::gpu
