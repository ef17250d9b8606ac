#pragma once

#include "probes/llvm/hasher.h"

#include <llvm/CodeGen/MachineFunction.h>

#include <vector>

namespace passtrace::llvm_probe {

/// The parts that a machine function's text is stored in. Some span several lines.
enum class MachinePart : uint8_t {
  Title,
  Frame,
  Tables,
  Label,
  Predecessors,
  Successors,
  LiveIns,
  Instruction,
  /// An instruction that opens a bundle, or is inside one.
  BundleHead,
  Bundled,
  BundleEnd,
  LoopWeight,
  End,
};

/// Machine instructions are recycled with no notice, so a part is known by its content alone.
struct MachineSightings {
  struct Place {
    const void* object;
    MachinePart part;
  };

  /// Equal signatures mean equal text. Equal text may still have different signatures.
  std::vector<uint64_t> signatures;
  /// Filled only on request.
  std::vector<Place> places;

  void takeSignatures(const llvm::MachineFunction& function);
  void takePlaces(const llvm::MachineFunction& function);
};

/// What a block's label shows besides its number and its IR block.
void addBlockAttributes(Hasher& hash, const llvm::MachineBasicBlock& block);

/// An operand that is not a register. It is good within one function.
void addNonRegister(Hasher& hash, const llvm::MachineOperand& operand,
                    const llvm::MachineFunction& function);

/// Whether the instruction has a symbol, marker or type id after its operands.
[[gnu::always_inline]] inline bool hasRareExtras(const llvm::MachineInstr& instruction) {
  return instruction.getPreInstrSymbol() != nullptr ||
         instruction.getPostInstrSymbol() != nullptr ||
         instruction.getHeapAllocMarker() != nullptr || instruction.getPCSections() != nullptr ||
         instruction.getMMRAMetadata() != nullptr || instruction.getCFIType() != 0 ||
         instruction.getDeactivationSymbol() != nullptr;
}

} // namespace passtrace::llvm_probe
