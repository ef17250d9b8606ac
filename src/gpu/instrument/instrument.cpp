#include "gpu/instrument/instrument.h"

#include "gpu/instrument/emit.h"
#include "gpu/instrument/function_scopes.h"
#include "gpu/instrument/ids.h"
#include "gpu/instrument/llvm_versions.h"
#include "gpu/instrument/private_arrays.h"
#include "gpu/instrument/source_markers.h"
#include "gpu/markers/outcomes.h"
#include "support/demangle.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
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

bool marksAccesses(const Settings& settings) {
  return settings.memoryGroups || settings.ldsSites || settings.serializeLds ||
         settings.memoryAddresses || settings.ldsAddresses;
}

bool asksForSites(const Settings& settings) {
  return settings.barriers || settings.functions || marksAccesses(settings);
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

std::string describePlace(const Instruction& access) {
  const DILocation* place = access.getDebugLoc();
  if (!place)
    return "in " + demangleName(sourceSymbol(*access.getFunction()));
  return (place->getFilename() + ":" + Twine(place->getLine()) + ":" + Twine(place->getColumn()))
      .str();
}

MarkerCost measureCost(Module& marked, const std::optional<Trial>& plain, const EmittedCode& code,
                       const TrialOptions& backEnd, const DenseSet<Instruction*>& original) {
  const std::optional<Trial> trial = compileTrial(marked, backEnd);
  MarkerCost cost{plain ? plain->resources : ModuleResources(),
                  trial ? trial->resources : ModuleResources()};
  if (plain && trial)
    for (const auto& [access, before, after] : code.differencesIn(*trial))
      if (original.contains(access))
        ++cost.changedSites[(Twine(describePlace(*access)) + ": " + before + " becomes " + after)
                                .str()];
  return cost;
}

/// Tells the module's own accesses from those of a lock.
DenseSet<Instruction*> memoryInstructions(Module& module) {
  DenseSet<Instruction*> found;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (instruction.mayReadOrWriteMemory() && !sourceMarkerAt(instruction))
        found.insert(&instruction);
  return found;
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

Expected<Summary> instrumentModule(Module& module, const Settings& requested,
                                   const TrialOptions& backEnd, const std::string& otherCompiler) {
  if (const Triple triple(tripleOf(module)); !triple.isAMDGCN())
    return Summary{std::string(outcome::otherTarget) + triple.str()};
  if (!needsInstrumenting(module))
    return Summary{"the IR has markers already"};
  Summary summary;
  Settings settings = requested;
  const FunctionSet functions = prepare(module, settings);
  if (NamedMDNode* tag = module.getNamedMetadata(preparedTag))
    tag->eraseFromParent();
  if (functions.empty() && any_of(module, isKernel) && !settings.kernels.empty())
    summary.warnings.push_back("no kernel matches " + settings.kernels);

  if (functions.empty()) {
    summary.outcome = settings.kernels.empty() ? "the GPU code defines no function"
                                               : "no kernel matches " + settings.kernels;
    return summary;
  }

  std::optional<Trial> plain;
  if (marksAccesses(settings))
    summary.privateArrays = movePrivateArraysToLds(module, functions.getArrayRef(), backEnd.level);
  if (marksAccesses(settings) || settings.reportResources)
    plain = compileTrial(module, backEnd);
  const EmittedCode code(plain);
  const GpuTarget target = targetOf(module);
  Expected<Plan> plan = planMarkers(functions, settings, target.waveSize, code);
  if (!plan)
    return plan.takeError();
  if (plan->functions.empty() && !asksForSites(settings)) {
    summary.outcome = "the code has no markers of its own, and no option such as --barriers or "
                      "--lds asks for any";
    return summary;
  }

  if (Error error = checkTarget(target))
    return error;
  // One build may be for several processors, so this is no error.
  if (!target.hasClock() && std::exchange(settings.clockBits, 0))
    summary.warnings.push_back(std::string(variables::clockBits) +
                               " is for gfx12, and ignored for " + target.name);
  if (Error error = checkPayloads(*plan, settings))
    return error;
  if (Error error =
          assignIds(module, *plan, settings, target.hasShortMarkers() && !settings.clockBits))
    return error;

  const DenseSet<Instruction*> original = memoryInstructions(module);
  emitMarkers(module, *plan, target, settings);
  MarkerTable table = makeTable(module, functions, *plan, target, settings);
  if (plain && marksAccesses(settings)) {
    table.backEnd = "LLVM " LLVM_VERSION_STRING;
    table.otherCompiler = otherCompiler;
    table.untraced = plain->untraced;
  } else if (marksAccesses(settings)) {
    summary.warnings.emplace_back("the back end fails on a copy of this module, so its sites are "
                                  "those of the IR and name no instruction");
  }
  embedTable(module, table);
  if (settings.reportResources)
    summary.cost = measureCost(module, plain, code, backEnd, original);

  summary.outcome = plan->siteCounts.empty() ? "the kernels have no site of the sorts asked for"
                                             : outcome::instrumented;
  summary.target = target.name;
  summary.sites = std::move(plan->siteCounts);
  summary.lacksDebugInfo =
      !summary.sites.empty() && none_of(plan->functions, [](const FunctionPlan& instrumented) {
        return instrumented.function->getSubprogram() != nullptr;
      });
  return summary;
}

} // namespace passtrace::gpu
