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

/// The fast allocator stores a register right after its definition, which is gone if it became a
/// copy between the same registers. Null if that cannot be told.
const MachineLine* definitionBefore(const MachineEdit& edit, const NewInstruction& store) {
  const MachineInstr& instruction = *store.line->instruction;
  const TargetRegisterInfo* info = edit.code.getSubtarget().getRegisterInfo();
  if (store.line->uses.empty())
    return nullptr;
  const Register stored = store.line->uses[0];
  const MachineInstr* previous = instruction.getPrevNode();
  while (previous != nullptr && !previous->modifiesRegister(stored, info))
    previous = previous->getPrevNode();
  const Lines gone = goneAround(edit, store);
  for (const MachineLine* copy : gone)
    if (copy->opcode == TargetOpcode::COPY && is_contained(copy->uses, stored))
      return copy;
  if (store.before != nullptr && previous == store.before->instruction)
    return store.before;
  return gone.size() == 1 ? gone[0] : nullptr;
}

/// It gives each register a slot of its own.
DenseMap<int, Definitions> definitionsBeforeStores(const MachineEdit& edit) {
  DenseMap<int, Definitions> definitions;
  for (const NewInstruction& made : edit.made)
    if (const std::optional<int> slot = spillSlotOf(*made.line->instruction);
        slot && made.line->kind == MachineLine::Kind::Store)
      if (const MachineLine* definition = definitionBefore(edit, made))
        definitions[*slot].insert(definition);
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
    if (!slot || edit.pass != MachinePassKind::Allocator)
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
