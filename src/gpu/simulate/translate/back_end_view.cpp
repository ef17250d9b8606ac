#include "gpu/simulate/translate/back_end_view.h"

#include "gpu/simulate/translate/emitter.h"
#include "support/error.h"

#include <llvm-c/Target.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace passtrace::gpu {
namespace {

/// Empty if the module is from a clang with our LLVM.
std::string otherCompilerOf(const llvm::Module& module) {
  llvm::StringRef producer;
  if (!module.debug_compile_units().empty())
    producer = (*module.debug_compile_units_begin())->getProducer();
  if (const llvm::NamedMDNode* ident = module.getNamedMetadata("llvm.ident");
      producer.empty() && ident != nullptr && ident->getNumOperands() != 0)
    producer = llvm::cast<llvm::MDString>(ident->getOperand(0)->getOperand(0))->getString();
  if (producer.contains(fmt::format("clang version {}.", LLVM_VERSION_MAJOR)))
    return "";
  return producer.empty() ? "a compiler that it does not name" : producer.split(" (").first.str();
}

} // namespace

Summary instrumentWithOurBackEnd(llvm::Module& module, const Settings& settings,
                                 const llvm::Function* kernel) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  const bool isOptimised = kernel == nullptr || !kernel->hasOptNone();
  auto summary = instrumentModule(
      module, settings,
      {.level = isOptimised ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None,
       .kernel = kernel,
       .keepsDebugInfo = false},
      otherCompilerOf(module));
  if (!summary)
    fail("cannot instrument {}: {}", module.getModuleIdentifier(),
         llvm::toString(summary.takeError()));
  return std::move(*summary);
}

void checkBoundsOf(llvm::GlobalVariable& privateArray) {
  // Its one use finds the work-item's element.
  auto* element = privateArray.hasOneUse()
                      ? llvm::dyn_cast<llvm::Instruction>(privateArray.user_back())
                      : nullptr;
  if (element == nullptr)
    return;
  llvm::Function& kernel = *element->getFunction();
  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  llvm::Value* twin =
      builder.CreateAlloca(privateArray.getValueType()->getArrayElementType(), ScratchSpace);
  for (llvm::Instruction& access : llvm::instructions(kernel)) {
    llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    if (pointer == nullptr || pointer->getType() != element->getType() ||
        llvm::getUnderlyingObjectAggressive(pointer) != &privateArray)
      continue;
    builder.SetInsertPoint(&access);
    llvm::Value* place = builder.CreatePtrAdd(
        twin, builder.CreateSub(builder.CreatePtrToInt(pointer, builder.getInt32Ty()),
                                builder.CreatePtrToInt(element, builder.getInt32Ty())));
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access))
      builder.CreateStore(store->getValueOperand(), place);
    else
      builder.CreateLoad(access.getType(), place);
  }
}

} // namespace passtrace::gpu
