#include "capture/probes/llvm/backend/pass_hook.h"

#include "capture/probes/llvm/bisect.h"
#include "capture/probes/llvm/loaded_files.h"
#include "capture/recorder/pass_gate.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopPass.h>
#include <llvm/IR/PassTimingInfo.h>
#include <llvm/Support/Timer.h>

#include <list>
#include <mutex>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;

BackendRun::Target targetOf(Module* /*module*/) {
  return {};
}
BackendRun::Target targetOf(Function* function) {
  return {function};
}
BackendRun::Target targetOf(Loop* loop, LPPassManager* /*manager*/) {
  return {loop->getHeader()->getParent(), loop};
}

/// Runs `visit` in a hook, and keeps its time out of -time-passes.
template <typename Visit> void inHook(Pass* pass, Visit visit) {
  recorder::Thread* thread = recorder::startedThread();
  if (thread == nullptr)
    return;
  Timer* timer = TimePassesIsEnabled ? getPassTimer(pass) : nullptr;
  const bool isTimed = timer != nullptr && timer->isRunning();
  if (isTimed)
    timer->stopTimer();
  probes::inGuardedHook(*thread, visit);
  if (isTimed)
    timer->startTimer();
}

} // namespace

template <typename... Arguments> bool PassHook::runPass(Pass* pass, Arguments... arguments) {
  const auto& self = VtableCopy::ownerOf<PassHook>(pass);
  bool began = false;
  inHook(pass, [&](const recorder::Hook& hook) {
    self.run_->begin(hook, self.described_, targetOf(arguments...), pass);
    began = true;
  });
  using Run = bool (*)(Pass*, Arguments...);
  const auto run = [&] { return reinterpret_cast<Run>(self.runOwn_)(pass, arguments...); };
  const bool changed = recorder::isGating() ? runBehindGate(*pass, self.run_->module().module(),
                                                            targetOf(arguments...).function, run)
                                            : run();
  if (began)
    inHook(pass, [&](const recorder::Hook& hook) { self.run_->end(hook); });
  return changed;
}

bool PassHook::knows(const Pass& pass) const {
  if (!vtable_.isOfClass(&pass) || pass.getPassID() != passId_)
    return false;
  const StringRef name = pass.getPassName();
  return name.data() == name_.data() && name.size() == name_.size();
}

void PassHook::describe(Pass& pass, const BackendPass& described) {
  name_ = pass.getPassName();
  passId_ =
      pass.getAsPMDataManager() == nullptr && liesInFile(name_.data()) ? pass.getPassID() : nullptr;
  described_ = described;
}

void PassHook::attach(Pass& pass, PassManagerType manager, BackendRun& run) {
  // The time of a pass that cannot be hooked is its manager's.
  if (!vtable_.attach(&pass))
    return;
  run_ = &run;

  const auto replace = [&](auto member, auto* hook) {
    runOwn_ = reinterpret_cast<void*>(vtable_.replace(member, hook));
  };
  if (manager == PMT_ModulePassManager)
    replace(&ModulePass::runOnModule, &runPass<Module*>);
  else if (manager == PMT_FunctionPassManager)
    replace(&FunctionPass::runOnFunction, &runPass<Function*>);
  else
    replace(&LoopPass::runOnLoop, &runPass<Loop*, LPPassManager*>);
}

struct PipelineHooks::Spares {
  std::mutex lock;
  std::list<std::deque<PassHook>> pipelines;
  uint64_t unloadedFiles = 0;
};

/// Never destroyed: other threads may still be compiling when the process exits.
PipelineHooks::Spares& PipelineHooks::spares() {
  static Spares& all = *new Spares;
  return all;
}

PipelineHooks::PipelineHooks() {
  const uint64_t unloaded = countUnloadedFiles();
  Spares& all = spares();
  const std::scoped_lock guard(all.lock);
  // Another class may now have the address of one that was unloaded.
  if (std::exchange(all.unloadedFiles, unloaded) != unloaded)
    all.pipelines.clear();
  if (all.pipelines.empty())
    return;
  hooks_.swap(all.pipelines.back());
  all.pipelines.pop_back();
}

PassHook& PipelineHooks::add() {
  if (used_ == hooks_.size())
    hooks_.emplace_back();
  return hooks_[used_++];
}

void PipelineHooks::release() {
  for (; used_ != 0; --used_)
    hooks_[used_ - 1].detach();
  Spares& all = spares();
  const std::scoped_lock guard(all.lock);
  all.pipelines.emplace_back().swap(hooks_);
}

} // namespace passtrace::llvm_probe
