#include "gpu/instrument/machine_accesses.h"

#include "gpu/instrument/target.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// From here on, an instruction's line is this plus its index among those that were found.
constexpr unsigned firstStamp = 1U << 29;

uint64_t operandBytes(const MachineInstr& instruction) {
  uint64_t bytes = 0;
  for (const MachineMemOperand* operand : instruction.memoperands())
    bytes += operand->getSize().hasValue() ? operand->getSize().getValue().getFixedValue() : 0;
  return bytes;
}

/// The width that a load's or store's mnemonic names, or 0.
uint32_t namedBytes(StringRef mnemonic) {
  static const Regex width("_([bui]([0-9]+)|dword(x([0-9]+))?|[us]?byte|[us]?short)(_|$)");
  SmallVector<StringRef, 6> match;
  if (!width.match(mnemonic, &match))
    return 0;
  uint32_t number = 1;
  if (!match[2].getAsInteger(10, number))
    return number / 8;
  if (match[1].starts_with("dword"))
    return match[4].getAsInteger(10, number) ? 4 : 4 * number;
  return match[1].ends_with("byte") ? 1 : 2;
}

bool isBufferSpace(unsigned space) {
  return space >= BufferPointerSpace;
}

} // namespace

bool isMemoryInstruction(const MachineInstr& instruction) {
  return !instruction.isBundle() && !instruction.isInlineAsm() &&
         !instruction.isCall(MachineInstr::IgnoreBundle) &&
         instruction.mayLoadOrStore(MachineInstr::IgnoreBundle);
}

/// Finds an instruction's access by the pointer in its memory operand, which comes with an offset,
/// and otherwise by its tag.
class MachineAccesses::Matcher {
public:
  Matcher(const AccessTags& tags, const Function& function)
      : tags_(tags), layout_(function.getParent()->getDataLayout()) {
    for (const Instruction& instruction : instructions(function)) {
      if (!instruction.mayReadOrWriteMemory() || !originalOf(instruction))
        continue;
      accesses_.push_back(&instruction);
      for (const Value* operand : instruction.operand_values())
        if (operand->getType()->isPointerTy())
          users_[operand].push_back(&instruction);
    }
  }

  /// Without an anchor if there is no such access.
  EmittedAccess match(const MachineInstr& instruction) {
    const MachineMemOperand* memory =
        instruction.memoperands_empty() ? nullptr : *instruction.memoperands_begin();
    EmittedAccess access{.writes = instruction.mayStore(),
                         .anchor = tags_.originalAt(instruction.getDebugLoc()),
                         .block = tags_.originalOf(instruction.getParent()->getBasicBlock())};
    const bool isBuffer = memory && isBufferSpace(memory->getAddrSpace());
    const Instruction* source = memory && !isBuffer ? userOf(*memory, instruction) : nullptr;
    if (source)
      access.anchor = originalOf(*source);
    if (!access.anchor)
      return access;
    access.members = tags_.chainOf(access.anchor);
    EmittedInstruction& emitted = access.instruction;
    if (isBuffer) {
      // Only the descriptor is known. The pieces of a wide access follow one another.
      emitted.offset = bufferBytes_[{access.anchor, instruction.getParent(), access.writes}];
      bufferBytes_[{access.anchor, instruction.getParent(), access.writes}] +=
          operandBytes(instruction);
    } else if (isa<CallInst>(access.anchor) && !isa<MemIntrinsic>(access.anchor)) {
      return access;
    } else if (source && source->getOpcode() == access.anchor->getOpcode()) {
      emitted.offset = memory->getOffset();
      addRange(instruction, *memory, *source);
    } else if (isa<MemIntrinsic>(access.anchor)) {
      // It has become a loop.
      emitted.parts = 0;
    } else {
      emitted.isAssumed = true;
    }
    emitted.isAssumed |= tags_.isAstray(access.anchor);
    return access;
  }

  /// Instruction selection merges some accesses too. They are the ones that have no instruction,
  /// and whose address lies in another's.
  void addMergedMembers(DenseMap<const MachineInstr*, Found>& found) const {
    DenseSet<const Instruction*> anchors;
    for (const auto& [instruction, entry] : found)
      anchors.insert(entry.access.anchor);
    for (const Instruction* access : accesses_) {
      const Value* pointer = getLoadStorePointerOperand(access);
      if (!pointer || anchors.contains(originalOf(*access)))
        continue;
      int64_t offset = 0;
      const Value* base = GetPointerBaseWithConstantOffset(pointer, offset, layout_);
      for (const Range& range : ranges_.lookup({base, access->getParent()}))
        if (offset >= range.begin && offset < range.end &&
            range.instruction->mayStore() == isa<StoreInst>(access))
          append_range(found[range.instruction].access.members, tags_.chainOf(originalOf(*access)));
    }
  }

private:
  struct Range {
    const MachineInstr* instruction;
    int64_t begin, end;
  };

  Instruction* originalOf(const Instruction& instruction) const {
    return tags_.originalAt(instruction.getDebugLoc());
  }

  /// Several accesses may have one pointer.
  const Instruction* userOf(const MachineMemOperand& memory,
                            const MachineInstr& instruction) const {
    const Instruction* best = nullptr;
    unsigned bestFit = 0;
    for (const Instruction* user : users_.lookup(memory.getValue())) {
      if (isa<LoadInst, StoreInst>(user) &&
          (getLoadStorePointerOperand(user) != memory.getValue() ||
           isa<StoreInst>(user) != instruction.mayStore()))
        continue;
      const unsigned fit = user->getDebugLoc() == instruction.getDebugLoc()                ? 3
                           : user->getParent() == instruction.getParent()->getBasicBlock() ? 2
                                                                                           : 1;
      if (fit > bestFit)
        std::tie(best, bestFit) = std::pair(user, fit);
    }
    return best;
  }

  void addRange(const MachineInstr& instruction, const MachineMemOperand& memory,
                const Instruction& source) {
    int64_t begin = 0;
    const Value* base = GetPointerBaseWithConstantOffset(memory.getValue(), begin, layout_);
    begin += memory.getOffset();
    ranges_[{base, source.getParent()}].push_back(
        {&instruction, begin, begin + static_cast<int64_t>(operandBytes(instruction))});
  }

  const AccessTags& tags_;
  const DataLayout& layout_;
  std::vector<const Instruction*> accesses_;
  DenseMap<const Value*, SmallVector<const Instruction*, 2>> users_;
  DenseMap<std::pair<const Value*, const BasicBlock*>, SmallVector<Range, 2>> ranges_;
  std::map<std::tuple<Instruction*, const MachineBasicBlock*, bool>, int32_t> bufferBytes_;
};

void MachineAccesses::begin(MachineFunction& function) {
  Matcher matcher(tags_, function.getFunction());
  for (const MachineBasicBlock& block : function)
    for (const MachineInstr& instruction : block) {
      if (!isMemoryInstruction(instruction) || instruction.memoperands_empty())
        continue;
      const unsigned space = (*instruction.memoperands_begin())->getAddrSpace();
      if (space != FlatSpace && space != GlobalSpace && space != LdsSpace && !isBufferSpace(space))
        continue;
      if (EmittedAccess access = matcher.match(instruction); access.anchor)
        current_[&instruction] = {std::move(access)};
      else if (space != FlatSpace)
        ++untraced_;
    }
  matcher.addMergedMembers(current_);
  function.setDelegate(this);
}

void MachineAccesses::MF_HandleInsertion(MachineInstr& instruction) {
  if (instruction.getDesc().mayLoad() || instruction.getDesc().mayStore())
    merged_ = &instruction;
}

/// The pass inserts the merged instruction, and then removes the two that it replaces.
void MachineAccesses::MF_HandleRemoval(MachineInstr& instruction) {
  const auto known = current_.find(&instruction);
  if (known == current_.end())
    return;
  Found half = std::move(known->second);
  current_.erase(known);
  half.rank = 0;
  for (const MachineOperand& operand : instruction.explicit_operands())
    half.rank += operand.isImm() ? operand.getImm() : 0;
  const auto [whole, isFirst] = current_.try_emplace(merged_, half);
  if (isFirst)
    return;
  if (half.rank < whole->second.rank)
    std::swap(half, whole->second);
  append_range(whole->second.access.members, half.access.members);
}

void MachineAccesses::end(MachineFunction& function) {
  function.resetDelegate(this);
  for (MachineBasicBlock& block : function)
    for (MachineInstr& instruction : block) {
      const auto known = current_.find(&instruction);
      if (known == current_.end())
        continue;
      Found& found = known->second;
      found.opcode = instruction.getOpcode();
      found.bytes = operandBytes(instruction);
      for (const MachineMemOperand* operand : instruction.memoperands())
        found.alignment = std::min(found.alignment, operand->getAlign().value());
      const auto [first, isNew] = seen_.try_emplace(
          {found.access.anchor, found.access.instruction.offset, found.opcode}, found_.size());
      instruction.setDebugLoc(DILocation::get(function.getFunction().getContext(),
                                              firstStamp + first->second, 0,
                                              function.getFunction().getSubprogram()));
      if (isNew)
        found_.push_back(std::move(found));
      else // Its block was copied, and a wave runs one of the copies.
        found_[first->second].access.block = nullptr;
    }
  current_.clear();
}

void MachineAccesses::name(const MachineInstr& instruction, StringRef mnemonic) {
  mnemonics_[instruction.getOpcode()] = mnemonic;
  const DebugLoc& place = instruction.getDebugLoc();
  if (const unsigned index = (place ? place.getLine() : 0) - firstStamp;
      index < found_.size() && found_[index].opcode == instruction.getOpcode())
    found_[index].mnemonic = mnemonic;
}

void MachineAccesses::addTo(Trial& trial) const {
  trial.untraced = untraced_;
  for (const Found& found : found_) {
    EmittedInstruction& emitted = trial.accesses.emplace_back(found.access).instruction;
    const auto known = mnemonics_.find(found.opcode);
    if (known == mnemonics_.end() || emitted.parts == 0)
      continue;
    const StringRef name = found.mnemonic.empty() ? known->second : found.mnemonic;
    const bool isLds = name.starts_with("ds_");
    const bool isPair =
        name.starts_with("ds_read2") || name.starts_with("ds_write2") || name.contains("_2addr");
    emitted.parts = isPair ? 2 : 1;
    const bool isAtomic = isa<AtomicRMWInst, AtomicCmpXchgInst>(found.access.anchor);
    emitted.bytes = isAtomic || namedBytes(name) == 0 ? found.bytes : namedBytes(name);
    emitted.isAssumed |= isLds && (name.contains("_tr") || found.alignment < emitted.bytes);
    if (emitted.bytes != 0 && emitted.bytes <= mostInstructionBytes)
      emitted.name = name;
  }
}

} // namespace passtrace::gpu
