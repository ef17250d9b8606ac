#include "gpu/instrument/emitted_code.h"

#include "gpu/markers/emitted.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// A block that always follows another, and only that one, may be merged with it.
bool runsWith(const BasicBlock& one, const BasicBlock& other) {
  return &one == &other || one.getParent() != other.getParent() ||
         (one.getUniqueSuccessor() == &other && other.getUniquePredecessor() == &one);
}

bool hasNoName(const EmittedInstruction& instruction) {
  return instruction.name.empty();
}

/// What memory sees of it, which leaves out such things as the half of a register that it fills.
std::tuple<StringRef, uint32_t, uint32_t> shapeOf(const EmittedInstruction& instruction) {
  return {StringRef(instruction.name).split('_').first, instruction.bytes, instruction.parts};
}

} // namespace

EmittedCode::EmittedCode(const std::optional<Trial>& trial) {
  if (!trial)
    return;
  isComplete_ = trial->untraced == 0;
  for (const EmittedAccess& access : trial->accesses) {
    byAnchor_[access.anchor].push_back(access);
    for (Instruction* member : access.members)
      anchorOf_.try_emplace(member, access.anchor);
    anchorOf_[access.anchor] = access.anchor;
  }
}

std::optional<EmittedCode::Fate> EmittedCode::fateOf(Instruction& instruction,
                                                     const MemoryAccess& access) const {
  if (access.access.space == Space::Permute)
    return Fate();
  Fate fate;
  std::optional<BasicBlock*> firstBlock;
  for (const EmittedAccess& emitted : byAnchor_.lookup(&instruction)) {
    if (isa<MemTransferInst>(instruction) &&
        emitted.writes != (access.access.operation == Operation::Store))
      continue;
    BasicBlock* block = emitted.block && !runsWith(*emitted.block, *instruction.getParent())
                            ? emitted.block
                            : nullptr;
    firstBlock = firstBlock.value_or(block);
    EmittedInstruction& added = fate.instructions.emplace_back(emitted.instruction);
    added.offset += access.fixedOffset;
    added.isAssumed |= block != *firstBlock;
  }
  if (fate.instructions.empty())
    return isComplete_ || anchorOf_.contains(&instruction) ? std::nullopt : std::optional(fate);
  if (any_of(fate.instructions, hasNoName))
    return Fate();
  std::ranges::stable_sort(fate.instructions, {}, &EmittedInstruction::offset);
  fate.members = mergedWith(instruction).size();
  fate.block = *firstBlock;
  return fate;
}

std::vector<Instruction*> EmittedCode::mergedWith(const Instruction& instruction) const {
  SetVector<Instruction*, std::vector<Instruction*>> members;
  if (const auto found = byAnchor_.find(const_cast<Instruction*>(&instruction));
      found != byAnchor_.end())
    for (const EmittedAccess& access : found->second)
      members.insert(access.members.begin(), access.members.end());
  return members.takeVector();
}

std::vector<EmittedCode::Difference> EmittedCode::differencesIn(const Trial& marked) const {
  // Accesses that share an instruction in either trial are compared together.
  EquivalenceClasses<Instruction*> groups;
  const auto join = [&](const EmittedAccess& access) {
    for (Instruction* member : access.members)
      groups.unionSets(access.anchor, member);
  };
  for (const auto& [anchor, accesses] : byAnchor_)
    for_each(accesses, join);
  for_each(marked.accesses, join);

  struct Sides {
    Instruction* first = nullptr;
    std::vector<EmittedInstruction> before, after;
  };
  MapVector<Instruction*, Sides> sides;
  const auto sidesOf = [&](const EmittedAccess& access) -> Sides& {
    return sides.insert({groups.getOrInsertLeaderValue(access.anchor), {access.anchor}})
        .first->second;
  };
  for (const auto& [anchor, accesses] : byAnchor_)
    for (const EmittedAccess& access : accesses)
      sidesOf(access).before.push_back(access.instruction);
  for (const EmittedAccess& access : marked.accesses)
    sidesOf(access).after.push_back(access.instruction);

  std::vector<Difference> differences;
  for (const auto& [leader, group] : sides)
    if (none_of(group.before, hasNoName) && none_of(group.after, hasNoName) &&
        !std::ranges::is_permutation(group.before, group.after, {}, shapeOf, shapeOf))
      differences.push_back(
          {group.first, describeInstructions(group.before), describeInstructions(group.after)});
  return differences;
}

} // namespace passtrace::gpu
