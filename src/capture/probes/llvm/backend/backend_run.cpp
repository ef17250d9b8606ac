#include "capture/probes/llvm/backend/backend_run.h"

#include <llvm/CodeGen/MachineModuleInfo.h>

namespace passtrace::llvm_probe {

using namespace llvm;
using Blame = ModuleTracker::Blame;

void BackendRun::captureInput() {
  if (machineModule_ == nullptr || !recorder::settings().keepIr)
    return;
  for (const Function& function : module_.module())
    if (machineModule_->getMachineFunction(function) != nullptr)
      captureMachineCode(&module_.unitOf(function), Blame::Nobody);
}

void BackendRun::watchPrinter(AsmPrinter& printer) {
  emitted_.emplace(printer, module_);
}

void BackendRun::recordObject(format::Stream& stream) {
  if (emitted_)
    emitted_->recordObject(stream);
}

const MachineFunction* BackendRun::codeOf(const GlobalUnit& function) const {
  return machineModule_->getMachineFunction(cast<Function>(*function.global()));
}

void BackendRun::endPrinter(format::Stream& stream, const OpenStep& step) {
  if (const MachineFunction* code = codeOf(*step.function))
    emitted_->endFunction(stream, *step.function, *code, step.watched && step.function->kept);
}

void BackendRun::end(const recorder::Hook& hook) {
  module_.writeTo(hook.stream());
  const OpenStep step = open_.pop_back_val();
  if (step.watched && step.pass->writesMachineCode)
    captureMachineCode(step.function, Blame::OpenStep);
  if (step.pass->isAsmPrinter && step.function != nullptr)
    endPrinter(hook.stream(), step);
  steps_.end(hook, /*claimsNoChange=*/false);
  if (step.pass == last_) {
    hook.restamp();
    begin(hook, *finalization_, {});
  }
}

void BackendRun::endFinalization(const recorder::Hook& hook) {
  if (!open_.empty())
    end(hook);
}

void BackendRun::begin(const recorder::Hook& hook, const BackendPass& pass, Target target,
                       Pass* /*object*/) {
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
  if (pass.isAsmPrinter)
    emitted_->beginFunction();
  open_.push_back({&pass, function, steps_.begin(hook, pass.info, std::move(scope))});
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
