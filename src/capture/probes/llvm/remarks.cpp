#include "capture/probes/llvm/remarks.h"

#include "capture/probes/llvm/kernel_resources.h"
#include "capture/probes/llvm/versions.h"
#include "capture/probes/remark_categories.h"
#include "capture/recorder/thread.h"
#include "format/decision_writer.h"
#include "format/kernel_counters.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/SaveAndRestore.h>

#include <mutex>
#include <set>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;
using Remark = DiagnosticInfoOptimizationBase;

/// LLVM keeps to itself where a remark's message ends and its other arguments begin.
struct RemarkParts : Remark {
  static size_t messageLength(const Remark& remark) {
    const int firstExtra = remark.*&RemarkParts::FirstExtraArgIndex;
    return firstExtra < 0 ? remark.getArgs().size() : firstExtra;
  }
};

DecisionKind kindOf(const Remark& remark) {
  if (remark.isPassed())
    return DecisionKind::Passed;
  return remark.isMissed() || remark.getKind() == DK_OptimizationFailure ? DecisionKind::Missed
                                                                         : DecisionKind::Analysis;
}

format::SourcePlace placeOf(const DiagnosticLocation& location, format::DecisionWriter& writer) {
  if (!location.isValid())
    return {};
  return {writer.text(location.getAbsolutePath()), location.getLine(), location.getColumn()};
}

/// It moves on with every step and every remark.
uint64_t latestStamp() {
  recorder::Thread* thread = recorder::startedThread();
  return thread != nullptr ? thread->stream().time() : 0;
}

class RemarkHandler final : public DiagnosticHandler {
public:
  explicit RemarkHandler(LLVMContext& context)
      : context_(context), host_(context.getDiagnosticHandler()) {
    DiagnosticContext = host_->DiagnosticContext;
    DiagHandlerCallback = host_->DiagHandlerCallback;
    HasErrors = host_->HasErrors;
    const std::scoped_lock guard(live().lock);
    live().handlers.insert(this);
  }

  ~RemarkHandler() override {
    {
      const recorder::OwnAllocations own;
      const std::scoped_lock guard(live().lock);
      live().handlers.erase(this);
      writer_.reset();
    }
    host_.reset();
  }

  /// Hosts may have no type information, so there is no `dynamic_cast`.
  static bool isOurs(const DiagnosticHandler* handler) {
    const std::scoped_lock guard(live().lock);
    return live().handlers.contains(handler);
  }

  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    const SaveAndRestore asHost(answersAsHost_, true);
    if (const auto* remark = dyn_cast<Remark>(&diagnostic)) {
      const bool madeOnDemand = std::exchange(askedAt_, std::nullopt) == latestStamp();
      isAtKernel_ = remark->getPassName() == StringRef(format::kernelRemarks);
      if (isAtKernel_)
        recordKernelFigure(*remark);
      if (recorder::settings().decisions)
        record(*remark);
      if (!hostWants(*remark, madeOnDemand))
        return true;
    }
    // LLVM and its C interface set these on whichever handler is in place.
    host_->DiagnosticContext = DiagnosticContext;
    host_->DiagHandlerCallback = DiagHandlerCallback;
    host_->HasErrors |= HasErrors;
    return host_->handleDiagnostics(diagnostic);
  }

  bool isAnalysisRemarkEnabled(StringRef category) const override {
    return weWant(category) || host_->isAnalysisRemarkEnabled(category);
  }
  bool isMissedOptRemarkEnabled(StringRef category) const override {
    return weWant(category) || host_->isMissedOptRemarkEnabled(category);
  }
  bool isPassedOptRemarkEnabled(StringRef category) const override {
    return weWant(category) || host_->isPassedOptRemarkEnabled(category);
  }
  bool isAnyRemarkEnabled() const override {
    if (answersAsHost_ || !(recorder::settings().decisions || isAtKernel_))
      return host_->isAnyRemarkEnabled();
    askedAt_ = latestStamp();
    return true;
  }

private:
  struct Live {
    std::mutex lock;
    std::set<const DiagnosticHandler*> handlers;
  };
  static Live& live() {
    static Live& only = *new Live;
    return only;
  }

  bool weWant(StringRef category) const {
    if (answersAsHost_ || recorder::settings().decisions)
      return !answersAsHost_ && probes::isAskedByName(category);
    isAtKernel_ = category == StringRef(format::kernelRemarks);
    if (!isAtKernel_ || context_.getLLVMRemarkStreamer() == nullptr)
      return isAtKernel_;
    if (!host_->isAnalysisRemarkEnabled(category))
      noteMissingKernelFigures();
    return false;
  }

  /// Some remarks are always enabled, but a pass that asks first would not have made them.
  bool hostWants(const Remark& remark, bool madeOnDemand) const {
    if (!remark.isEnabled() || (remark.isVerbose() && !remark.getHotness()))
      return false;
    return !madeOnDemand || !remark.getPassName().empty() || host_->isAnyRemarkEnabled() ||
           context_.getLLVMRemarkStreamer() != nullptr;
  }

  void record(const Remark& remark) {
    recorder::Thread* thread = recorder::currentThread();
    if (thread == nullptr)
      return;
    const recorder::Hook hook(*thread);
    // A context may move to another thread.
    if (std::exchange(stream_, hook.stream().id()) != hook.stream().id())
      writer_.emplace(hook.stream());
    format::DecisionWriter& writer = *writer_;
    format::DecisionRecord decision{.kind = kindOf(remark),
                                    .step = hook.openStep(),
                                    .category = writer.text(remark.getPassName()),
                                    .name = writer.text(remark.getRemarkName()),
                                    .symbol = writer.text(remark.getFunction().getName()),
                                    .place = placeOf(remark.getLocation(), writer)};
    const size_t messageLength = RemarkParts::messageLength(remark);
    decision.message.reserve(messageLength);
    for (const Remark::Argument& argument : remark.getArgs())
      (decision.message.size() < messageLength ? decision.message : decision.details)
          .push_back(writer.argument(argument.Key, argument.Val, placeOf(argument.Loc, writer)));
    if (const std::optional<uint64_t> hotness = remark.getHotness())
      decision.details.push_back(writer.argument("Hotness", std::to_string(*hotness)));
    hook.stream().write(std::move(decision));
  }

  LLVMContext& context_;
  std::unique_ptr<DiagnosticHandler> host_;
  /// A remark asks the handler in place whether it is enabled.
  bool answersAsHost_ = false;
  /// The last question or remark was on a kernel's needs.
  mutable bool isAtKernel_ = false;
  /// When a pass last asked whether to make a remark.
  mutable std::optional<uint64_t> askedAt_;
  uint32_t stream_ = 0;
  std::optional<format::DecisionWriter> writer_;
};

} // namespace

void recordRemarks(const Module& module) {
  LLVMContext& context = module.getContext();
  const DiagnosticHandler* handler = context.getDiagHandlerPtr();
  if ((recorder::settings().decisions || targetTriple(module).starts_with("amdgcn")) &&
      handler != nullptr && !RemarkHandler::isOurs(handler))
    context.setDiagnosticHandler(std::make_unique<RemarkHandler>(context));
}

} // namespace passtrace::llvm_probe
