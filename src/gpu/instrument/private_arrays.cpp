#include "gpu/instrument/private_arrays.h"

#include "gpu/instrument/llvm_versions.h"
#include "gpu/instrument/target.h"
#include "gpu/instrument/trial_compile.h"

#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// Returns the variables that the pass added.
std::vector<GlobalVariable*> promoteAllocas(Function& kernel, TargetMachine& machine) {
  const PassInfo* pass =
      PassRegistry::getPassRegistry()->getPassInfo(StringRef("amdgpu-promote-alloca"));
  if (!pass)
    return {};
  Module& module = *kernel.getParent();
  const size_t variables = module.global_size();
  legacy::FunctionPassManager passes(&module);
  passes.add(static_cast<CodeGenMachine&>(machine).createPassConfig(passes));
  passes.add(pass->createPass());
  passes.doInitialization();
  passes.run(kernel);
  passes.doFinalization();
  const auto added = make_pointer_range(drop_begin(module.globals(), variables));
  return {added.begin(), added.end()};
}

} // namespace

std::vector<GlobalVariable*> movePrivateArraysToLds(Module& module, ArrayRef<Function*> functions,
                                                    CodeGenOptLevel level) {
  SmallVector<Function*> kernels;
  for (Function* function : functions)
    if (isKernel(*function) && !function->hasOptNone() &&
        any_of(function->getEntryBlock(), IsaPred<AllocaInst>))
      kernels.push_back(function);
  if (kernels.empty() || level == CodeGenOptLevel::None || targetOf(module).major < 9)
    return {};
  const std::unique_ptr<TargetMachine> machine = machineFor(module, level);
  if (!machine || !machine->isCompatibleDataLayout(module.getDataLayout()))
    return {};

  // The pass also moves arrays to registers, which is better left to the back end.
  ValueToValueMapTy copies;
  const std::unique_ptr<Module> copy = CloneModule(module, copies);
  std::vector<GlobalVariable*> arrays;
  for (Function* kernel : kernels)
    if (!promoteAllocas(*cast<Function>(copies[kernel]), *machine).empty())
      append_range(arrays, promoteAllocas(*kernel, *machine));
  for (GlobalVariable* array : arrays)
    array->setMetadata("passtrace.private", MDNode::get(module.getContext(), {}));
  return arrays;
}

} // namespace passtrace::gpu
