#include "gpu/instrument/instrument.h"

#include "gpu/instrument/emit.h"
#include "gpu/instrument/function_scopes.h"
#include "gpu/instrument/ids.h"
#include "gpu/instrument/llvm_versions.h"
#include "gpu/instrument/source_markers.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// Present between `prepareModule` and `instrumentModule`, once function scopes are in.
constexpr StringRef preparedTag = "passtrace.prepared";

Error problem(const Twine& message) {
  return createStringError(inconvertibleErrorCode(), message);
}

/// Safe to repeat, and worth it: optimisation may have made more marker names constant.
FunctionSet prepare(Module& module, const Settings& settings) {
  pinUserMarkers(module, settings.ordering);
  FunctionSet functions = selectFunctions(module, NameFilter(settings.kernels));
  for (Function& function : module)
    if (!functions.contains(&function))
      removeSourceMarkers(function);
  if (settings.functions && !module.getNamedMetadata(preparedTag)) {
    addFunctionScopes(functions, *settings.functions, settings.ordering);
    module.getOrInsertNamedMetadata(preparedTag);
  }
  return functions;
}

bool asksForSites(const Settings& settings) {
  return settings.barriers || settings.memoryGroups || settings.ldsSites || settings.serializeLds ||
         settings.functions || settings.memoryAddresses || settings.ldsAddresses;
}

Error checkTarget(const GpuTarget& target) {
  if (target.name.empty())
    return problem("the module does not say which processor it is for; give -mcpu");
  if (target.major < 9)
    return problem("markers need gfx9 or later, and this module is for " + target.name);
  return Error::success();
}

Error checkPayloads(const Plan& plan, const Settings& settings) {
  for (const MarkerEntry& entry : plan.entries)
    if (settings.clockBits && entry.payloadWords)
      return problem(Twine(variables::clockBits) + " conflicts with the marker " + entry.name +
                     ": a packed clock is not allowed with payloads");
  return Error::success();
}

MarkerTable makeTable(const Module& module, const FunctionSet& functions, Plan& plan,
                      const GpuTarget& target, const Settings& settings) {
  MarkerTable table{.entries = std::move(plan.entries),
                    .waveSize = target.waveSize,
                    .clockBits = settings.clockBits,
                    .clockShift = settings.clockBits ? settings.clockShift : 0,
                    .target = target.name};
  if (!module.debug_compile_units().empty())
    table.directory = (*module.debug_compile_units_begin())->getDirectory();
  for (const Function* function : functions) {
    if (!isKernel(*function))
      continue;
    table.entries.push_back({.kind = EntryKind::Kernel, .name = function->getName().str()});
    if (const DISubprogram* source = function->getSubprogram())
      table.entries.back().location = {{source->getFilename().str(), source->getLine()}};
  }
  llvm::sort(table.entries, isListedBefore);
  return table;
}

void embedTable(Module& module, const MarkerTable& table) {
  Constant* text = ConstantDataArray::getString(module.getContext(), writeTable(table));
  auto* global =
      new GlobalVariable(module, text->getType(), true, GlobalValue::InternalLinkage, text,
                         "__passtrace_markers", nullptr, GlobalValue::NotThreadLocal, GlobalSpace);
  global->setSection(tableSection);
  global->setAlignment(Align(1));
  appendToUsed(module, {global});
}

} // namespace

bool needsInstrumenting(const Module& module) {
  return Triple(tripleOf(module)).isAMDGCN() &&
         none_of(module.globals(), [](const GlobalVariable& global) {
           return global.getSection() == StringRef(tableSection);
         });
}

void prepareModule(Module& module, const Settings& settings) {
  if (needsInstrumenting(module))
    prepare(module, settings);
}

Expected<Summary> instrumentModule(Module& module, const Settings& requested) {
  Summary summary;
  if (!needsInstrumenting(module))
    return summary;
  Settings settings = requested;
  const FunctionSet functions = prepare(module, settings);
  if (NamedMDNode* tag = module.getNamedMetadata(preparedTag))
    tag->eraseFromParent();
  if (functions.empty() && any_of(module, isKernel) && !settings.kernels.empty())
    summary.warnings.push_back("no kernel matches " + settings.kernels);

  const GpuTarget target = targetOf(module);
  Expected<Plan> plan = planMarkers(functions, settings, target.waveSize);
  if (!plan)
    return plan.takeError();
  if (functions.empty() || (plan->functions.empty() && !asksForSites(settings)))
    return summary;

  if (Error error = checkTarget(target))
    return error;
  // One build may be for several processors, so this is no error.
  if (!target.hasClockRegister() && std::exchange(settings.clockBits, 0))
    summary.warnings.push_back(std::string(variables::clockBits) +
                               " is for gfx12, and ignored for " + target.name);
  if (Error error = checkPayloads(*plan, settings))
    return error;
  if (Error error =
          assignIds(module, *plan, settings, target.hasShortMarkers() && !settings.clockBits))
    return error;

  emitMarkers(module, *plan, target, settings);
  embedTable(module, makeTable(module, functions, *plan, target, settings));

  summary.isInstrumented = true;
  summary.target = target.name;
  summary.sites = std::move(plan->siteCounts);
  summary.lacksDebugInfo =
      !summary.sites.empty() && none_of(plan->functions, [](const FunctionPlan& instrumented) {
        return instrumented.function->getSubprogram() != nullptr;
      });
  return summary;
}

} // namespace passtrace::gpu
