#include "gpu/instrument/function_scopes.h"

#include "gpu/instrument/accesses.h"
#include "gpu/instrument/source_markers.h"
#include "gpu/instrument/target.h"
#include "gpu/markers/encoding.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// Not a kernel, and not one of the marker header's functions.
bool isDeviceFunction(const Function& function) {
  return !isKernel(function) && !isKernelBody(function.getName()) &&
         !function.getName().contains("sqtt_marker_");
}

bool isFree(Instruction& instruction) {
  return isa<PHINode, AllocaInst, UnreachableInst>(instruction) ||
         instruction.isDebugOrPseudoInst() || instruction.isLifetimeStartOrEnd() ||
         sourceMarkerAt(instruction);
}

unsigned costOf(Instruction& instruction, PointerOrigins& origins) {
  const StringRef intrinsic = amdgcnIntrinsicName(instruction);
  for (const char* matrixPrefix : {"mfma.", "smfmac.", "wmma.", "swmmac."})
    if (intrinsic.starts_with(matrixPrefix))
      return 16;
  const MemoryAccesses accesses = accessesOf(instruction, origins);
  if (any_of(accesses, [](const MemoryAccess& access) { return access.isVectorMemory(); }))
    return 10;
  return !accesses.empty() || intrinsic.starts_with("ds.") ? 4 : 1;
}

uint64_t sizeOf(Function& function, bool isCost, PointerOrigins& origins) {
  uint64_t size = 0;
  for (Instruction& instruction : instructions(function))
    if (!isFree(instruction))
      size += isCost ? costOf(instruction, origins) : 1;
  return size;
}

/// Finds the functions that open or close a scope for their caller, as the constructor and the
/// destructor of a guard do. An exit closes the innermost scope, so these can have none around
/// them.
class ScopeBalance {
public:
  /// Scopes opened less scopes closed, on one path from entry to return.
  int of(Function& function) {
    if (function.isDeclaration())
      return 0;
    if (const auto [known, isNew] = balances_.try_emplace(&function, 0); !isNew)
      return known->second;

    SmallPtrSet<BasicBlock*, 16> seen;
    SmallVector<std::pair<BasicBlock*, int>> paths = {{&function.getEntryBlock(), 0}};
    while (!paths.empty()) {
      auto [block, depth] = paths.pop_back_val();
      for (Instruction& instruction : *block)
        depth += changeAt(instruction);
      if (isa<ReturnInst>(block->getTerminator()))
        return balances_[&function] = depth;
      for (BasicBlock* next : successors(block))
        if (seen.insert(next).second)
          paths.emplace_back(next, depth);
    }
    return 0;
  }

private:
  int changeAt(Instruction& instruction) {
    const std::optional<SourceMarker> marker = sourceMarkerAt(instruction);
    if (!marker) {
      auto* call = dyn_cast<CallInst>(&instruction);
      return call && call->getCalledFunction() ? of(*call->getCalledFunction()) : 0;
    }
    if (marker->kind == SourceMarker::Word) {
      const KnownBits bits =
          computeKnownBits(marker->value, instruction.getModule()->getDataLayout());
      const Marker known = decodeMarker(bits.One.getZExtValue());
      return int{known.enters} - int{known.exitsPrevious};
    }
    if (marker->kind == SourceMarker::Exit)
      return -1;
    return marker->kind == SourceMarker::Enter || marker->kind == SourceMarker::EnterFunction;
  }

  DenseMap<Function*, int> balances_;
};

/// Lanes that leave by different returns would each emit an exit, for the wave's one entry.
/// Null if the function never returns, or ends in a call that nothing may follow.
ReturnInst* mergeReturns(Function& function) {
  SmallVector<ReturnInst*> returns;
  for (BasicBlock& block : function) {
    if (block.getTerminatingMustTailCall())
      return nullptr;
    if (auto* exit = dyn_cast<ReturnInst>(block.getTerminator()))
      returns.push_back(exit);
  }
  if (returns.size() <= 1)
    return returns.empty() ? nullptr : returns[0];

  BasicBlock* merged = BasicBlock::Create(function.getContext(), "return", &function);
  IRBuilder<> builder(merged);
  Type* type = function.getReturnType();
  PHINode* result = type->isVoidTy() ? nullptr : builder.CreatePHI(type, returns.size());
  for (ReturnInst* exit : returns) {
    if (result)
      result->addIncoming(exit->getReturnValue(), exit->getParent());
    IRBuilder<>(exit).CreateBr(merged);
    exit->eraseFromParent();
  }
  return result ? builder.CreateRet(result) : builder.CreateRetVoid();
}

void addScope(Function& function, Ordering ordering) {
  ReturnInst* exit = mergeReturns(function);
  if (!exit)
    return;
  IRBuilder<> builder(gatherVariables(function));
  if (DISubprogram* source = function.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(function.getContext(), source->getLine(), 0, source));
  addPlaceholder(builder, {SourceMarker::EnterFunction, sourceSymbol(function)}, ordering);
  builder.SetInsertPoint(exit);
  addPlaceholder(builder, {SourceMarker::Exit}, ordering);
  // Calls of a function that is declared pure could otherwise be merged or dropped.
  function.removeFnAttr(Attribute::Memory);
}

} // namespace

void addFunctionScopes(const FunctionSet& functions, FunctionThreshold threshold,
                       Ordering ordering) {
  PointerOrigins origins;
  ScopeBalance balance;
  SmallVector<Function*> chosen;
  for (Function* function : functions)
    if (isDeviceFunction(*function) &&
        sizeOf(*function, threshold.isCost, origins) > threshold.size && balance.of(*function) == 0)
      chosen.push_back(function);
  for (Function* function : chosen)
    addScope(*function, ordering);
}

Instruction* gatherVariables(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  Instruction* first = nullptr;
  for (Instruction& instruction : make_early_inc_range(entry)) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable || !variable->isStaticAlloca())
      first = first ? first : &instruction;
    else if (first)
      instruction.moveBefore(entry, first->getIterator());
  }
  return first;
}

} // namespace passtrace::gpu
