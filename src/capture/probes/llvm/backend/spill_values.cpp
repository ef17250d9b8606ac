#include "capture/probes/llvm/backend/machine_inference.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/VirtRegMap.h>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;
using Definitions = SmallSetVector<const MachineLine*, 4>;

std::optional<int> spillSlotOf(const MachineInstr& instruction) {
  for (const MachineOperand& operand : instruction.operands())
    if (operand.isFI() &&
        instruction.getMF()->getFrameInfo().isSpillSlotObjectIndex(operand.getIndex()))
      return operand.getIndex();
  return std::nullopt;
}

/// Finds the definitions in the code as it was, before its live ranges were split.
class ReachingDefinitions {
public:
  explicit ReachingDefinitions(const MachineEdit& edit) {
    const VirtRegMap& allocation = *edit.allocation;
    for (unsigned i = 0; i < edit.code.getRegInfo().getNumVirtRegs(); ++i)
      if (const Register own = Register::index2VirtReg(i);
          allocation.getStackSlot(own) != VirtRegMap::NO_STACK_SLOT)
        owners_[allocation.getStackSlot(own)] = allocation.getOriginal(own);
    for (const MachineLine* line : edit.old)
      for (const Register defined : line->definitions)
        if (defined.isVirtual())
          definitions_[allocation.getOriginal(defined)][line->block].push_back(line);
  }

  /// Those that may have run last before the place of `made`.
  Definitions find(int slot, const NewInstruction& made) {
    const ByBlock& all = definitions_[owners_.lookup(slot)];
    Definitions found;
    const auto takeLast = [&](const MachineBasicBlock* block, uint32_t end) {
      if (const auto own = all.find(block); own != all.end())
        for (const MachineLine* line : reverse(own->second))
          if (line->place < end) {
            found.insert(line);
            return true;
          }
      return false;
    };
    const MachineBasicBlock* start = made.line->block;
    if (takeLast(start, made.after != nullptr ? made.after->place : UINT32_MAX))
      return found;
    SmallPtrSet<const MachineBasicBlock*, 32> seen;
    for (SmallVector<const MachineBasicBlock*, 32> waiting{start};
         !waiting.empty() && found.size() < all.size();)
      for (const MachineBasicBlock* block : waiting.pop_back_val()->predecessors())
        if (seen.insert(block).second && !takeLast(block, UINT32_MAX))
          waiting.push_back(block);
    return found;
  }

private:
  using ByBlock = SmallDenseMap<const MachineBasicBlock*, SmallVector<const MachineLine*, 1>, 2>;

  DenseMap<int, Register> owners_;
  DenseMap<Register, ByBlock> definitions_;
};

/// The fast allocator gives each register a slot, and stores to it right after each definition.
DenseMap<int, Definitions> definitionsBeforeStores(const MachineEdit& edit) {
  DenseMap<int, Definitions> definitions;
  const TargetRegisterInfo* info = edit.code.getSubtarget().getRegisterInfo();
  for (const NewInstruction& made : edit.made) {
    const std::optional<int> slot = spillSlotOf(*made.line->instruction);
    if (!slot || made.line->kind != MachineLine::Kind::Store || made.before == nullptr)
      continue;
    // A copy between the same registers is gone.
    const size_t next = made.before->place + 1;
    const MachineLine* gone = next < edit.old.size() ? edit.old[next] : nullptr;
    if (gone != nullptr && gone->instruction == nullptr && gone->block == made.line->block)
      definitions[*slot].insert(gone);
    else if (any_of(made.line->uses, [&](Register use) {
               return made.before->instruction->modifiesRegister(use, info);
             }))
      definitions[*slot].insert(made.before);
  }
  return definitions;
}

bool splitsLiveRange(const MachineInstr& instruction, const VirtRegMap& allocation) {
  if (!instruction.isCopy())
    return false;
  const Register to = instruction.getOperand(0).getReg();
  const Register from = instruction.getOperand(1).getReg();
  return to.isVirtual() && from.isVirtual() &&
         allocation.getOriginal(to) == allocation.getOriginal(from);
}

} // namespace

void linkSpills(const MachineEdit& edit) {
  std::optional<ReachingDefinitions> reaching;
  std::optional<DenseMap<int, Definitions>> stored;
  for (NewInstruction& made : edit.made) {
    MachineLine& line = *made.line;
    if (edit.allocation != nullptr && made.links.empty() &&
        splitsLiveRange(*line.instruction, *edit.allocation))
      made.links.push_back({Relation::MadeFromNothing, nullptr, Evidence::Inferred});
    const std::optional<int> slot = spillSlotOf(*line.instruction);
    if (!slot || !edit.allocatesRegisters)
      continue;
    if (edit.allocation != nullptr && !reaching)
      reaching.emplace(edit);
    else if (edit.allocation == nullptr && !stored)
      stored = definitionsBeforeStores(edit);
    const Definitions definitions = reaching ? reaching->find(*slot, made) : stored->lookup(*slot);
    // An instruction that has the slot folded into it keeps its own link.
    const bool isPlain = made.links.empty();
    for (const MachineLine* definition : definitions) {
      line.inSlot.add(definition->defined);
      if (isPlain)
        made.links.push_back(
            {line.kind == MachineLine::Kind::Store ? Relation::Spills : Relation::Reloads,
             definition, definitions.size() > 1 ? Evidence::Candidate : Evidence::Inferred});
    }
    if (isPlain)
      line.defined = line.inSlot;
    if (made.links.empty())
      made.links.push_back({Relation::MadeFromNothing, nullptr, Evidence::Inferred});
  }
}

} // namespace passtrace::llvm_probe
