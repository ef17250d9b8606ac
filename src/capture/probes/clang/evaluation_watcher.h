#pragma once

// Clang has no callback for constant evaluation, but it tells LLVM's time profiler of each one.
// Those calls cross from libclang-cpp into libLLVM, and are led through here.

#include "capture/probes/clang/frontend_steps.h"
#include "capture/probes/portable/host/imports.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/Support/TimeProfiler.h>

#include <bit>
#include <dlfcn.h>

namespace passtrace::clang_probe {

/// The first constexpr function that an expression calls. `budget` limits the nodes looked at.
inline const clang::FunctionDecl* constexprCallIn(const clang::Stmt* node, int& budget) {
  if (node == nullptr || --budget < 0 ||
      isa<clang::LambdaExpr, clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(node))
    return nullptr;
  if (const auto* known = dyn_cast<clang::ConstantExpr>(node); known && known->hasAPValueResult())
    return nullptr;
  const clang::FunctionDecl* callee = nullptr;
  if (const auto* call = dyn_cast<clang::CallExpr>(node))
    callee = call->getDirectCallee();
  else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(node))
    callee = construction->getConstructor();
  if (callee != nullptr && callee->isConstexpr() && !callee->isTrivial() &&
      callee->getBuiltinID() == 0)
    return callee;
  for (const clang::Stmt* child : node->children()) {
    if (const clang::FunctionDecl* found = constexprCallIn(child, budget))
      return found;
    if (budget < 0)
      break;
  }
  return nullptr;
}

/// Makes a step of each evaluation that can run for long, which is one that calls a function.
/// Choosing by time instead would give two runs of one compile different steps.
class EvaluationWatcher {
public:
  EvaluationWatcher(FrontendSteps& steps, const clang::ASTContext& context)
      : steps_(steps), context_(context), outer_(std::exchange(current, this)) {
    static const bool redirected = redirectProfiler();
    if (!redirected)
      giveUp();
  }
  EvaluationWatcher(const EvaluationWatcher&) = delete;
  EvaluationWatcher& operator=(const EvaluationWatcher&) = delete;
  ~EvaluationWatcher() { current = outer_; }

private:
  using Entry = llvm::TimeTraceProfilerEntry;
  using Describe = llvm::function_ref<std::string()>;
  enum class Scope : uint8_t { Other, Expression, Initializer };
  struct OpenEvaluation {
    const void* subject;
    /// The profiler's own, under -ftime-trace.
    Entry* entry;
  };

  static constexpr int mostNodes = 64;
  static inline thread_local EvaluationWatcher* current;
  /// Its address stands for an evaluation that has a step.
  static inline char token;

  static bool redirectProfiler() {
    bool found = false;
#ifdef __x86_64__
    const auto choose = [&](const portable::Import& import) -> void* {
      const std::string_view name = import.name;
      if (name.starts_with(
              "_ZN4llvm22timeTraceProfilerBeginENS_9StringRefENS_12function_refIFNSt")) {
        found = true;
        return reinterpret_cast<void*>(beginScope);
      }
      if (name == "_ZN4llvm20timeTraceProfilerEndEPNS_22TimeTraceProfilerEntryE")
        return reinterpret_cast<void*>(endScope);
      if (scopesAskFirst && name == "_ZN4llvm28getTimeTraceProfilerInstanceEv")
        return reinterpret_cast<void*>(anyProfiler);
      return nullptr;
    };
    const recorder::OwnAllocations own;
    link_map* file = nullptr;
    dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&file));
    for (; file != nullptr; file = file->l_next)
      if (portable::isNamed(*file, "libclang-cpp"))
        portable::replaceImports(*file, choose);
#endif
    return found;
  }

  /// Older scopes call the profiler only if there is one. Its functions do nothing if there is not.
  static constexpr bool scopesAskFirst = LLVM_VERSION_MAJOR < 22;
  static void* anyProfiler() { return &token; }

  static Entry* beginScope(llvm::StringRef name, Describe describe) {
    Entry* entry = llvm::timeTraceProfilerBegin(name, describe);
    const Scope scope = scopeNamed(name);
    if (scope == Scope::Other || current == nullptr || !current->begin(scope, describe, entry))
      return entry;
    return reinterpret_cast<Entry*>(&token);
  }

  static void endScope(Entry* entry) {
    if (entry == reinterpret_cast<Entry*>(&token)) {
      const OpenEvaluation evaluation = current->open_.pop_back_val();
      current->steps_.end(evaluation.subject);
      entry = evaluation.entry;
    }
    if (entry != nullptr)
      llvm::timeTraceProfilerEnd(entry);
  }

  static Scope scopeNamed(llvm::StringRef name) {
    if (!name.consume_front("Evaluate"))
      return name == "isIntegerConstantExpr" ? Scope::Expression : Scope::Other;
    if (name == "AsInitializer")
      return Scope::Initializer;
    return name.starts_with("As") || name.starts_with("KnownConstInt") || name == "ForOverflow"
               ? Scope::Expression
               : Scope::Other;
  }

  /// What is being evaluated is known only to the closure that would describe it. That holds the
  /// expression and the context, or a reference to the variable.
  const void* subjectOf(Scope scope, Describe describe) {
    const auto* captures = std::bit_cast<std::array<const void* const*, 2>>(describe)[1];
    const void* subject = nullptr;
    if (scope == Scope::Expression) {
      subject = captures[1] == &context_ ? captures[0] : nullptr;
    } else {
      constexpr ptrdiff_t largestFrame = 1 << 16;
      const ptrdiff_t distance =
          std::bit_cast<ptrdiff_t>(captures[0]) - std::bit_cast<ptrdiff_t>(captures);
      if (std::abs(distance) < largestFrame)
        subject = *static_cast<const void* const*>(captures[0]);
    }
    // The first of each kind shows whether the closure is laid out so.
    if (!std::exchange(checked_[scope == Scope::Expression], true) &&
        !context_.getAllocator().identifyObject(subject))
      giveUp();
    return gaveUp_ ? nullptr : subject;
  }

  bool begin(Scope scope, Describe describe, Entry* entry) {
    const void* subject = gaveUp_ ? nullptr : subjectOf(scope, describe);
    if (subject == nullptr)
      return false;
    const auto* variable =
        scope == Scope::Initializer ? static_cast<const clang::VarDecl*>(subject) : nullptr;
    const auto* expression =
        variable != nullptr ? variable->getInit() : static_cast<const clang::Expr*>(subject);
    int budget = mostNodes;
    const clang::NamedDecl* named = constexprCallIn(expression, budget);
    if (variable != nullptr && (named != nullptr || budget < 0))
      named = variable;
    if (named == nullptr)
      return false;
    steps_.begin(EvaluateConstant, *named,
                 variable != nullptr ? variable->getLocation() : expression->getExprLoc());
    const recorder::OwnAllocations own;
    open_.push_back({named, entry});
    return true;
  }

  void giveUp() {
    gaveUp_ = true;
    if (recorder::Thread* thread = recorder::currentThread())
      Hook(*thread).stream().write(format::CaveatRecord{
          "constants_not_timed", "this clang's constant evaluation cannot be seen, so its time is "
                                 "that of the step or phase around it"});
  }

  FrontendSteps& steps_;
  const clang::ASTContext& context_;
  EvaluationWatcher* outer_;
  std::array<bool, 2> checked_{};
  bool gaveUp_ = false;
  llvm::SmallVector<OpenEvaluation> open_;
};

} // namespace passtrace::clang_probe
