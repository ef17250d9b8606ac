#include "gpu/simulate/translate/context.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

/// Tells the race detector of each access that may be to LDS. The optimiser adds loads that the
/// source does not have and whose values it discards, and those must raise no alarm.
namespace passtrace::gpu {
namespace {

using llvm::dyn_cast;
using llvm::isa;

bool mayPointIntoLds(const llvm::Value* pointer) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  const llvm::Value* object = llvm::getUnderlyingObject(pointer);
  if (const auto* variable = dyn_cast<llvm::GlobalVariable>(object);
      variable != nullptr && variable->hasMetadata(privateArrayMetadata))
    return false;
  const unsigned origin = object->getType()->getPointerAddressSpace();
  return space == LdsSpace || (space == FlatSpace && (origin == FlatSpace || origin == LdsSpace));
}

/// The elements of a loaded vector that something uses.
llvm::SmallBitVector usedElements(const llvm::LoadInst& load, unsigned count) {
  llvm::SmallBitVector used(count);
  for (const llvm::Use& use : load.uses()) {
    const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(use.getUser());
    if (shuffle != nullptr) {
      for (const int index : shuffle->getShuffleMask())
        if (index >= 0 && index / count == use.getOperandNo())
          used.set(index % count);
    } else if (isa<llvm::ExtractElementInst>(use.getUser()) &&
               isa<llvm::ConstantInt>(use.getUser()->getOperand(1))) {
      used.set(immediate(*use.getUser(), 1) % count);
    } else {
      used.set();
    }
  }
  return used;
}

/// What becomes of a loaded value in its own block.
struct Fate {
  /// Set if it matters only when selects with one condition choose this operand of theirs.
  const llvm::Use* onlyAs = nullptr;
  /// A vector that depends on it is frozen, as where a vectorised loop reads past its exit.
  bool isFrozen = false;
};

Fate fateOf(const llvm::LoadInst& load) {
  constexpr size_t mostFollowed = 32;
  Fate fate;
  bool escapes = false;
  llvm::SmallSetVector<const llvm::Value*, mostFollowed> values;
  values.insert(&load);
  for (size_t next = 0; next < std::min(values.size(), mostFollowed); ++next)
    for (const llvm::Use& use : values[next]->uses()) {
      const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      const auto* condition = dyn_cast<llvm::Instruction>(user->getOperand(0));
      fate.isFrozen |= isa<llvm::FreezeInst>(user) && user->getType()->isVectorTy();
      if (user->getParent() != load.getParent() || !llvm::isSafeToSpeculativelyExecute(user) ||
          user->mayReadFromMemory()) {
        escapes = true;
      } else if (!isa<llvm::SelectInst>(user) || use.getOperandNo() == 0 || condition == nullptr ||
                 condition->getType()->isVectorTy() ||
                 (condition->getParent() == load.getParent() && !condition->comesBefore(&load))) {
        values.insert(user);
      } else {
        escapes |= fate.onlyAs != nullptr && (fate.onlyAs->getUser()->getOperand(0) != condition ||
                                              fate.onlyAs->getOperandNo() != use.getOperandNo());
        fate.onlyAs = &use;
      }
    }
  if (escapes || values.size() > mostFollowed)
    fate.onlyAs = nullptr;
  return fate;
}

/// Whether a load looks hoisted out of a branch: its address is always valid, it has lost its
/// source line, and nothing is sure to use it.
bool looksHoisted(const llvm::LoadInst& load) {
  if (!isa<llvm::Constant>(load.getPointerOperand()) || load.getDebugLoc())
    return false;
  std::optional<llvm::PostDominatorTree> tree;
  llvm::SmallSetVector<const llvm::Value*, 8> values;
  values.insert(&load);
  for (size_t next = 0; next < values.size(); ++next)
    for (const llvm::User* user : values[next]->users()) {
      const auto* instruction = llvm::cast<llvm::Instruction>(user);
      if (isa<llvm::PHINode>(user) ||
          (llvm::isSafeToSpeculativelyExecute(instruction) && !instruction->mayReadFromMemory())) {
        values.insert(user);
        continue;
      }
      if (instruction->getParent() == load.getParent())
        return false;
      if (!tree)
        tree.emplace(const_cast<llvm::Function&>(*load.getFunction()));
      if (tree->dominates(instruction->getParent(), load.getParent()))
        return false;
    }
  return true;
}

/// A volatile load that decides a branch polls a flag, as an atomic load would.
bool isPolling(const llvm::LoadInst& load) {
  return load.isVolatile() && llvm::any_of(load.users(), [](const llvm::User* user) {
           return isa<llvm::CmpInst>(user) &&
                  llvm::any_of(user->users(), llvm::IsaPred<llvm::BranchInst>);
         });
}

void emitSynchronization(Context& context, Synchronization steps, llvm::AtomicOrdering ordering) {
  steps.acquires = llvm::isAcquireOrStronger(ordering);
  steps.releases = llvm::isReleaseOrStronger(ordering);
  if (context.layout.program().checksRaces)
    context.out.emit(ops::synchronize, 0, {}, std::bit_cast<uint32_t>(steps));
}

void checkPointer(Context& context, const llvm::Value* pointer, LdsAccess access, Part length,
                  std::optional<Part> condition = std::nullopt) {
  if (!mayPointIntoLds(pointer))
    return;
  Emitter& out = context.out;
  Part address = context.part(pointer);
  if (address.isWide()) {
    const Part isLds = out.isInAperture(address, ldsAperture);
    condition = condition ? out.integer("and", *condition, isLds) : isLds;
    address = out.resize(address, 32);
  }
  emitRaceCheck(context, std::move(access), address, length, condition);
}

Part sizeInMemory(Context& context, llvm::Type* type) {
  return context.out.constant(context.layout.data().getTypeStoreSize(type));
}

void checkLoad(Context& context, const llvm::LoadInst& load) {
  const llvm::Value* pointer = load.getPointerOperand();
  if (!mayPointIntoLds(pointer) || (load.isSimple() && looksHoisted(load)))
    return;
  Emitter& out = context.out;
  const Fate fate = load.isSimple() ? fateOf(load) : Fate();
  std::optional<Part> condition;
  if (fate.onlyAs != nullptr)
    condition = out.integer("xor", context.scalar(*fate.onlyAs->getUser(), 0),
                            fate.onlyAs->getOperandNo() - 1);
  const uint32_t size = context.layout.data().getTypeStoreSize(load.getType());
  const auto* vector = dyn_cast<llvm::FixedVectorType>(load.getType());
  const unsigned count =
      vector != nullptr && vector->getScalarSizeInBits() % 8 == 0 ? vector->getNumElements() : 1;
  const llvm::SmallBitVector used =
      count > 1 && load.isSimple() ? usedElements(load, count) : llvm::SmallBitVector(count, true);
  for (int first = used.find_first(); first >= 0;) {
    const int end = std::min<unsigned>(used.find_next_unset(first), count);
    checkPointer(context, pointer,
                 {.isAtomic = load.isAtomic() || isPolling(load),
                  .needsValue = !fate.isFrozen,
                  .elementBytes = size / count,
                  .offset = first * size / count},
                 out.constant((end - first) * size / count), condition);
    first = used.find_next(end - 1);
  }
}

} // namespace

void emitRaceCheck(Context& context, LdsAccess access, Part address, Part length,
                   std::optional<Part> condition) {
  Program& program = context.layout.program();
  if (!program.checksRaces)
    return;
  const llvm::DILocation* location = context.instruction->getDebugLoc().get();
  access.text = context.layout.locationOf(*context.instruction);
  if (location != nullptr) {
    access.column = location->getColumn();
    access.directory = location->getDirectory();
  }
  for (; location != nullptr; location = location->getInlinedAt()) {
    access.files.push_back(location->getFilename().str());
    access.lines.push_back(location->getLine());
  }
  context.out.emit(ops::checkLds, 0, {address, length, condition.value_or(context.out.constant(1))},
                   program.ldsAccesses.size());
  program.ldsAccesses.push_back(std::move(access));
}

void checkAtomicUpdate(Context& context, const llvm::Value* pointer, unsigned bytes,
                       bool needsValue, llvm::AtomicOrdering ordering) {
  checkPointer(context, pointer,
               {.operation = Operation::Atomic, .isAtomic = true, .needsValue = needsValue},
               context.out.constant(bytes));
  emitSynchronization(context, {.reads = true, .writes = true}, ordering);
}

void checkFence(Context& context, llvm::AtomicOrdering ordering) {
  emitSynchronization(context, {}, ordering);
}

void checkForRaces(Context& context, const llvm::Instruction& instruction) {
  if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
    checkLoad(context, *load);
    if (!load->isSimple())
      emitSynchronization(context, {.reads = true}, load->getOrdering());
  } else if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
    checkPointer(context, store->getPointerOperand(),
                 {Operation::Store, store->isAtomic(), store->isVolatile()},
                 sizeInMemory(context, store->getValueOperand()->getType()));
    if (!store->isSimple())
      emitSynchronization(context, {.writes = true}, store->getOrdering());
  } else if (const auto* fill = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    const Part length = context.out.resize(context.part(fill->getLength()), 32);
    if (const auto* copy = dyn_cast<llvm::MemTransferInst>(fill))
      checkPointer(context, copy->getRawSource(), {.needsValue = true}, length);
    checkPointer(context, fill->getRawDest(), {Operation::Store}, length);
  }
}

} // namespace passtrace::gpu
