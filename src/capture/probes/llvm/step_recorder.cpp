#include "capture/probes/llvm/step_recorder.h"

#include "capture/probes/llvm/copy_hooks.h"
#include "capture/probes/llvm/remarks.h"
#include "capture/probes/llvm/verify.h"
#include "capture/recorder/failures.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DiagnosticHandler.h>

namespace passtrace::llvm_probe {

using namespace llvm;
using Blame = ModuleTracker::Blame;
using format::StepBeginRecord;

namespace {

bool hasErrors(const Scope& scope) {
  const DiagnosticHandler* handler = scope.module->module().getContext().getDiagHandlerPtr();
  return handler != nullptr && handler->HasErrors;
}

bool keepsAnyOf(const Scope& scope) {
  return scope.functions.empty()
             ? scope.module->keepsIr()
             : any_of(scope.functions, [](const GlobalUnit* unit) { return unit->kept; });
}

} // namespace

Scope Scope::of(ModuleTracker& module, const Function& function) {
  GlobalUnit& unit = module.unitOf(function);
  module.followName(unit);
  return {&module, unit.id, {&unit}};
}

Scope Scope::of(ModuleTracker& module, const Loop& loop, format::Stream& stream) {
  const BasicBlock* header = loop.getHeader();
  Scope scope = of(module, *header->getParent());
  auto& loops = scope.functions[0]->loops;
  UnitId& unit = loops[header];
  if (unit == UnitId::None) {
    // An unnamed header's number changes from pass to pass, so such loops are counted instead.
    std::string name =
        header->hasName() ? "%" + header->getName().str() : "#" + std::to_string(loops.size());
    if (const DebugLoc start = loop.getStartLoc(); start && start.getLine() != 0)
      name += " at line " + std::to_string(start.getLine());
    unit = stream.defineUnit({.parent = scope.unit,
                              .kind = "loop",
                              .name = name,
                              .level = Level::Llvm,
                              .flags = format::UnitRecord::Part});
  }
  scope.unit = unit;
  scope.loop = &loop;
  return scope;
}

Scope Scope::of(ModuleTracker& module, ArrayRef<const Function*> functions,
                format::Stream& stream) {
  Scope scope = functions.size() == 1 ? of(module, *functions[0]) : of(module);
  scope.isCallGraph = true;
  if (functions.size() <= 1)
    return scope;

  Hasher key;
  for (const Function* function : functions) {
    scope.functions.push_back(&module.unitOf(*function));
    key.add(scope.functions.back()->id);
  }
  UnitId& cycle = module.cycles[key.value()];
  if (cycle == UnitId::None) {
    constexpr size_t namesShown = 3;
    std::string name;
    std::vector<UnitId> members;
    for (const GlobalUnit* unit : scope.functions) {
      if (members.size() < namesShown)
        name += (members.empty() ? "(" : ", ") + unit->name;
      members.push_back(unit->id);
    }
    if (members.size() > namesShown)
      name += " and " + std::to_string(members.size() - namesShown) + " more";
    cycle = stream.defineUnit({.parent = module.id(),
                               .kind = "scc",
                               .name = name += ")",
                               .level = Level::Llvm,
                               .members = std::move(members)});
  }
  scope.unit = cycle;
  return scope;
}

bool StepRecorder::begin(const recorder::Hook& hook, const PassInfo& pass, Scope scope,
                         bool skipped) {
  ModuleTracker& module = *scope.module;
  if (open_.empty())
    recordRemarks(module.module());
  const bool wholeModule = scope.functions.empty();
  bool watched = pass.selected && keepsAnyOf(scope);
  // With every pass watched, the last step left the recording up to date, so a look beforehand is
  // needed only where other code may have run. What a container's children did is theirs.
  const bool allWatched = recorder::settings().passes.selectsAll();
  const bool mayFollowHostCode =
      open_.empty() && !(std::exchange(started_, true) && runsOnePipeline_);
  const bool captures =
      watched && !skipped && !pass.inert && (!pass.container || wholeModule || !allWatched);
  // A look may find that the IR cannot be kept.
  const auto afterLook = [&] {
    watched = keepsAnyOf(scope);
    hook.restamp();
  };
  if (watched && (mayFollowHostCode || !allWatched) && (wholeModule || !module.isRecorded())) {
    module.captureAll(Blame::Nobody);
    afterLook();
  } else if (watched && !wholeModule &&
             (scope.functions.size() == 1 ? !module.isFresh(*scope.functions[0])
                                          : captures || !allWatched)) {
    module.capture(scope.functions, Blame::Nobody);
    afterLook();
  }
  if (scope.loop != nullptr && captures && allWatched) {
    GlobalUnit& function = *scope.functions[0];
    const bool confined = pass.staysNearLoop && function.kept && function.confineTo(*scope.loop);
    if (!confined && function.hasUncheckedLines())
      module.capture(scope.functions, Blame::Nobody);
    afterLook();
  }
  if (!skipped && !pass.inert && !pass.container)
    module.notePassRan();

  hook.beginStep({.pass = pass.id,
                  .unit = scope.unit,
                  .flags = (watched ? StepBeginRecord::IrWatched : 0U) |
                           (skipped ? StepBeginRecord::Skipped : 0U)});
  ++module.openSteps;
  if (recorder::settings().lineage) [[unlikely]]
    noteCopiesIn(&module);
  const bool hadErrors = hasErrors(scope);
  open_.push_back({pass, std::move(scope), captures, hadErrors});
  if (recorder::isVerifying())
    verifyInput(hook, pass, open_.back().scope);
  return watched;
}

void StepRecorder::end(const recorder::Hook& hook, bool claimsNoChange) {
  const OpenStep step = open_.pop_back_val();
  ModuleTracker& module = *step.scope.module;
  module.writeTo(hook.stream());
  if (step.captures) {
    const bool mayReachOut = step.scope.isCallGraph && !step.pass.staysLocal && !claimsNoChange;
    if (step.scope.functions.empty() || mayReachOut)
      module.captureAll(Blame::OpenStep);
    else
      module.capture(step.scope.functions, Blame::OpenStep);
  } else if (step.scope.loop == nullptr && step.scope.functions.size() == 1 &&
             step.scope.functions[0]->hasUncheckedLines()) {
    // A loop adaptor has ended.
    module.capture(step.scope.functions, Blame::Nobody);
  }
  if (recorder::isVerifying())
    verifyResult(hook, step.pass, step.scope);
  if (--module.openSteps == 0)
    noteCopiesIn(nullptr);
  // LLVM keeps only whether there was ever an error, so later ones are known by their messages.
  const bool failed =
      hasErrors(step.scope) && (recorder::recordPrintedError(hook) || !step.hadErrors);
  hook.endStep(failed ? StepStatus::Failed : StepStatus::Ok);
  module.writeDisowned();
}

} // namespace passtrace::llvm_probe
