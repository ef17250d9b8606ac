#include "gpu/instrument/llvm_versions.h"
#include "gpu/instrument/summary.h"

#include PASSTRACE_PASS_PLUGIN_HEADER
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// Whether the compiler is making one of several modules of a code object. clang makes the symbols
/// of a HIP module internal exactly when it is not given -fgpu-rdc.
bool willBeLinked(const Module& module) {
  const cl::Option* internalize = cl::getRegisteredOptions().lookup("amdgpu-internalize-symbols");
  if (internalize && internalize->getNumOccurrences() > 0)
    return false;
  const bool isHip = module.getModuleFlag("amdgpu_printf_kind") != nullptr;
  return isHip || module.getModuleFlag("EnableSplitLTOUnit");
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
    const bool isLeftAlone = !needsInstrumenting(module);
    if (Error error = instrument(module, isLeftAlone))
      module.getContext().emitError("passtrace: " + toString(std::move(error)));
    return isLeftAlone ? PreservedAnalyses::all() : PreservedAnalyses::none();
  }

  Error instrument(Module& module, bool isLeftAlone) const {
    auto [settings, error] = parseSettings(settingFromEnvironment);
    if (!error.empty() && !isLeftAlone)
      return createStringError(inconvertibleErrorCode(), error);
    if (settings.idStart == IdStart::Automatic && level && willBeLinked(module))
      settings.idStart = IdStart::Hashed;

    Expected<Summary> summary = instrumentModule(
        module, settings, {CodeGenOpt::getLevel(level ? level->getSpeedupLevel() : 2).value()});
    if (!summary)
      return summary.takeError();
    reportSummary(module, *summary);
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
