// A clang plugin that records the frontend's work as steps: each header, template, concept and
// constant.

#include "capture/probes/clang/evaluation_watcher.h"
#include "capture/probes/clang/extern_candidates.h"

#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/SemaConsumer.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace passtrace::clang_probe {
namespace {

using Context = clang::Sema::CodeSynthesisContext;

class HeaderWatcher : public clang::PPCallbacks {
public:
  HeaderWatcher(std::shared_ptr<FrontendSteps> steps, const clang::SourceManager& sources)
      : steps_(std::move(steps)), sources_(sources) {}

  // `FileChanged` would also fire for the line markers of preprocessed input.
  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID previous,
                        clang::SourceLocation /*location*/) override {
    const bool entering = reason == LexedFileChangeReason::EnterFile;
    const clang::FileID subject = entering ? file : previous;
    const clang::OptionalFileEntryRef header = sources_.getFileEntryRefForID(subject);
    if (!header || subject == sources_.getMainFileID())
      return;
    if (entering)
      steps_->enterHeader(*header, sources_.getIncludeLoc(file));
    else
      steps_->end(&header->getFileEntry());
  }

  void EndOfMainFile() override { steps_->endAll(); }

private:
  std::shared_ptr<FrontendSteps> steps_;
  const clang::SourceManager& sources_;
};

class TemplateWatcher : public clang::TemplateInstantiationCallback {
public:
  explicit TemplateWatcher(std::shared_ptr<FrontendSteps> steps) : steps_(std::move(steps)) {}

  void initialize(const clang::Sema& /*sema*/) override {}
  void finalize(const clang::Sema& /*sema*/) override {}

  void atTemplateBegin(const clang::Sema& /*sema*/, const Context& context) override {
    if (const std::optional<Activity> activity = activityOf(context))
      steps_->begin(*activity, *cast<clang::NamedDecl>(context.Entity),
                    context.PointOfInstantiation);
  }

  void atTemplateEnd(const clang::Sema& /*sema*/, const Context& context) override {
    if (activityOf(context))
      steps_->end(context.Entity,
                  context.Entity->isInvalidDecl() ? StepStatus::Failed : StepStatus::Ok);
  }

private:
  /// Of templates, only definitions count. Clang opens the same kind of context to declare a
  /// specialisation: for a function it then has arguments, for a variable it names the template,
  /// and a class is not yet marked as instantiated.
  static std::optional<Activity> activityOf(const Context& context) {
    if (context.Kind == Context::ConstraintsCheck &&
        llvm::isa_and_nonnull<clang::NamedDecl>(context.Entity))
      return CheckConstraints;
    if (context.Kind != Context::TemplateInstantiation || context.NumTemplateArgs != 0 ||
        context.Entity == nullptr)
      return std::nullopt;
    if (const auto* record = dyn_cast<clang::CXXRecordDecl>(context.Entity);
        record != nullptr && record->getTemplateSpecializationKind() != clang::TSK_Undeclared)
      return InstantiateClass;
    if (isa<clang::FunctionDecl>(context.Entity))
      return InstantiateFunction;
    if (isa<clang::VarDecl>(context.Entity) && !context.Entity->isTemplated())
      return InstantiateVariable;
    return std::nullopt;
  }

  std::shared_ptr<FrontendSteps> steps_;
};

/// Runs before clang's own consumer, which optimises and emits code at the end of the input.
class Consumer : public clang::SemaConsumer {
public:
  explicit Consumer(clang::CompilerInstance& compiler)
      : steps_(
            std::make_shared<FrontendSteps>(compiler.getLangOpts(), compiler.getSourceManager())),
        emitsCode_(emitsCode(compiler.getFrontendOpts().ProgramAction)) {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<HeaderWatcher>(steps_, compiler.getSourceManager()));
  }

  void InitializeSema(clang::Sema& sema) override {
    sema.TemplateInstCallbacks.push_back(std::make_unique<TemplateWatcher>(steps_));
  }

  void Initialize(clang::ASTContext& context) override {
    if (context.getLangOpts().CPlusPlus11)
      evaluations_.emplace(*steps_, context);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    steps_->endAll();
    if (emitsCode_)
      recordExternCandidates(context, steps_->instantiatedFunctions());
  }

private:
  static bool emitsCode(clang::frontend::ActionKind action) {
    using namespace clang::frontend;
    return action == EmitObj || action == EmitAssembly || action == EmitBC || action == EmitLLVM;
  }

  std::shared_ptr<FrontendSteps> steps_;
  std::optional<EvaluationWatcher> evaluations_;
  bool emitsCode_;
};

void describeInput(const clang::CompilerInstance& compiler, llvm::StringRef file) {
  recorder::Thread* thread = recorder::currentThread();
  // A module that is built on demand comes here too, perhaps on another thread.
  static std::atomic<bool> described;
  if (thread == nullptr || described.exchange(true))
    return;
  const Hook hook(*thread);
  if (hook.openPhase().empty())
    hook.beginPhase("frontend", Hook::OpenEnded | Hook::SinceProcessStart);
  const clang::TargetOptions& target = compiler.getTargetOpts();
  hook.stream().write(format::PropertyRecord{format::property::file, file});
  hook.stream().write(format::PropertyRecord{format::property::target, target.Triple});
  if (compiler.getLangOpts().CUDAIsDevice || compiler.getLangOpts().OpenMPIsTargetDevice)
    hook.stream().write(format::PropertyRecord{format::property::device,
                                               target.CPU.empty() ? target.Triple : target.CPU});
}

/// The probe reads clang's objects by their layout, which differs between a release and the
/// snapshots and vendors' forks that come before it under the same major.
bool fitsHost() {
  const llvm::StringRef release = llvm::StringRef(LLVM_VERSION_STRING).rsplit('.').first;
  if (clang::getClangFullVersion().find("version " + release.str() + ".") != std::string::npos)
    return true;
  if (recorder::Thread* thread = recorder::currentThread())
    Hook(*thread).stream().write(format::CaveatRecord{
        "probe_not_loaded", "the clang probe was built for LLVM " LLVM_VERSION_STRING
                            ", and this clang is another version; set LLVM_DIR to build for it"});
  return false;
}

void (*passBuilderHook)(void* builder);

class Action : public clang::PluginASTAction {
protected:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& /*arguments*/) override {
    return recorder::settings().wanted() && fitsHost();
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    describeInput(compiler, file);
    if (auto* hook = std::exchange(passBuilderHook, nullptr))
      compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
          [hook](llvm::PassBuilder& builder) { hook(&builder); });
    return std::make_unique<Consumer>(compiler);
  }
};

const clang::FrontendPluginRegistry::Add<Action> registration("passtrace",
                                                              "Record headers and templates");

} // namespace
} // namespace passtrace::clang_probe

/// `hook`, unless it is null, is called with each pass builder that clang makes.
extern "C" PASSTRACE_EXPORT void passtraceAttachToFrontend(void (*hook)(void* builder)) {
  passtrace::clang_probe::passBuilderHook = hook;
}
