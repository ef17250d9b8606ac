#include "capture/probes/llvm/backend/machine_lineage.h"
#include "capture/probes/llvm/backend/spill_access.h"
#include "format/code_records.h"

#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/PseudoSourceValue.h>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;
using format::SpillRecord;

bool savesCallersRegister(const MachineInstr& instruction) {
  return any_of(instruction.memoperands(), [&](const MachineMemOperand* access) {
    const auto* slot = dyn_cast_or_null<FixedStackPseudoSourceValue>(access->getPseudoValue());
    return slot != nullptr && any_of(instruction.getMF()->getFrameInfo().getCalleeSavedInfo(),
                                     [&](const CalleeSavedInfo& saved) {
                                       return !saved.isSpilledToReg() &&
                                              saved.getFrameIdx() == slot->getFrameIndex();
                                     });
  });
}

/// A frontend gives the branch that closes a loop the location of the loop's statement.
const Instruction* closingBranchOf(const MachineLoop& loop, const MachineLoopInfo& loops) {
  const Instruction* best = nullptr;
  int bestRank = -1;
  for (const MachineBasicBlock* block : loop.blocks()) {
    if (loops.getLoopFor(block) != &loop || block->getBasicBlock() == nullptr)
      continue;
    const Instruction* branch = block->getBasicBlock()->getTerminator();
    const bool hasLine = branch->getDebugLoc() && branch->getDebugLoc().getLine() != 0;
    const int rank = (hasLine ? 4 : 0) + (branch->hasMetadata(LLVMContext::MD_loop) ? 2 : 0) +
                     (loop.isLoopLatch(block) ? 1 : 0);
    if (rank > bestRank)
      std::tie(best, bestRank) = std::pair(branch, rank);
  }
  return best;
}

} // namespace

void MachineLineage::writeSpills(format::Stream& stream, const GlobalUnit& function,
                                 const MachineFunction& code) const {
  std::optional<MachineLoopInfo> loops;
  DenseMap<const MachineLoop*, const Instruction*> branches;
  const auto addLoop = [&](SpillRecord& record, const MachineBasicBlock& block) {
    if (!loops) {
      MachineDominatorTree dominators(const_cast<MachineFunction&>(code));
      loops.emplace(dominators);
    }
    const MachineLoop* loop = loops->getLoopFor(&block);
    if (loop == nullptr)
      return;
    record.loopDepth = loop->getLoopDepth();
    record.loopHeader = loop->getHeader()->getNumber();
    const auto [branch, isNew] = branches.try_emplace(loop);
    if (isNew)
      branch->second = closingBranchOf(*loop, *loops);
    if (branch->second != nullptr)
      record.loopBranch = function.idOf(*branch->second);
    for (const MachineInstr& first : loop->getHeader()->instrs())
      if (record.loopStart == LineId::None && !first.isMetaInstruction() && !first.isBundle())
        record.loopStart = idOf(first);
  };

  for (const MachineBasicBlock& block : code)
    for (const MachineInstr& instruction : block.instrs()) {
      const std::optional<SpillAccess> access = spillAccessOf(instruction);
      const MachineLine* line = access ? lineOf(instruction) : nullptr;
      if (line == nullptr)
        continue;
      const bool hasSize = access->size.hasValue() && !access->size.isScalable();
      SpillRecord record{
          .machineCode = line->unit,
          .line = line->id,
          .flags = (access->isReload ? SpillRecord::Reload : 0U) |
                   (access->isFolded ? SpillRecord::Folded : 0U) |
                   (savesCallersRegister(instruction) ? SpillRecord::CalleeSaved : 0U),
          .bytes = hasSize ? static_cast<uint32_t>(access->size.getValue().getFixedValue()) : 0,
          .function = function.id,
          .values = {line->inSlot.results.begin(), line->inSlot.results.end()},
          .users = {line->inSlot.intermediates.begin(), line->inSlot.intermediates.end()}};
      addLoop(record, block);
      stream.write(std::move(record));
    }
}

} // namespace passtrace::llvm_probe
