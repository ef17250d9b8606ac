#include "probes/llvm/backend/machine_signature.h"

#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>

#include <cstring>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;

template <typename T> uint64_t wordOf(const T& object, size_t index) {
  uint64_t word = 0;
  std::memcpy(&word, reinterpret_cast<const char*>(&object) + index * sizeof(word), sizeof(word));
  return word;
}

template <typename T> void addBytes(Hasher& hash, const T& object) {
  constexpr size_t words = sizeof(T) / sizeof(uint64_t);
  static_assert(sizeof(T) % sizeof(uint64_t) == 0);
  for (size_t i = 0; i < words; i += 2)
    hash.add(wordOf(object, i), i + 1 < words ? wordOf(object, i + 1) : 0);
}

/// Calls `visit(object, part)` for each part, in the order of the text.
template <typename Visit>
[[gnu::always_inline]] inline void forEachPart(const MachineFunction& function, Visit visit) {
  visit(&function, MachinePart::Title);
  visit(&function, MachinePart::Frame);
  visit(&function, MachinePart::Tables);
  for (const MachineBasicBlock& block : function) {
    visit(&block, MachinePart::Label);
    if (!block.pred_empty())
      visit(&block, MachinePart::Predecessors);
    if (!block.succ_empty())
      visit(&block, MachinePart::Successors);
    if (!block.pred_empty() || !block.succ_empty() ||
        (!block.livein_empty() && function.getRegInfo().tracksLiveness()))
      visit(&block, MachinePart::LiveIns);
    bool inBundle = false;
    for (const MachineInstr& instruction : block.instrs()) {
      if (inBundle && !instruction.isInsideBundle()) {
        visit(&block, MachinePart::BundleEnd);
        inBundle = false;
      }
      const MachinePart part = inBundle                          ? MachinePart::Bundled
                               : instruction.isBundledWithSucc() ? MachinePart::BundleHead
                                                                 : MachinePart::Instruction;
      inBundle = part != MachinePart::Instruction;
      if (const MachineInstr* next = instruction.getNextNode()) {
        __builtin_prefetch(next->operands_begin());
        __builtin_prefetch(next->operands_begin() + 2);
        __builtin_prefetch(std::next(next->getIterator()).getNodePtr());
      }
      visit(&instruction, part);
    }
    if (inBundle)
      visit(&block, MachinePart::BundleEnd);
    if (block.getIrrLoopHeaderWeight())
      visit(&block, MachinePart::LoopWeight);
  }
  visit(&function, MachinePart::End);
}

void addFrame(Hasher& hash, const MachineFrameInfo& frame) {
  hash.add(frame.getNumFixedObjects());
  for (int i = frame.getObjectIndexBegin(); i < frame.getObjectIndexEnd(); ++i) {
    hash.add(frame.getObjectSize(i), Log2(frame.getObjectAlign(i)) << 8 | frame.getStackID(i));
    if (!frame.isDeadObjectIndex(i))
      hash.add(frame.getObjectOffset(i));
  }
}

void addTables(Hasher& hash, const MachineFunction& function) {
  if (const MachineJumpTableInfo* tables = function.getJumpTableInfo())
    for (const MachineJumpTableEntry& table : tables->getJumpTables()) {
      hash.add(table.MBBs.size(), 1);
      for (const MachineBasicBlock* target : table.MBBs)
        hash.add(target->getNumber());
    }
  for (const MachineConstantPoolEntry& entry : function.getConstantPool()->getConstants())
    hash.add(entry.Val.ConstVal, Log2(entry.getAlign()));
  for (const auto& [physical, virtualRegister] : function.getRegInfo().liveins())
    hash.add(physical.id(), virtualRegister.id());
}

[[gnu::always_inline]] inline void addInstruction(Hasher& hash, const MachineInstr& instruction,
                                                  const MachineFunction& function) {
  static_assert(sizeof(MachineOperand) == 4 * sizeof(uint64_t), "its layout has changed");
  const MachineRegisterInfo& registers = function.getRegInfo();
  hash.add(&instruction.getDesc(), instruction.getDebugLoc().getAsMDNode())
      .add(instruction.getFlags(), instruction.peekDebugInstrNum());
  for (const MachineOperand& operand : instruction.operands()) {
    if (operand.isReg()) {
      // The first word holds the register, its subregister, its ties and all its flags.
      const Register name = operand.getReg();
      hash.add(wordOf(operand, 0),
               name.isVirtual() ? reinterpret_cast<uintptr_t>(
                                      registers.getRegClassOrRegBank(name).getOpaqueValue()) +
                                      registers.getType(name).getUniqueRAWLLTData() * 31
                                : 0);
    } else if (operand.isImm()) {
      hash.add(operand.getImm(), operand.getTargetFlags() + 1);
    } else {
      addNonRegister(hash, operand, function);
    }
  }
  for (const MachineMemOperand* access : instruction.memoperands())
    addBytes(hash, *access);
  if (hasRareExtras(instruction)) [[unlikely]]
    hash.add(instruction.getPreInstrSymbol(), instruction.getPostInstrSymbol())
        .add(instruction.getHeapAllocMarker(), instruction.getPCSections())
        .add(instruction.getMMRAMetadata(), instruction.getCFIType())
        .add(instruction.getDeactivationSymbol());
}

void addBlockPart(Hasher& hash, const MachineBasicBlock& block, MachinePart part) {
  switch (part) {
  case MachinePart::Label:
    addBlockAttributes(hash.add(block.getNumber(), block.getBasicBlock()), block);
    break;
  case MachinePart::Predecessors:
    for (const MachineBasicBlock* predecessor : block.predecessors())
      hash.add(predecessor->getNumber());
    break;
  case MachinePart::Successors:
    for (auto next = block.succ_begin(); next != block.succ_end(); ++next)
      hash.add((*next)->getNumber(), block.hasSuccessorProbabilities()
                                         ? block.getSuccProbability(next).getNumerator() + 1
                                         : 0);
    break;
  case MachinePart::LiveIns:
    if (block.getParent()->getRegInfo().tracksLiveness())
      for (const auto& live : block.liveins())
        hash.add(live.PhysReg.id(), live.LaneMask.getAsInteger());
    break;
  case MachinePart::LoopWeight: hash.add(*block.getIrrLoopHeaderWeight()); break;
  default: break;
  }
}

} // namespace

void addBlockAttributes(Hasher& hash, const MachineBasicBlock& block) {
  const std::optional<UniqueBBID> id = block.getBBID();
  const MBBSectionID section = block.getSectionID();
  hash.add(block.isMachineBlockAddressTaken() | block.isEHPad() << 1 |
               block.isInlineAsmBrIndirectTarget() << 2 | block.isEHFuncletEntry() << 3 |
               block.isEHScopeEntry() << 4 | id.has_value() << 5 | section.Type << 6 |
               Log2(block.getAlignment()) << 8 | uint64_t{section.Number} << 32,
           reinterpret_cast<uintptr_t>(block.getAddressTakenIRBlock()) ^ block.getCallFrameSize());
  if (id)
    hash.add(id->BaseID, id->CloneID);
}

void addNonRegister(Hasher& hash, const MachineOperand& operand, const MachineFunction& function) {
  const uint64_t kind = operand.getType() << 16 | operand.getTargetFlags();
  switch (operand.getType()) {
  case MachineOperand::MO_MachineBasicBlock: hash.add(operand.getMBB()->getNumber(), kind); break;
  case MachineOperand::MO_FrameIndex: {
    // It prints with the name of its variable, and a fixed object counts from the first of them.
    const MachineFrameInfo& frame = function.getFrameInfo();
    hash.add(operand.getIndex(), kind)
        .add(frame.getObjectAllocation(operand.getIndex()),
             operand.getIndex() < 0 ? frame.getNumFixedObjects() : 0);
    break;
  }
  case MachineOperand::MO_JumpTableIndex: hash.add(operand.getIndex(), kind); break;
  case MachineOperand::MO_ConstantPoolIndex:
  case MachineOperand::MO_TargetIndex:
    hash.add(operand.getIndex(), kind).add(operand.getOffset());
    break;
  case MachineOperand::MO_ExternalSymbol:
  case MachineOperand::MO_GlobalAddress:
  case MachineOperand::MO_BlockAddress:
    hash.add(wordOf(operand, 2), kind).add(operand.getOffset());
    break;
  case MachineOperand::MO_CFIIndex:
  case MachineOperand::MO_IntrinsicID:
  case MachineOperand::MO_Predicate:
    hash.add(static_cast<uint32_t>(wordOf(operand, 2)), kind);
    break;
  case MachineOperand::MO_ShuffleMask:
    hash.add(wordOf(operand, 2), kind).add(operand.getShuffleMask().size());
    break;
  default: hash.add(wordOf(operand, 2), kind); // A number, or a pointer to what never changes.
  }
}

void MachineSightings::takeSignatures(const MachineFunction& function) {
  signatures.clear();
  // A fixed object's number in a memory operand depends on how many there are.
  const unsigned fixedObjects = function.getFrameInfo().getNumFixedObjects();
  forEachPart(function, [&](const void* object, MachinePart part) __attribute__((always_inline)) {
    Hasher hash;
    hash.add(part, fixedObjects);
    switch (part) {
    case MachinePart::Title: addBytes(hash, function.getProperties()); break;
    case MachinePart::Frame: addFrame(hash, function.getFrameInfo()); break;
    case MachinePart::Tables: addTables(hash, function); break;
    case MachinePart::End: break;
    case MachinePart::Instruction:
    case MachinePart::BundleHead:
    case MachinePart::Bundled:
      addInstruction(hash, *static_cast<const MachineInstr*>(object), function);
      break;
    default: addBlockPart(hash, *static_cast<const MachineBasicBlock*>(object), part);
    }
    signatures.push_back(hash.value());
  });
}

void MachineSightings::takePlaces(const MachineFunction& function) {
  places.clear();
  forEachPart(function,
              [&](const void* object, MachinePart part) { places.push_back({object, part}); });
}

} // namespace passtrace::llvm_probe
