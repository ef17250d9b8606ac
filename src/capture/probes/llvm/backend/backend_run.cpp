#include "capture/probes/llvm/backend/backend_run.h"

#include <llvm/CodeGen/MachineModuleInfo.h>

namespace passtrace::llvm_probe {

using namespace llvm;
using Blame = ModuleTracker::Blame;

BackendRun::BackendRun(ModuleTracker& module, MachineModuleInfo* machineModule)
    : module_(module), machineModule_(machineModule),
      lineage_(machineModule != nullptr &&
                       MachineLineage::isWanted(module.encoders().fragments.stream())
                   ? std::make_unique<MachineLineage>(module)
                   : nullptr),
      machine_(module, lineage_.get()) {}

void BackendRun::captureInput() {
  if (machineModule_ == nullptr || !recorder::settings().keepIr)
    return;
  for (const Function& function : module_.module())
    if (machineModule_->getMachineFunction(function) != nullptr)
      captureMachineCode(&module_.unitOf(function), Blame::Nobody);
}

void BackendRun::watchPrinter(AsmPrinter& printer) {
  emitted_.emplace(printer, module_);
  if (lineage_ && emitted_->writesElf())
    emitted_->trace = &trace_.emplace(printer);
}

void BackendRun::recordObject(format::Stream& stream) {
  if (emitted_)
    emitted_->recordObject(stream);
  if (trace_)
    trace_->write(stream);
}

const MachineFunction* BackendRun::codeOf(const GlobalUnit& function) const {
  return machineModule_->getMachineFunction(cast<Function>(*function.global()));
}

void BackendRun::beginPrinter() {
  emitted_->beginFunction();
  if (trace_)
    trace_->beginFunction([this](const MachineInstr& emitted) { return lineage_->idOf(emitted); });
}

void BackendRun::endPrinter(format::Stream& stream, const OpenStep& step) {
  const GlobalUnit& function = *step.function;
  const MachineFunction* code = codeOf(function);
  const bool isKept = step.watched && function.kept;
  const UnitId assembly =
      code != nullptr ? emitted_->endFunction(stream, function, *code, isKept) : UnitId::None;
  if (trace_)
    trace_->endFunction(assembly, machine_.unitOf(function));
  if (lineage_ && code != nullptr && isKept)
    lineage_->writeSpills(stream, function, *code);
}

void BackendRun::end(const recorder::Hook& hook) {
  module_.writeTo(hook.stream());
  const OpenStep step = open_.pop_back_val();
  const bool isOnMachineFunction = step.pass->level == Level::Mir && step.function != nullptr;
  if (isOnMachineFunction && step.pass->isAsmPrinter)
    endPrinter(hook.stream(), step);
  if (isOnMachineFunction && lineage_)
    lineage_->endPass(codeOf(*step.function));
  if (step.watched && step.pass->writesMachineCode)
    captureMachineCode(step.function, Blame::OpenStep);
  steps_.end(hook, /*claimsNoChange=*/false);
  if (step.pass != last_)
    return;
  // The host may keep its machine functions for longer than we keep their tags.
  if (lineage_)
    for (const Function& function : module_.module())
      if (const MachineFunction* code = machineModule_->getMachineFunction(function))
        lineage_->hideTags(*code);
  hook.restamp();
  begin(hook, *finalization_, {});
}

void BackendRun::endFinalization(const recorder::Hook& hook) {
  if (!open_.empty())
    end(hook);
}

void BackendRun::begin(const recorder::Hook& hook, const BackendPass& pass, Target target,
                       Pass* object) {
  module_.writeTo(hook.stream());
  Scope scope = target.loop != nullptr       ? Scope::of(module_, *target.loop, hook.stream())
                : target.function != nullptr ? Scope::of(module_, *target.function)
                                             : Scope::of(module_);
  GlobalUnit* function = scope.functions.empty() ? nullptr : scope.functions[0];
  if (pass.level == Level::Mir) {
    if (function != nullptr)
      scope.unit = machine_.unitOf(*function);
    if (pass.info.selected && !recorder::settings().passes.selectsAll()) {
      captureMachineCode(function, Blame::Nobody);
      hook.restamp();
    }
  }
  open_.push_back({&pass, function, steps_.begin(hook, pass.info, std::move(scope))});
  if (pass.level != Level::Mir)
    return;
  if (lineage_ && function != nullptr)
    lineage_->beginPass(pass.kind, *object, *function, machine_.unitOf(*function),
                        codeOf(*function));
  if (pass.isAsmPrinter && function != nullptr)
    beginPrinter();
}

void BackendRun::captureMachineCode(GlobalUnit* only, Blame blame) {
  const auto capture = [&](GlobalUnit& unit) {
    if (!unit.kept || unit.global() == nullptr)
      return;
    const MachineFunction* code = codeOf(unit);
    if (code == nullptr)
      return machine_.release(unit);
    module_.guarded([&] {
      try {
        machine_.capture(unit, *code, blame);
      } catch (const probes::TooLarge&) {
        module_.giveUp(unit, Blame::Nobody);
      }
    });
    if (!unit.kept) {
      machine_.release(unit);
      module_.encoders().fragments.stream().write(format::ChangeRecord{
          machine_.unitOf(unit),
          unit.lost && blame == Blame::OpenStep ? ChangeKind::Changed : ChangeKind::Seen});
    }
  };
  if (only != nullptr)
    return capture(*only);
  for (const Function& function : module_.module())
    capture(module_.unitOf(function));
}

} // namespace passtrace::llvm_probe
