#include "gpu/instrument/instrument.h"
#include "gpu/instrument/llvm_versions.h"
#include "gpu/instrument/plugin/resources.h"
#include "gpu/instrument/target.h"
#include "support/demangle.h"
#include "support/text.h"

#include PASSTRACE_PASS_PLUGIN_HEADER
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

#include <atomic>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// Not through the compiler's diagnostics, where -Werror would make a warning fail the build.
void say(const std::string& text) {
  errs() << "passtrace: " + printable(text) + "\n";
}

/// Whether the compiler is making one of several modules of a code object. clang makes the symbols
/// of a HIP module internal exactly when it is not given -fgpu-rdc.
bool willBeLinked(const Module& module) {
  const cl::Option* internalize = cl::getRegisteredOptions().lookup("amdgpu-internalize-symbols");
  if (internalize && internalize->getNumOccurrences() > 0)
    return false;
  const bool isHip = module.getModuleFlag("amdgpu_printf_kind") != nullptr;
  return isHip || module.getModuleFlag("EnableSplitLTOUnit");
}

void printSummary(const Module& module, const Summary& summary) {
  for (const std::string& warning : summary.warnings)
    say("warning: " + module.getSourceFileName() + ": " + warning);
  if (!summary.isInstrumented)
    return;
  size_t total = 0;
  std::string parts;
  for (const auto& [sort, count] : summary.sites) {
    total += count;
    parts += (parts.empty() ? ": " : ", ") + plural(count, sort);
  }
  say(module.getSourceFileName() + " (" + summary.target + "): instrumented " +
      plural(total, "site") + parts);
  static std::atomic<bool> hasWarned;
  if (summary.lacksDebugInfo && !hasWarned.exchange(true))
    say("warning: there is no debug info, so markers have no source lines; compile with -g");
}

void printResources(const Module& module, ModuleResources before, ModuleResources after) {
  for (const Function& function : module)
    if (const std::string name = function.getName().str();
        isKernel(function) && !function.isDeclaration())
      say("  " + demangle(name) + ": " + describeChange(before[name], after[name]));
}

struct PreparePass : PassInfoMixin<PreparePass> {
  static StringRef name() { return "PasstraceGpuPreparePass"; }
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module& module, ModuleAnalysisManager&) {
    // The later pass reports bad settings.
    const ParsedSettings parsed = parseSettings(settingFromEnvironment);
    if (!parsed.error.empty() || !needsInstrumenting(module))
      return PreservedAnalyses::all();
    prepareModule(module, parsed.settings);
    return PreservedAnalyses::none();
  }
};

struct InstrumentPass : PassInfoMixin<InstrumentPass> {
  static StringRef name() { return "PasstraceGpuPass"; }
  static bool isRequired() { return true; }

  /// Empty when the pass was asked for by name, outside a compiler's own pipeline.
  std::optional<OptimizationLevel> level;

  PreservedAnalyses run(Module& module, ModuleAnalysisManager&) const {
    if (!needsInstrumenting(module))
      return PreservedAnalyses::all();
    if (Error error = instrument(module))
      module.getContext().emitError("passtrace: " + toString(std::move(error)));
    return PreservedAnalyses::none();
  }

  Error instrument(Module& module) const {
    auto [settings, error] = parseSettings(settingFromEnvironment);
    if (!error.empty())
      return createStringError(inconvertibleErrorCode(), error);
    if (settings.idStart == IdStart::Automatic && level && willBeLinked(module))
      settings.idStart = IdStart::Hashed;

    const CodeGenOptLevel codeLevel =
        CodeGenOpt::getLevel(level ? level->getSpeedupLevel() : 2).value();
    ModuleResources before;
    if (settings.reportResources)
      before = measureResources(module, codeLevel, SourceMarkers::Remove);
    Expected<Summary> summary = instrumentModule(module, settings);
    if (!summary)
      return summary.takeError();
    printSummary(module, *summary);
    if (summary->isInstrumented && settings.reportResources)
      printResources(module, std::move(before),
                     measureResources(module, codeLevel, SourceMarkers::Keep));
    return Error::success();
  }
};

void registerPasses(PassBuilder& builder) {
  // From LLVM 20, these two callbacks also get the phase of link-time optimisation.
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager& passes, OptimizationLevel, auto...) { passes.addPass(PreparePass()); });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level, auto...) {
        passes.addPass(InstrumentPass{.level = level});
      });
  builder.registerPipelineParsingCallback(
      [](StringRef name, ModulePassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (name == "passtrace-gpu")
          passes.addPass(InstrumentPass());
        return name == "passtrace-gpu";
      });
}

} // namespace
} // namespace passtrace::gpu

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "passtrace-gpu", PASSTRACE_VERSION,
          passtrace::gpu::registerPasses};
}
