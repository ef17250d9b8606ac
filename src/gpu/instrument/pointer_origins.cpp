#include "gpu/instrument/pointer_origins.h"

#include "gpu/instrument/target.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

AllocaInst* variableReadBy(Value* value) {
  auto* load = dyn_cast<LoadInst>(value);
  return load ? dyn_cast<AllocaInst>(load->getPointerOperand()->stripPointerCasts()) : nullptr;
}

/// False if the variable's address escapes, so that it may hold other values too.
bool collectAssignments(Value* variable, SmallVectorImpl<Value*>& values) {
  return all_of(variable->users(), [&](User* user) {
    if (auto* store = dyn_cast<StoreInst>(user)) {
      values.push_back(store->getValueOperand());
      return store->getValueOperand() != variable;
    }
    if (isa<AddrSpaceCastInst>(user))
      return collectAssignments(user, values);
    return isa<LoadInst>(user) || cast<Instruction>(user)->isLifetimeStartOrEnd();
  });
}

unsigned originOfSpace(unsigned space) {
  switch (space) {
  case GlobalSpace: return PointerOrigins::Global;
  case LdsSpace: return PointerOrigins::Lds;
  case ScratchSpace: return PointerOrigins::Scratch;
  default: return PointerOrigins::Other;
  }
}

} // namespace

unsigned PointerOrigins::inspect(Node node, SmallVectorImpl<Node>& sources) {
  Value* value = node.getPointer();
  const auto follow = [&](auto&& values) {
    for (Value* source : values)
      sources.emplace_back(source, false);
    return 0U;
  };

  if (node.getInt()) {
    SmallVector<Value*> assigned;
    return collectAssignments(value, assigned) ? follow(assigned) : Anywhere;
  }
  if (!value->getType()->isPointerTy())
    return Anywhere;
  if (const unsigned space = value->getType()->getPointerAddressSpace(); space != FlatSpace)
    return originOfSpace(space);
  if (isa<ConstantPointerNull, UndefValue>(value))
    return 0;
  if (isa<GEPOperator, AddrSpaceCastOperator>(value))
    return follow(std::array{cast<User>(value)->getOperand(0)});
  if (auto* phi = dyn_cast<PHINode>(value))
    return follow(phi->incoming_values());
  if (auto* select = dyn_cast<SelectInst>(value))
    return follow(std::array{select->getTrueValue(), select->getFalseValue()});
  if (AllocaInst* variable = variableReadBy(value)) {
    sources.emplace_back(variable, true);
    return 0;
  }
  // The host cannot point into a workgroup's or a lane's memory.
  if (auto* load = dyn_cast<LoadInst>(value))
    return load->getPointerAddressSpace() == ConstantSpace ? Global : Anywhere;
  if (auto* argument = dyn_cast<Argument>(value)) {
    Function& function = *argument->getParent();
    if (isKernel(function))
      return Global;
    if (!function.hasLocalLinkage() || function.hasAddressTaken())
      return Anywhere;
    for (User* user : function.users())
      if (auto* call = dyn_cast<CallBase>(user); call && call->getCalledFunction() == &function)
        sources.emplace_back(call->getArgOperand(argument->getArgNo()), false);
    return 0;
  }
  return Anywhere;
}

unsigned PointerOrigins::of(Value* pointer) {
  const Node root(pointer, false);
  DenseMap<Node, SmallVector<Node, 2>> dependents;
  SmallVector<Node> unvisited = {root}, changed;
  while (!unvisited.empty()) {
    const Node node = unvisited.pop_back_val();
    changed.push_back(node);
    if (origins_.contains(node))
      continue;
    SmallVector<Node> sources;
    origins_[node] = inspect(node, sources);
    for (const Node source : sources)
      dependents[source].push_back(node);
    unvisited.append(sources);
  }

  DenseMap<Node, unsigned> passedOn;
  while (!changed.empty()) {
    const Node node = changed.pop_back_val();
    const unsigned origins = origins_[node];
    // A node is listed once for each use, and need pass on the same origins only once.
    if (std::exchange(passedOn[node], origins) == origins)
      continue;
    for (const Node dependent : dependents[node]) {
      if (origins & ~origins_[dependent]) {
        origins_[dependent] |= origins;
        changed.push_back(dependent);
      }
    }
  }
  return origins_[root];
}

Value* lookThroughVariables(Value* value) {
  // A variable may be assigned from itself.
  constexpr unsigned maxSteps = 32;
  for (unsigned step = 0; step < maxSteps; ++step) {
    value = value->stripPointerCasts();
    AllocaInst* variable = variableReadBy(value);
    SmallVector<Value*> assigned;
    if (!variable || !collectAssignments(variable, assigned) || assigned.size() != 1 ||
        assigned[0]->getType() != value->getType())
      break;
    value = assigned[0];
  }
  return value;
}

} // namespace passtrace::gpu
