#include "probes/llvm/backend/machine_signature.h"

#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>

#include <bit>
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

[[gnu::always_inline]] inline void addBlockOrSlot(Hasher& hash, const MachineOperand& operand,
                                                  const MachineFunction& function) {
  const uint64_t kind = operand.getType() << 16 | operand.getTargetFlags();
  if (operand.isMBB()) {
    hash.add(operand.getMBB()->getNumber(), kind);
    return;
  }
  // It prints with the name of its variable, and a fixed object counts from the first of them.
  const MachineFrameInfo& frame = function.getFrameInfo();
  hash.add(operand.getIndex(), kind)
      .add(frame.getObjectAllocation(operand.getIndex()),
           operand.getIndex() < 0 ? frame.getNumFixedObjects() : 0);
}

[[gnu::always_inline]] inline void addInstruction(Hasher& hash, const MachineInstr& instruction,
                                                  const MachineFunction& function) {
  static_assert(sizeof(MachineOperand) == 4 * sizeof(uint64_t), "its layout has changed");
  hash.add(&instruction.getDesc(), instruction.getDebugLoc().getAsMDNode())
      .add(instruction.getFlags(), instruction.peekDebugInstrNum());
  // A branch on the kind of each operand would be mispredicted too often. The first word holds the
  // kind and flags, and all of a register, whose last two words are links that do not print.
  uint32_t kinds = 0;
  for (const MachineOperand& operand : instruction.operands()) {
    kinds |= uint32_t{1} << operand.getType();
    const uint64_t contents = wordOf(operand, 2) + std::rotl(wordOf(operand, 3), 32);
    hash.add(wordOf(operand, 0), __builtin_unpredictable(operand.isReg()) ? 0 : contents);
  }
  if ((kinds & (1 << MachineOperand::MO_MachineBasicBlock | 1 << MachineOperand::MO_FrameIndex)) !=
      0)
    for (const MachineOperand& operand : instruction.operands())
      if (operand.isMBB() || operand.isFI())
        addBlockOrSlot(hash, operand, function);
  for (const MachineMemOperand* access : instruction.memoperands())
    addBytes(hash, *access);
  if (hasRareExtras(instruction)) [[unlikely]]
    hash.add(instruction.getPreInstrSymbol(), instruction.getPostInstrSymbol())
        .add(instruction.getHeapAllocMarker(), instruction.getPCSections())
        .add(instruction.getMMRAMetadata(), instruction.getCFIType())
        .add(instruction.getDeactivationSymbol());
}

[[gnu::always_inline]] inline void addBlockPart(Hasher& hash, const MachineBasicBlock& block,
                                                MachinePart part) {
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
  case MachineOperand::MO_MachineBasicBlock:
  case MachineOperand::MO_FrameIndex: addBlockOrSlot(hash, operand, function); break;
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

bool RegisterKinds::update(const MachineRegisterInfo& registers) {
  const unsigned known = kinds_.size();
  kinds_.resize(registers.getNumVirtRegs());
  changed_.clear();
  for (unsigned i = 0; i < kinds_.size(); ++i) {
    const Register name = Register::index2VirtReg(i);
    const uint64_t kind =
        reinterpret_cast<uintptr_t>(registers.getRegClassOrRegBank(name).getOpaqueValue()) +
        registers.getType(name).getUniqueRAWLLTData() * Hasher::oddFactor;
    if (std::exchange(kinds_[i], kind) != kind && i < known) {
      changed_.resize(kinds_.size());
      changed_.set(i);
    }
  }
  return !changed_.empty();
}

bool RegisterKinds::changedFor(const MachineInstr& instruction) const {
  return !changed_.empty() && any_of(instruction.operands(), [&](const MachineOperand& operand) {
    return operand.isReg() && operand.getReg().isVirtual() &&
           changed_[operand.getReg().virtRegIndex()];
  });
}

void MachineSightings::take(const MachineFunction& function) {
  // Locals, so that the compiler need not reload them after each store.
  uint64_t* signatures = signatures_.data();
  Place* places = places_.data();
  size_t size = 0;
  size_t room = signatures_.size();
  uint32_t instructions = 0;
  // A fixed object's number in a memory operand depends on how many there are.
  const Hasher start = Hasher().add(function.getFrameInfo().getNumFixedObjects());
  const auto add = [&](const void* object, MachinePart part, auto fill)
                       __attribute__((always_inline)) {
                         if (size == room) [[unlikely]] {
                           room = 2 * room + 1024;
                           signatures_.resize(room);
                           places_.resize(room);
                           signatures = signatures_.data();
                           places = places_.data();
                         }
                         Hasher hash = start;
                         fill(hash.add(part));
                         signatures[size] = hash.value();
                         places[size++] = {object, part};
                       };
  const auto addOf = [&](const MachineBasicBlock& block,
                         MachinePart part) __attribute__((always_inline)) {
    add(&block, part,
        [&](Hasher& hash) __attribute__((always_inline)) { addBlockPart(hash, block, part); });
  };

  add(&function, MachinePart::Title,
      [&](Hasher& hash) { addBytes(hash, function.getProperties()); });
  add(&function, MachinePart::Frame,
      [&](Hasher& hash) { addFrame(hash, function.getFrameInfo()); });
  add(&function, MachinePart::Tables, [&](Hasher& hash) { addTables(hash, function); });
  for (const MachineBasicBlock& block : function) {
    addOf(block, MachinePart::Label);
    if (!block.pred_empty())
      addOf(block, MachinePart::Predecessors);
    if (!block.succ_empty())
      addOf(block, MachinePart::Successors);
    if (!block.pred_empty() || !block.succ_empty() ||
        (!block.livein_empty() && function.getRegInfo().tracksLiveness()))
      addOf(block, MachinePart::LiveIns);
    bool inBundle = false;
    for (const MachineInstr& instruction : block.instrs()) {
      if (inBundle && !instruction.isInsideBundle()) [[unlikely]] {
        addOf(block, MachinePart::BundleEnd);
        inBundle = false;
      }
      const MachinePart part = inBundle                          ? MachinePart::Bundled
                               : instruction.isBundledWithSucc() ? MachinePart::BundleHead
                                                                 : MachinePart::Instruction;
      inBundle = part != MachinePart::Instruction;
      // The last look found the same parts in the same order, but for a few.
      if (constexpr size_t ahead = 12; size + ahead < size_) {
        __builtin_prefetch(places[size + ahead].object);
        __builtin_prefetch(static_cast<const char*>(places[size + ahead].object) + 64);
        __builtin_prefetch(static_cast<const char*>(places[size + ahead].object) + 128);
      }
      add(&instruction, part, [&](Hasher& hash) __attribute__((always_inline)) {
        addInstruction(hash, instruction, function);
      });
      ++instructions;
    }
    if (inBundle)
      addOf(block, MachinePart::BundleEnd);
    if (block.getIrrLoopHeaderWeight())
      addOf(block, MachinePart::LoopWeight);
  }
  add(&function, MachinePart::End, [](Hasher& /*hash*/) {});
  size_ = size;
  instructionCount_ = instructions;
}

} // namespace passtrace::llvm_probe
