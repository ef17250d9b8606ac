#include "capture/probes/portable/llvm/steps.h"

#include "capture/probes/portable/llvm/modules.h"
#include "capture/probes/portable/llvm/verify.h"
#include "capture/probes/portable/native/llvm_bridge.h"
#include "capture/probes/portable/state.h"
#include "format/lost_ir.h"
#include "support/error.h"

#include <algorithm>
#include <unistd.h>

namespace passtrace::portable {
namespace {

using format::StepBeginRecord;
using recorder::Hook;

constexpr std::string_view frontendPhase = "frontend";

/// Holds no steps if the host's LLVM was not as we know it.
struct TriedSteps {
  TriedSteps(const Host& host, format::Stream& stream) {
    guarded(fmt::format("{} in {} were not recorded", llvmSubject, host.mainImage().name),
            [&] { steps.emplace(host, stream); });
  }
  std::optional<LlvmSteps> steps;
};

LlvmSteps* stepsOf(const Host& host, recorder::Thread* thread) {
  if (thread == nullptr)
    return nullptr;
  const recorder::OwnAllocations own;
  LlvmSteps* steps = nullptr;
  guarded(llvmSubject, [&] {
    std::optional<LlvmSteps>& tried = threadState<TriedSteps>(host, thread->stream()).steps;
    steps = tried ? &*tried : nullptr;
  });
  return steps;
}

/// Returns whether it began the phase. Inside another's step or phase, the time is accounted for.
bool enterPhase(const Hook& hook, std::string_view phase) {
  if (!hook.openPhase().empty() || hook.openStep().ordinal != 0)
    return false;
  if (hook.stream().stepsBegun() == 0 && gettid() == getpid() &&
      std::string_view(program_invocation_short_name).starts_with("clang")) {
    hook.beginPhase(frontendPhase, Hook::SinceProcessStart);
    hook.endPhase(frontendPhase);
  }
  hook.beginPhase(phase, Hook::OpenEnded);
  return true;
}

void addLlvmHooks(const Host& host, const Image& image, EntryHooks& hooks) {
  const NativeCoverage native = nativeCoverageOf(host);
  if (native != NativeCoverage::Nothing)
    addNativeProbeHooks(host, image, hooks);
  else
    addNewPassHooks(hooks);
  if (native == NativeCoverage::Everything)
    return;
  addLifetimeHooks(hooks);
  addLegacyPassHooks(hooks);
  // The native probe takes the diagnostics and remarks of the whole context.
  if (native == NativeCoverage::Nothing)
    addDiagnosticHooks(hooks);
  addCodeSizeHooks(hooks);
  addKernelHooks(hooks);
  if (recorder::settings().keepIr)
    SlotTracker::addHooks(hooks);
}

const Probe registration(llvmSubject, addLlvmHooks);

} // namespace

LlvmSteps::LlvmSteps(const Host& host, format::Stream& stream) : work_(host, stream) {}

LlvmSteps* LlvmSteps::find(const Host& host) {
  return stepsOf(host, threadToRecord());
}

LlvmSteps* LlvmSteps::findStarted(const Host& host) {
  return recorder::heapCounters.paused == 0 ? stepsOf(host, recorder::startedThread()) : nullptr;
}

LlvmPass LlvmSteps::definePass(const format::PassRecord& pass) {
  const recorder::Settings& settings = recorder::settings();
  const std::string_view name = pass.name;
  return {.id = work_.stream.definePass(pass),
          .level = pass.level,
          .container = pass.container,
          .inert = name.starts_with("RequireAnalysisPass<") ||
                   name.starts_with("InvalidateAnalysisPass<"),
          .staysLocal = name == "InlinerPass" || name == "PostOrderFunctionAttrsPass",
          .isLoopAdaptor = name == "FunctionToLoopPassAdaptor",
          .selected = settings.keepIr &&
                      (settings.passes.matches(name) ||
                       (!pass.pipelineName.empty() && settings.passes.matches(pass.pipelineName)))};
}

ModuleHistory* LlvmSteps::module() const {
  return !open_.empty() ? open_.back().module : pipelines_.empty() ? nullptr : pipelines_.back();
}

MemberUnit* LlvmSteps::function() const {
  return !open_.empty() && open_.back().functions.size() == 1 ? open_.back().functions[0] : nullptr;
}

void LlvmSteps::noteError() {
  if (!open_.empty())
    open_.back().failed = true;
}

ModuleHistory& LlvmSteps::historyOf(Address module) {
  if (module == 0)
    fail("a pass ran on a function that is in no module");
  ModuleHistory* current = this->module();
  if (current != nullptr && current->module() == module)
    return *current;
  ModuleHistory& history = findHistory(work_, module);
  fresh_ = nullptr;
  return history;
}

Returned LlvmSteps::runPipeline(const Call& call, Address module, std::string_view phase) {
  recorder::Thread* thread = recorder::startedThread();
  bool entered = false;
  bool inPhase = false;
  if (const ModuleHistory* outer = this->module();
      thread != nullptr && (outer == nullptr || outer->module() != module)) {
    const Hook hook(*thread);
    entered = guarded(llvmSubject, [&] {
      ModuleHistory& history = historyOf(module);
      history.inDoubt = true;
      inPhase = enterPhase(hook, phase);
      pipelines_.push_back(&history);
    });
  }
  const Returned result = call.callOriginal();
  if (entered)
    pipelines_.pop_back();
  if (thread = recorder::startedThread(); thread != nullptr && inPhase)
    guarded(llvmSubject, [&] { Hook(*thread).endPhase(phase); });
  return result;
}

UnitId LlvmSteps::loopUnit(MemberUnit& function, Address loop) {
  const Address header = work_.layout.headerOf(loop, function.member.global);
  if (header == 0)
    return function.text.id;
  UnitId& unit = function.loops[header];
  if (unit == UnitId::None) {
    // An unnamed header's number changes from pass to pass, so such loops are counted instead.
    const std::string_view own = work_.layout.nameOf(header);
    unit = work_.stream.defineUnit(
        {.parent = function.text.id,
         .kind = "loop",
         .name = own.empty() ? fmt::format("#{}", function.loops.size()) : fmt::format("%{}", own),
         .level = Level::Llvm,
         .flags = format::UnitRecord::Part});
  }
  return unit;
}

UnitId LlvmSteps::componentUnit(OpenStep& step) {
  step.isComponent = true;
  step.module = component_.empty() ? module() : &historyOf(work_.layout.moduleOf(component_[0]));
  if (step.module == nullptr)
    fail("a pass ran on a call graph outside any pipeline");
  // The node for calls from outside has no function, and a pass can do nothing to it.
  step.pass.inert |= component_.empty();
  for (const Address function : component_)
    step.functions.push_back(&step.module->unitOf(work_, function));
  if (step.functions.size() <= 1)
    return step.functions.empty() ? step.module->id() : step.functions[0]->text.id;

  constexpr size_t namesShown = 3;
  std::vector<UnitId> members;
  std::string name;
  for (const MemberUnit* unit : step.functions) {
    if (members.size() < namesShown)
      name += (members.empty() ? "(" : ", ") + unit->name;
    members.push_back(unit->text.id);
  }
  if (members.size() > namesShown)
    name += fmt::format(" and {} more", members.size() - namesShown);
  UnitId& cycle = step.module->cycles[members];
  if (cycle == UnitId::None)
    cycle = work_.stream.defineUnit({.parent = step.module->id(),
                                     .kind = "scc",
                                     .name = name += ")",
                                     .level = Level::Llvm,
                                     .members = std::move(members)});
  return cycle;
}

UnitId LlvmSteps::findUnit(LlvmTarget target, OpenStep& step) {
  switch (target.kind) {
  case LlvmTarget::Module: return (step.module = &historyOf(target.object))->id();
  case LlvmTarget::Component:
    work_.layout.listComponent(target.object, component_);
    return componentUnit(step);
  case LlvmTarget::LegacyComponent:
    work_.layout.listLegacyComponent(target.object, component_);
    return componentUnit(step);
  case LlvmTarget::Loop:
  case LlvmTarget::LoopNest:
  case LlvmTarget::Region:
    if (function() == nullptr)
      fail("a pass ran on a loop outside any function's pass");
    step.module = module();
    step.functions = {function()};
    return target.kind == LlvmTarget::Region ? function()->text.id
           : target.kind == LlvmTarget::Loop
               ? loopUnit(*function(), target.object)
               : loopUnit(*function(), IrLayout::outermostLoopOf(target.object));
  case LlvmTarget::Function:
  case LlvmTarget::MachineFunction: break;
  }
  // A machine function starts with its IR function.
  const bool isMachine = target.kind == LlvmTarget::MachineFunction;
  const Address own = isMachine ? load(target.object) : target.object;
  MemberUnit* unit = function();
  if (unit != nullptr && unit->member.global == own) {
    step.module = module();
  } else {
    step.module = &historyOf(work_.layout.moduleOf(own));
    unit = &step.module->unitOf(work_, own);
  }
  step.functions = {unit};
  if (isMachine)
    step.module->setMachineFunction(*unit, target.object);
  return step.pass.level == Level::Mir ? step.module->machineUnitOf(work_, *unit) : unit->text.id;
}

template <typename Look> void LlvmSteps::tryLook(ModuleHistory& module, const Look& look) {
  try {
    look();
  } catch (const std::exception& problem) {
    module.lost = true;
    work_.stream.write(format::CaveatRecord{
        format::caveat::outOfMemory,
        fmt::format("the rest of an LLVM module's IR was left out: {}", problem.what())});
  }
}

/// With every pass watched, the last step left the recording up to date. So a look is needed only
/// where other code may have run, or another function's pass may have reached this one.
void LlvmSteps::lookBefore(const OpenStep& step) {
  ModuleHistory& module = *step.module;
  const bool allWatched = recorder::settings().passes.selectsAll();
  const bool followsHostCode = open_.empty() && pipelines_.empty();
  if (step.functions.empty()) {
    module.inDoubt |= followsHostCode;
    if (module.inDoubt || !allWatched)
      module.lookAtAll(work_, Blame::Nobody);
    return;
  }
  if (step.pass.level == Level::Mir && !allWatched)
    module.lookAtMachineCode(work_, *step.functions[0], Blame::Nobody);
  for (MemberUnit* unit : step.functions)
    unit->inDoubt |= followsHostCode;
  if (module.inDoubt || followsHostCode || !allWatched || step.functions[0] != fresh_)
    module.lookAt(work_, step.functions, Blame::Nobody);
  fresh_ = step.functions[0];
}

void LlvmSteps::lookAfter(const OpenStep& step, bool claimsChange) {
  ModuleHistory& module = *step.module;
  if (step.functions.empty()) {
    module.lookAtAll(work_, Blame::OpenStep);
    module.lookAtAllMachineCode(work_, Blame::OpenStep);
  } else if (step.pass.level == Level::Mir) {
    module.lookAtMachineCode(work_, *step.functions[0], Blame::OpenStep);
  } else if (step.isComponent && claimsChange && !step.pass.staysLocal && !step.pass.container) {
    module.lookAtEachMember(work_, Blame::OpenStep);
  } else {
    module.lookAt(work_, step.functions, Blame::OpenStep);
  }
}

void LlvmSteps::begin(const Hook& hook, const LlvmPass& pass, LlvmTarget target) {
  OpenStep step{pass};
  const UnitId unit = findUnit(target, step);
  const auto isKept = [](const MemberUnit* function) { return function->kept; };
  if (pass.selected && !step.module->lost &&
      (step.functions.empty() || std::ranges::any_of(step.functions, isKept))) {
    tryLook(*step.module, [&] { lookBefore(step); });
    step.watched = !step.module->lost;
    hook.restamp();
  }
  const uint32_t flags = step.watched ? StepBeginRecord::IrWatched : 0;
  open_.push_back(std::move(step));
  hook.beginStep({.pass = pass.id, .unit = unit, .flags = flags});
  if (recorder::isVerifying())
    guarded(llvmSubject,
            [&] { verifyInput(hook, work_, {pass, *module(), open_.back().functions}); });
}

void LlvmSteps::end(bool claimsChange) {
  recorder::Thread* thread = recorder::startedThread();
  if (thread == nullptr)
    return open_.pop_back();
  const Hook hook(*thread);
  const OpenStep step = std::move(open_.back());
  open_.pop_back();
  guarded(llvmSubject, [&] {
    // What a container's children did is theirs.
    if (claimsChange && !step.pass.container && !step.pass.inert) {
      step.module->inDoubt |= step.functions.empty();
      for (MemberUnit* unit : step.functions)
        (step.pass.level == Level::Mir ? unit->machineInDoubt : unit->inDoubt) = true;
    }
    const bool looks =
        !step.pass.container || step.functions.empty() || !recorder::settings().passes.selectsAll();
    if (step.watched && !step.module->lost && !step.pass.inert && looks)
      tryLook(*step.module, [&] { lookAfter(step, claimsChange); });
    if (recorder::isVerifying())
      verifyResult(hook, work_, {step.pass, *step.module, step.functions});
    hook.endStep(step.failed ? StepStatus::Failed : StepStatus::Ok);
  });
}

} // namespace passtrace::portable
