// The code generator runs under the old pass manager. Once that has scheduled its pipeline, we hook
// each of its passes, so the same passes and analyses run in the same order.

#include "capture/probes/llvm/backend/pipeline_watcher.h"

#include "capture/probes/llvm/address_set.h"
#include "capture/probes/llvm/backend/backend_run.h"
#include "capture/probes/llvm/backend/pass_hook.h"
#include "capture/probes/llvm/modules.h"
#include "capture/probes/llvm/phases.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/GCMetadata.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/LegacyPassManagers.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;
using recorder::Hook;

struct PassesAccess : PMDataManager {
  static SmallVectorImpl<Pass*>& of(PMDataManager& manager) {
    return manager.*&PassesAccess::PassVector;
  }
};

struct ManagersAccess : PMTopLevelManager {
  static SmallVectorImpl<PMDataManager*>& of(PMTopLevelManager& top) {
    return top.*&ManagersAccess::PassManagers;
  }
};

MachinePassKind kindOf(const Pass& pass, StringRef argument, const AnalysisUsage& usage) {
  if (argument.ends_with("-isel") && is_contained(usage.getRequiredSet(), &GCModuleInfo::ID))
    return MachinePassKind::SelectionDag;
  if (argument == "irtranslator")
    return MachinePassKind::IrTranslator;
  if (argument == "prologepilog" || argument == "si-lower-sgpr-spills")
    return MachinePassKind::FrameBuilder;
  if (pass.getPassName().ends_with(" Register Allocator"))
    return MachinePassKind::Allocator;
  return argument.contains("print") || pass.getPassName().contains("Print")
             ? MachinePassKind::Printer
             : MachinePassKind::Other;
}

char watcherId;

/// The pass manager initialises this one before it runs anything, and finalises it after all else.
class PipelineWatcher : public ImmutablePass {
public:
  explicit PipelineWatcher(const void* manager) : ImmutablePass(watcherId), manager_(manager) {}
  ~PipelineWatcher() override { AddressSet<PipelineWatcher>::remove(manager_); }

  StringRef getPassName() const override { return "passtrace"; }

  void dumpPassStructure(unsigned /*offset*/) override {}

  bool doInitialization(Module& module) override {
    if (recorder::Thread* thread = recorder::currentThread())
      probes::inGuardedHook(
          *thread, [&](const Hook& hook) { beginRun(hook, PassTable::of(*thread), module); });
    return false;
  }

  bool doFinalization(Module& /*module*/) override {
    const recorder::OwnAllocations own;
    if (recorder::Thread* thread = recorder::startedThread(); thread != nullptr && run_)
      probes::inGuardedHook(*thread, [&](const Hook& hook) { endRun(hook); });
    if (hooks_)
      hooks_->release();
    hooks_.reset();
    run_.reset();
    return false;
  }

private:
  void beginRun(const Hook& hook, PassTable& table, Module& module) {
    PMTopLevelManager& top = *getResolver()->getPMDataManager().getTopLevelManager();
    auto* machineModule = static_cast<MachineModuleInfoWrapperPass*>(
        top.findAnalysisPass(&MachineModuleInfoWrapperPass::ID));
    phase_ = machineModule != nullptr ? codegenPhase : optimisePhase;
    enterPhase(hook, phase_);
    run_.emplace(trackerOf(module, hook.stream()),
                 machineModule ? &machineModule->getMMI() : nullptr);
    run_->captureInput();
    if (!hooks_)
      hooks_.emplace();
    for (PMDataManager* manager : ManagersAccess::of(top))
      hookPasses(*manager, table);
    if (machineModule != nullptr)
      run_->finishWith(last_, finalization(table));
  }

  void endRun(const Hook& hook) {
    run_->endFinalization(hook);
    run_->recordObject(hook.stream());
    leavePhase(hook, phase_);
  }

  BackendPass describe(Pass& pass, PassTable& table) {
    PMTopLevelManager& top = *getResolver()->getPMDataManager().getTopLevelManager();
    PMDataManager* manager = pass.getAsPMDataManager();
    // We do not look inside a region pass manager, so it goes by the name of the pass that it runs.
    if (manager != nullptr && manager->getPassManagerType() == PMT_RegionPassManager)
      for (Pass* inner : PassesAccess::of(*manager))
        if (top.findAnalysisPassInfo(inner->getPassID()) != nullptr)
          return describe(*inner, table);

    BackendPass described;
    const llvm::PassInfo* registered = top.findAnalysisPassInfo(pass.getPassID());
    const AnalysisUsage& usage = *top.findAnalysisUsage(&pass);
    const bool onMachineCode =
        is_contained(usage.getRequiredSet(), &MachineModuleInfoWrapperPass::ID);
    const StringRef argument = registered != nullptr ? registered->getPassArgument() : "";
    // That analysis takes the debug instructions out, and sets a property.
    const bool onlyReads = registered != nullptr && registered->isAnalysis() &&
                           usage.getPreservesAll() && argument != "livedebugvars";
    described.isAsmPrinter = onMachineCode && (argument.ends_with("asm-printer") ||
                                               pass.getPassName().ends_with(" Assembly Printer"));
    described.kind = onMachineCode ? kindOf(pass, argument, usage) : MachinePassKind::Other;
    described.level = onMachineCode ? Level::Mir : Level::Llvm;
    described.writesMachineCode = onMachineCode && !onlyReads;
    described.info = table.define({.name = pass.getPassName(),
                                   .pipelineName = argument,
                                   .level = described.level,
                                   .container = manager != nullptr});
    described.info.inert = onlyReads || (onMachineCode && pass.getPassKind() != PT_Module);
    return described;
  }

  /// What passes do once the last function is done: above all, lay out and write the object.
  const BackendPass& finalization(PassTable& table) {
    finalization_.info = {
        .id = table.define({.name = "Finalize and Emit", .level = Level::Llvm}).id,
        .inert = true,
        .selected = recorder::settings().keepIr && recorder::settings().passes.selectsAll()};
    return finalization_;
  }

  void hookPasses(PMDataManager& manager, PassTable& table) {
    const PassManagerType type = manager.getPassManagerType();
    for (Pass* pass : PassesAccess::of(manager)) {
      const bool isStep = type != PMT_CallGraphPassManager && type != PMT_RegionPassManager;
      PassHook* hook = isStep ? &hooks_->add() : nullptr;
      const bool isKnown = hook != nullptr && hook->knows(*pass);
      if (hook != nullptr) {
        if (!isKnown)
          hook->describe(*pass, describe(*pass, table));
        hook->attach(*pass, type, *run_);
        if (hook->described().isAsmPrinter)
          run_->watchPrinter(*static_cast<AsmPrinter*>(pass));
      }
      if (PMDataManager* inner = isKnown ? nullptr : pass->getAsPMDataManager())
        hookPasses(*inner, table);
      if (type == PMT_ModulePassManager)
        last_ = &hook->described();
    }
  }

  const void* manager_;
  /// `opt` runs legacy passes that make no machine code.
  std::string_view phase_;
  std::optional<BackendRun> run_;
  BackendPass finalization_;
  std::optional<PipelineHooks> hooks_;
  /// The last pass on the whole module.
  const BackendPass* last_ = nullptr;
};

} // namespace

void watchCodeGenPipeline(legacy::PassManagerBase& passes) {
  if (AddressSet<PipelineWatcher>::add(&passes))
    passes.add(new PipelineWatcher(&passes));
}

void watchCodeGenPipelines() {
  // Never destroyed: at exit, LLVM's list of these callbacks may be gone.
  [[maybe_unused]] static const auto* registration = new RegisterTargetPassConfigCallback(
      [](TargetMachine& /*machine*/, PassManagerBase& passes, TargetPassConfig* /*config*/) {
        watchCodeGenPipeline(passes);
      });
}

} // namespace passtrace::llvm_probe
