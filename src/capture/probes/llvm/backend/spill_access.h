#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

namespace passtrace::llvm_probe {

struct SpillAccess {
  bool isReload = false;
  bool isFolded = false;
  llvm::LocationSize size = llvm::LocationSize::precise(0);
};

/// What the assembly printer's comment would say of an instruction.
inline std::optional<SpillAccess> spillAccessOf(const llvm::MachineInstr& instruction) {
  if (instruction.isBundle() ||
      llvm::none_of(instruction.memoperands(), [](const llvm::MachineMemOperand* access) {
        return access->getPseudoValue() != nullptr;
      }))
    return std::nullopt;
  const llvm::TargetInstrInfo* info = instruction.getMF()->getSubtarget().getInstrInfo();
  const auto folded = [](bool isReload, llvm::LocationSize size) {
    return size.isZero() ? std::nullopt : std::optional(SpillAccess{isReload, true, size});
  };
  if (const auto size = instruction.getRestoreSize(info))
    return SpillAccess{true, false, *size};
  if (const auto size = instruction.getFoldedRestoreSize(info))
    return folded(true, *size);
  if (const auto size = instruction.getSpillSize(info))
    return SpillAccess{false, false, *size};
  if (const auto size = instruction.getFoldedSpillSize(info))
    return folded(false, *size);
  return std::nullopt;
}

} // namespace passtrace::llvm_probe
