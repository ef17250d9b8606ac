// The new pass manager's side of the probe.

#include "capture/probes/llvm/attach.h"

#include "capture/probes/llvm/address_set.h"
#include "capture/probes/llvm/backend/pipeline_watcher.h"
#include "capture/probes/llvm/bisect.h"
#include "capture/probes/llvm/copy_hooks.h"
#include "capture/probes/llvm/modules.h"
#include "capture/probes/llvm/phases.h"
#include "capture/probes/llvm/step_recorder.h"
#include "capture/probes/llvm/versions.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassInstrumentation.h>

#include <cerrno>

namespace passtrace::llvm_probe {

namespace {

using namespace llvm;
using recorder::Hook;

bool isContainer(StringRef name) {
  const StringRef bare = name.take_until([](char letter) { return letter == '<'; });
  return bare.ends_with("PassManager") || bare.ends_with("PassAdaptor") ||
         bare.ends_with("RepeatedPass") || bare == "ModuleInlinerWrapperPass";
}

/// These make new callbacks for each pipeline that they run.
bool hostRunsOnePipeline() {
  const StringRef tool = program_invocation_short_name;
  return tool.starts_with("clang") || tool == "opt" || tool.starts_with("opt-") ||
         tool.starts_with("ld.lld") || tool == "rustc";
}

/// The callbacks that have hooks, so that a plugin and `passtrace record` do not both add them.
using Attached = AddressSet<PassInstrumentationCallbacks>;

/// Lives as long as the callbacks that it is attached to.
class PassHooks {
public:
  explicit PassHooks(PassInstrumentationCallbacks& callbacks) : callbacks_(callbacks) {}
  PassHooks(const PassHooks&) = delete;
  PassHooks& operator=(const PassHooks&) = delete;

  ~PassHooks() {
    Attached::remove(&callbacks_);
    if (recorder::Thread* thread = recorder::startedThread())
      leavePhase(Hook(*thread), optimisePhase);
  }

  void before(StringRef name, const Any& ir, bool skipped) {
    if (recorder::Thread* thread = recorder::currentThread())
      probes::inGuardedHook(*thread, [&](const Hook& hook) {
        begin(hook, PassTable::of(*thread), name, ir, skipped);
      });
  }

  void after(const PreservedAnalyses& preserved) {
    recorder::Thread* thread = recorder::currentThread();
    if (thread != nullptr && !recorded_.empty() && recorded_.pop_back_val())
      probes::inGuardedHook(
          *thread, [&](const Hook& hook) { steps_.end(hook, preserved.areAllPreserved()); });
  }

private:
  void begin(const Hook& hook, PassTable& passes, StringRef name, const Any& ir, bool skipped) {
    if (steps_.idle())
      enterPhase(hook, optimisePhase);
    std::optional<Scope> scope = scopeOf(ir, hook.stream());
    if (scope)
      steps_.begin(hook, passOf(name, passes), std::move(*scope), skipped);
    if (!skipped)
      recorded_.push_back(scope.has_value());
    else if (scope)
      steps_.end(hook, true);
  }

  /// LLVM lists the analyses, but not the passes that require or invalidate one.
  std::string pipelineNameOf(StringRef name, PassTable& passes) {
    const auto ask = [&](StringRef of) { return callbacks_.getPassNameForClassName(of); };
    // Polly claims an adaptor's name for a pipeline of its own.
    if (name.ends_with("PassAdaptor"))
      return {};
    const char* action = name.consume_front("RequireAnalysisPass<")      ? "require<"
                         : name.consume_front("InvalidateAnalysisPass<") ? "invalidate<"
                                                                         : nullptr;
    if (action == nullptr)
      return passes.pipelineNameOf(name, ask).str();
    name.consume_front("llvm::");
    const StringRef analysis =
        passes.pipelineNameOf(name.take_front(name.find_first_of(",>")), ask);
    return analysis.empty() ? "" : action + analysis.str() + ">";
  }

  const PassInfo& passOf(StringRef name, PassTable& passes) {
    return passes.ofClass(name, [&]() -> const PassInfo& {
      return passes.define({.name = name,
                            .pipelineName = pipelineNameOf(name, passes),
                            .level = Level::Llvm,
                            .container = isContainer(name)});
    });
  }

  ModuleTracker& moduleOf(const Module& module, format::Stream& stream) {
    if (steps_.idle() || &steps_.module().module() != &module)
      return trackerOf(module, stream);
    return steps_.module();
  }

  Scope scopeOf(const Function& function, format::Stream& stream) {
    return Scope::of(moduleOf(*function.getParent(), stream), function);
  }

  std::optional<Scope> scopeOf(const Any& ir, format::Stream& stream) {
    if (const auto* function = any_cast<const Function*>(&ir))
      return (*function)->getParent() ? std::optional(scopeOf(**function, stream)) : std::nullopt;
    if (const auto* loop = any_cast<const Loop*>(&ir))
      return Scope::of(moduleOf(*(*loop)->getHeader()->getModule(), stream), **loop, stream);
    if (const auto* module = any_cast<const Module*>(&ir))
      return Scope::of(moduleOf(**module, stream));
    if (const auto* component = any_cast<const LazyCallGraph::SCC*>(&ir)) {
      SmallVector<const Function*> functions;
      for (const LazyCallGraph::Node& node : **component)
        functions.push_back(&node.getFunction());
      return Scope::of(moduleOf(*functions[0]->getParent(), stream), functions, stream);
    }
    if (!std::exchange(sawOtherUnit_, true))
      stream.write(format::CaveatRecord{"unknown_unit",
                                        "the new pass manager's machine passes are "
                                        "not recorded; their time is their parent's"});
    return std::nullopt;
  }

  PassInstrumentationCallbacks& callbacks_;
  StepRecorder steps_{hostRunsOnePipeline()};
  /// For each pass that is running, whether it has a step.
  SmallVector<bool, 16> recorded_;
  bool sawOtherUnit_ = false;
};

/// LLVM boxes the unit anew for each callback. That allocation is on our account.
void disownBox() {
  recorder::disownAllocation(2 * sizeof(void*));
}

} // namespace

void attach(PassInstrumentationCallbacks& callbacks) {
  const recorder::OwnAllocations own;
  if (!recorder::settings().wanted() || !Attached::add(&callbacks))
    return;
  attachToCodeGen();
  gateNewPassManager(callbacks, isContainer);
  const std::shared_ptr<PassHooks> hooks(new PassHooks(callbacks), [](PassHooks* finished) {
    const recorder::OwnAllocations ours;
    delete finished;
  });
  // NOLINTBEGIN(performance-unnecessary-value-param): LLVM fixes these signatures.
  callbacks.registerBeforeNonSkippedPassCallback([hooks](StringRef name, Any ir) {
    disownBox();
    hooks->before(name, ir, false);
  });
  callbacks.registerBeforeSkippedPassCallback([hooks](StringRef name, Any ir) {
    disownBox();
    hooks->before(name, ir, true);
  });
  // Ours go first, so that a pass is not charged for the host's printing and verifying.
  callbacks.registerAfterPassCallback(
      [hooks](StringRef /*name*/, Any /*ir*/, const PreservedAnalyses& preserved) {
        disownBox();
        hooks->after(preserved);
      },
      true);
  // NOLINTEND(performance-unnecessary-value-param)
  callbacks.registerAfterPassInvalidatedCallback(
      [hooks](StringRef /*name*/, const PreservedAnalyses& preserved) { hooks->after(preserved); },
      true);
}

void attachToCodeGen() {
  const recorder::OwnAllocations own;
  if (!recorder::settings().wanted())
    return;
  probes::throwOnOwnFailedAllocations();
  if (recorder::settings().lineage)
    hookCopying();
  if constexpr (recordsBackEnd)
    watchCodeGenPipelines();
}

} // namespace passtrace::llvm_probe
