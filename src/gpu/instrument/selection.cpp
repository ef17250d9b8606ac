#include "gpu/instrument/selection.h"

#include "gpu/instrument/target.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

constexpr StringRef kernelBodyPrefix = "__clang_ocl_kern_imp_";
constexpr StringRef copySuffix = ".marked";

void addCallees(FunctionSet& functions, Module& module) {
  bool callsIndirectly = false;
  for (size_t i = 0; i < functions.size(); ++i) {
    for (Instruction& instruction : instructions(*functions[i])) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (!call || call->isInlineAsm())
        continue;
      if (auto* callee =
              dyn_cast<Function>(call->getCalledOperand()->stripPointerCastsAndAliases())) {
        if (!callee->isDeclaration())
          functions.insert(callee);
      } else if (!std::exchange(callsIndirectly, true)) {
        for (Function& candidate : module)
          if (!candidate.isDeclaration() && !isKernel(candidate) && candidate.hasAddressTaken())
            functions.insert(&candidate);
      }
    }
  }
}

/// A function whose address is taken keeps its identity, and so has markers for all its callers.
void copySharedFunctions(FunctionSet& selected, const FunctionSet& others) {
  FunctionSet result;
  DenseMap<Value*, Function*> copies;
  for (Function* function : selected) {
    if (!others.contains(function) || isKernel(*function) || function->hasAddressTaken()) {
      result.insert(function);
      continue;
    }
    ValueToValueMapTy values;
    Function* copy = CloneFunction(function, values);
    copy->setName(function->getName() + copySuffix);
    copy->setLinkage(GlobalValue::InternalLinkage);
    copy->setComdat(nullptr);
    copies[function] = copy;
    result.insert(copy);
  }
  for (Function* function : result)
    for (Instruction& instruction : instructions(*function))
      if (auto* call = dyn_cast<CallBase>(&instruction))
        if (Function* copy = copies.lookup(call->getCalledOperand()))
          call->setCalledOperand(copy);
  selected = std::move(result);
}

} // namespace

FunctionSet selectFunctions(Module& module, const NameFilter& kernels) {
  FunctionSet selected, others;
  if (!kernels.selectsAll()) {
    for (Function& function : module)
      if (isKernel(function) && !function.isDeclaration())
        (kernels.matchesSymbol(function.getName()) ? selected : others).insert(&function);
    addCallees(selected, module);
    addCallees(others, module);
    copySharedFunctions(selected, others);
  }

  FunctionSet inOrder;
  for (Function& function : module) {
    const bool isLeftover = isKernelBody(function.getName()) && function.use_empty();
    if (kernels.selectsAll() ? !function.isDeclaration() && !isLeftover
                             : selected.contains(&function))
      inOrder.insert(&function);
  }
  return inOrder;
}

bool isKernelBody(StringRef symbol) {
  return symbol.starts_with(kernelBodyPrefix);
}

StringRef sourceSymbol(const Function& function) {
  StringRef symbol = function.getName();
  symbol.consume_front(kernelBodyPrefix);
  symbol.consume_back(copySuffix);
  return symbol;
}

} // namespace passtrace::gpu
