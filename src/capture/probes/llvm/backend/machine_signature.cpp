#include "capture/probes/llvm/backend/machine_signature.h"

#include "capture/probes/llvm/prefetch.h"

#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>

#include <bit>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;

/// The public accessor is a call into LLVM for each edge, so this reaches the private list.
const std::vector<BranchProbability>& probabilitiesOf(const MachineBasicBlock& block);
template <std::vector<BranchProbability> MachineBasicBlock::* List> struct ProbabilityAccess {
  friend const std::vector<BranchProbability>& probabilitiesOf(const MachineBasicBlock& block) {
    return block.*List;
  }
};
template struct ProbabilityAccess<&MachineBasicBlock::Probs>;

template <typename T> void addBytes(Hasher& hash, const T& object) {
  constexpr size_t words = sizeof(T) / sizeof(uint64_t);
  static_assert(sizeof(T) % sizeof(uint64_t) == 0);
  for (size_t i = 0; i < words; i += 2)
    hash.add(wordAt(&object, i), i + 1 < words ? wordAt(&object, i + 1) : 0);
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
    const uint64_t contents = wordAt(&operand, 2) + std::rotl(wordAt(&operand, 3), 32);
    hash.add(wordAt(&operand, 0), contents & (uint64_t{operand.isReg()} - 1));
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
    for (size_t i = 0; i < block.succ_size(); ++i)
      hash.add(block.succ_begin()[i]->getNumber(),
               i < probabilitiesOf(block).size()
                   ? probabilitiesOf(block)[i].getNumerator() + uint64_t{1}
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

[[gnu::always_inline]] inline const void* detailsOf(const MachineBasicBlock& block,
                                                    MachinePart part) {
  switch (part) {
  case MachinePart::Predecessors: return static_cast<const void*>(block.pred_begin());
  case MachinePart::Successors: return static_cast<const void*>(block.succ_begin());
  default: return reinterpret_cast<const char*>(&block + 1) - 128; // Its attributes come last.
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
    hash.add(wordAt(&operand, 2), kind).add(operand.getOffset());
    break;
  case MachineOperand::MO_CFIIndex:
  case MachineOperand::MO_IntrinsicID:
  case MachineOperand::MO_Predicate:
    hash.add(static_cast<uint32_t>(wordAt(&operand, 2)), kind);
    break;
  case MachineOperand::MO_ShuffleMask:
    hash.add(wordAt(&operand, 2), kind).add(operand.getShuffleMask().size());
    break;
  default: hash.add(wordAt(&operand, 2), kind); // A number, or a pointer to what never changes.
  }
}

/// Fills the lists. Its copies of their fields stay in registers across the stores.
class MachineSightings::Filler {
public:
  Filler(MachineSightings& lists, const MachineFunction& function)
      : lists_(lists), function_(function), signatures_(lists.signatures_.data()),
        places_(lists.places_.data()), room_(lists.places_.size()),
        fetchUpTo_(lists.size_ > mostInCache ? lists.size_ - ahead : 0),
        // A fixed object's number in a memory operand depends on how many there are.
        seed_(Hasher().add(function.getFrameInfo().getNumFixedObjects()).value()) {}

  size_t size() const { return size_; }

  [[gnu::always_inline]] void add(MachinePart part) {
    Hasher hash = start(part);
    if (part == MachinePart::Title)
      addBytes(hash, function_.getProperties());
    else if (part == MachinePart::Frame)
      addFrame(hash, function_.getFrameInfo());
    else if (part == MachinePart::Tables)
      addTables(hash, function_);
    store({&function_, part}, hash);
  }

  [[gnu::always_inline]] void add(const MachineBasicBlock& block, MachinePart part) {
    Hasher hash = start(part);
    addBlockPart(hash, block, part);
    store({&block, part, detailsOf(block, part)}, hash);
  }

  [[gnu::always_inline]] void add(const MachineInstr& instruction, MachinePart part) {
    Hasher hash = start(part);
    addInstruction(hash, instruction, function_);
    store({&instruction, part, instruction.operands_begin()}, hash);
  }

private:
  static constexpr size_t ahead = 12;
  static constexpr size_t mostInCache = 256;

  [[gnu::always_inline]] Hasher start(MachinePart part) const {
    // The last look found the same parts in the same order, but for a few.
    if (size_ < fetchUpTo_) {
      prefetchBytes(places_[size_ + ahead].object, 128);
      prefetchBytes(places_[size_ + ahead].details, 192);
    }
    return Hasher(seed_ + static_cast<uint64_t>(part) * Hasher::oddFactor);
  }

  [[gnu::always_inline]] void store(Place place, Hasher hash) {
    if (size_ == room_) [[unlikely]] {
      room_ = 2 * room_ + 1024;
      lists_.signatures_.resize(room_);
      lists_.places_.resize(room_);
      signatures_ = lists_.signatures_.data();
      places_ = lists_.places_.data();
    }
    signatures_[size_] = hash.value();
    places_[size_++] = place;
  }

  MachineSightings& lists_;
  const MachineFunction& function_;
  uint64_t* signatures_;
  Place* places_;
  size_t room_;
  size_t fetchUpTo_;
  uint64_t seed_;
  size_t size_ = 0;
};

void MachineSightings::take(const MachineFunction& function) {
  Filler parts(*this, function);
  uint32_t instructions = 0;
  parts.add(MachinePart::Title);
  parts.add(MachinePart::Frame);
  parts.add(MachinePart::Tables);
  for (const MachineBasicBlock& block : function) {
    parts.add(block, MachinePart::Label);
    if (!block.pred_empty())
      parts.add(block, MachinePart::Predecessors);
    if (!block.succ_empty())
      parts.add(block, MachinePart::Successors);
    if (!block.pred_empty() || !block.succ_empty() ||
        (!block.livein_empty() && function.getRegInfo().tracksLiveness()))
      parts.add(block, MachinePart::LiveIns);
    bool inBundle = false;
    for (const MachineInstr& instruction : block.instrs()) {
      if (inBundle && !instruction.isInsideBundle()) [[unlikely]] {
        parts.add(block, MachinePart::BundleEnd);
        inBundle = false;
      }
      const MachinePart part = inBundle                          ? MachinePart::Bundled
                               : instruction.isBundledWithSucc() ? MachinePart::BundleHead
                                                                 : MachinePart::Instruction;
      inBundle = part != MachinePart::Instruction;
      parts.add(instruction, part);
      instructions += instruction.isDebugInstr() ? 0 : 1;
    }
    if (inBundle)
      parts.add(block, MachinePart::BundleEnd);
    if (block.getIrrLoopHeaderWeight())
      parts.add(block, MachinePart::LoopWeight);
  }
  parts.add(MachinePart::End);
  size_ = parts.size();
  instructionCount_ = instructions;
}

} // namespace passtrace::llvm_probe
