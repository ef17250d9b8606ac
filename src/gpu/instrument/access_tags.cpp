#include "gpu/instrument/access_tags.h"

#include "gpu/instrument/accesses.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <map>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// No source has so many lines.
constexpr unsigned firstTag = 1U << 30;

/// Gives the functions that lack one a scope for their tags, of which nothing is emitted.
void addScopes(Module& module) {
  DIBuilder builder(module);
  DIFile* file = builder.createFile("tags", "");
  builder.createCompileUnit(dwarf::DW_LANG_C, file, "", true, "", 0, "", DICompileUnit::NoDebug);
  DISubroutineType* type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  for (Function& function : module)
    if (!function.isDeclaration() && !function.getSubprogram())
      function.setSubprogram(builder.createFunction(file, function.getName(), "", file, 1, type, 1,
                                                    DINode::FlagZero,
                                                    DISubprogram::SPFlagDefinition));
  builder.finalize();
}

} // namespace

AccessTags::AccessTags(Module& original, Module& copy) {
  addScopes(copy);
  PointerOrigins origins;
  const auto isTraced = [](const MemoryAccess& access) {
    return access.access.space != Space::Permute;
  };
  for (auto [function, copiedFunction] : zip(original, copy))
    for (auto [block, copiedBlock] : zip(function, copiedFunction)) {
      blocks_[&copiedBlock] = {&copiedBlock, &block};
      for (auto [instruction, copied] :
           zip(block.instructionsWithoutDebug(), copiedBlock.instructionsWithoutDebug())) {
        if (none_of(accessesOf(instruction, origins), isTraced))
          continue;
        copied.setDebugLoc(DILocation::get(copy.getContext(), firstTag + originals_.size(), 0,
                                           copiedFunction.getSubprogram()));
        originals_.push_back(&instruction);
      }
    }
}

Instruction* AccessTags::originalAt(const DebugLoc& place) const {
  const unsigned index = (place ? place.getLine() : 0) - firstTag;
  return index < originals_.size() ? originals_[index] : nullptr;
}

BasicBlock* AccessTags::originalOf(const BasicBlock* block) const {
  const auto found = blocks_.find(block);
  return found != blocks_.end() && found->second.first ? found->second.second : nullptr;
}

AccessTags::Watched::Watched(Instruction& access, std::vector<const Watched*>& erased)
    : CallbackVH(&access), place(access.getDebugLoc()),
      pointer(getLoadStorePointerOperand(&access)), erased(&erased) {}

void AccessTags::Watched::deleted() {
  erased->push_back(this);
  CallbackVH::deleted();
}

void AccessTags::beforeVectorizer(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (isa<LoadInst, StoreInst>(instruction) && originalAt(instruction.getDebugLoc()))
      watched_.emplace_back(instruction, erased_);
}

/// The vectorizer erases one chain after another, each in order of address. A new access has the
/// pointer of its chain's first member, and the location of any member.
void AccessTags::afterVectorizer(Function& function) {
  DenseSet<const Value*> survivors;
  for (const Watched& access : watched_)
    survivors.insert(access);
  DenseMap<Instruction*, size_t> positions;
  for (const auto [position, access] : enumerate(erased_))
    positions[originalAt(access->place)] = position;

  std::map<size_t, Instruction*> starts;
  for (Instruction& instruction : instructions(function)) {
    Instruction* member = originalAt(instruction.getDebugLoc());
    if (!isa<LoadInst, StoreInst>(instruction) || !member || survivors.contains(&instruction))
      continue;
    size_t end = positions.contains(member) ? positions[member] + 1 : 0;
    while (end != 0 && erased_[end - 1]->pointer != getLoadStorePointerOperand(&instruction))
      --end;
    if (end == 0) {
      astray_.insert(member);
      continue;
    }
    instruction.setDebugLoc(erased_[end - 1]->place);
    starts[end - 1] = originalAt(instruction.getDebugLoc());
  }
  for (const auto [position, access] : enumerate(erased_))
    if (const auto next = starts.upper_bound(position); next != starts.begin())
      chains_[std::prev(next)->second].push_back(originalAt(access->place));
  erased_.clear();
  watched_.clear();
}

std::vector<Instruction*> AccessTags::chainOf(Instruction* original) const {
  const auto found = chains_.find(original);
  return found != chains_.end() ? found->second : std::vector{original};
}

} // namespace passtrace::gpu
