// A small compiler from linalg on buffers to an object file: linalgc INPUT.mlir OUTPUT.o
// The lines that name passtrace are all that it takes to record it from end to end.

#include <passtrace/llvm.h>
#include <passtrace/mlir.h>

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h>
#include <mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h>
#include <mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h>
#include <mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h>
#include <mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Linalg/Passes.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>
#include <mlir/Transforms/Passes.h>

namespace {

mlir::LogicalResult lowerToLlvmDialect(mlir::ModuleOp module) {
  mlir::PassManager passes(module.getContext());
  passtrace::attach(passes);

  passes.addPass(passtrace::createPhaseBeginPass("loops"));
  passes.addNestedPass<mlir::func::FuncOp>(mlir::createCanonicalizerPass());
  passes.addNestedPass<mlir::func::FuncOp>(mlir::createConvertLinalgToLoopsPass());
  passes.addPass(passtrace::createPhaseEndPass("loops"));

  passes.addPass(passtrace::createPhaseBeginPass("conversion"));
  passes.addPass(mlir::createSCFToControlFlowPass());
  passes.addPass(mlir::createFinalizeMemRefToLLVMConversionPass());
  passes.addPass(mlir::createArithToLLVMConversionPass());
  passes.addPass(mlir::createConvertFuncToLLVMPass({.useBarePtrCallConv = true}));
  passes.addPass(mlir::createConvertControlFlowToLLVMPass());
  passes.addPass(mlir::createReconcileUnrealizedCastsPass());
  passes.addPass(passtrace::createPhaseEndPass("conversion"));
  return passes.run(module);
}

std::unique_ptr<llvm::TargetMachine> createHostMachine() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr)
    llvm::report_fatal_error(error.c_str());
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, "generic", "", {}, llvm::Reloc::PIC_));
}

void optimise(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::PassInstrumentationCallbacks callbacks;
  passtrace::attach(callbacks);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, {}, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules);
}

bool emitObject(llvm::Module& module, llvm::TargetMachine& machine, const char* path) {
  std::error_code problem;
  llvm::raw_fd_ostream out(path, problem);
  llvm::legacy::PassManager passes;
  if (problem ||
      machine.addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    llvm::errs() << "cannot write an object to " << path << "\n";
    return false;
  }
  passes.run(module);
  return true;
}

} // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    llvm::errs() << "usage: linalgc INPUT.mlir OUTPUT.o\n";
    return 2;
  }
  mlir::MLIRContext context;
  context.loadDialect<mlir::func::FuncDialect, mlir::linalg::LinalgDialect>();
  mlir::registerBuiltinDialectTranslation(context);
  mlir::registerLLVMDialectTranslation(context);

  passtrace_phase_begin("parse");
  const auto source = mlir::parseSourceFile<mlir::ModuleOp>(arguments[1], &context);
  passtrace_phase_end("parse");
  if (!source || failed(lowerToLlvmDialect(*source)))
    return 1;

  llvm::LLVMContext llvmContext;
  const std::unique_ptr<llvm::Module> module =
      mlir::translateModuleToLLVMIR(*source, llvmContext, arguments[1]);
  if (!module)
    return 1;
  const std::unique_ptr<llvm::TargetMachine> machine = createHostMachine();
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  optimise(*module, *machine);
  return emitObject(*module, *machine, arguments[2]) ? 0 : 1;
}
