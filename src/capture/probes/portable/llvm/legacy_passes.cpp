// The old pass manager asks for a pass's timer just before it runs the pass. That shows us each
// class of pass, and we then stand in for its virtual `runOn...` function.

#include "capture/probes/portable/host/thunks.h"
#include "capture/probes/portable/llvm/gate.h"
#include "capture/probes/portable/llvm/steps.h"
#include "capture/probes/portable/replay_hooks.h"
#include "capture/probes/portable/state.h"
#include "capture/recorder/pass_gate.h"
#include "support/error.h"

#include <algorithm>
#include <cxxabi.h>

namespace passtrace::portable {
namespace {

const WantedName getPassTimer("_ZN4llvm12getPassTimerEPNS_4PassE");
const WantedName runLegacyPasses("_ZN4llvm6legacy11PassManager3runERNS_6ModuleE");
const WantedName finishPrinter("_ZN4llvm10AsmPrinter14doFinalizationERNS_6ModuleE");
const WantedName machineRun("_ZN4llvm19MachineFunctionPass13runOnFunctionERNS_8FunctionE");
const Symbol<Address(Address)> lookupPassInfo("_ZN4llvm4Pass14lookupPassInfoEPKv");

/// A pass starts with its vtable, its resolver and its id.
constexpr size_t passId = 16;

/// One class of each kind of pass shows which slot holds that kind's function. A stripped library
/// does not name that class, and then the slot is the one that the abstract class leaves empty.
struct PassKind {
  PassKind(LlvmTarget::Kind target, std::string_view assign, std::string_view vtable,
           std::string_view run, std::string_view abstractVtable)
      : target(target), assign(assign), vtable(vtable), run(run), abstractVtable(abstractVtable) {}
  LlvmTarget::Kind target;
  /// Every pass of this kind inherits it.
  WantedName assign;
  WantedName vtable;
  WantedName run;
  WantedName abstractVtable;
};
const std::array<PassKind, 5> kinds{{
    {LlvmTarget::Region,
     "_ZN4llvm10RegionPass17assignPassManagerERNS_7PMStackENS_15PassManagerTypeE",
     "_ZTVN12_GLOBAL__N_124StructurizeCFGLegacyPassE",
     "_ZN12_GLOBAL__N_124StructurizeCFGLegacyPass11runOnRegionEPN4llvm6RegionERNS1_"
     "13RGPassManagerE",
     "_ZTVN4llvm10RegionPassE"},
    {LlvmTarget::Loop, "_ZN4llvm8LoopPass17assignPassManagerERNS_7PMStackENS_15PassManagerTypeE",
     "_ZTVN12_GLOBAL__N_118LoopStrengthReduceE",
     "_ZN12_GLOBAL__N_118LoopStrengthReduce9runOnLoopEPN4llvm4LoopERNS1_13LPPassManagerE",
     "_ZTVN4llvm8LoopPassE"},
    {LlvmTarget::Function,
     "_ZN4llvm12FunctionPass17assignPassManagerERNS_7PMStackENS_15PassManagerTypeE",
     "_ZTVN4llvm19MachineFunctionPassE",
     "_ZN4llvm19MachineFunctionPass13runOnFunctionERNS_8FunctionE", "_ZTVN4llvm12FunctionPassE"},
    {LlvmTarget::LegacyComponent,
     "_ZN4llvm16CallGraphSCCPass17assignPassManagerERNS_7PMStackENS_15PassManagerTypeE",
     "_ZTVN4llvm14DummyCGSCCPassE", "_ZN4llvm14DummyCGSCCPass8runOnSCCERNS_12CallGraphSCCE",
     "_ZTVN4llvm16CallGraphSCCPassE"},
    {LlvmTarget::Module,
     "_ZN4llvm10ModulePass17assignPassManagerERNS_7PMStackENS_15PassManagerTypeE",
     "_ZTVN4llvm13FPPassManagerE", "_ZN4llvm13FPPassManager11runOnModuleERNS_6ModuleE",
     "_ZTVN4llvm10ModulePassE"},
}};

/// After the destructors.
constexpr size_t nameSlot = 2;
/// A PassInfo holds a name, an argument, and the id.
constexpr size_t infoArgument = 16;
constexpr size_t infoId = 32;

format::PassRecord readLegacyPass(const Call& call) {
  const Host& host = call.host();
  const Address pass = call[0];
  const std::string_view name = callVirtual<StringRef>(pass, nameSlot);
  const Address id = load(pass + passId);
  Address info = host[lookupPassInfo](id);
  info = peek(info + infoId) == id ? info : 0;
  const bool onMachineCode =
      name == "Free MachineFunction" ||
      reinterpret_cast<Address>(call.site->original) == host.addressOf(machineRun);
  return {.name = name,
          .pipelineName = peekName(info + infoArgument).value_or(""),
          .level = onMachineCode ? Level::Mir : Level::Llvm,
          .container = name.ends_with(" Pass Manager")};
}

LlvmPass describeLegacyPass(LlvmSteps& steps, const Call& call) {
  const Address pass = call[0];
  // One class may serve under several names.
  const auto name = callVirtual<StringRef>(pass, nameSlot);
  LlvmPass& known = steps.passes[reinterpret_cast<Address>(name.data) ^ (load(pass) << 20)];
  if (known.id == PassId::None)
    known = steps.definePass(readLegacyPass(call));
  return known;
}

Returned runLegacyPass(const Call& call) {
  LlvmSteps* steps = LlvmSteps::find(call.host());
  if (steps == nullptr)
    return call.callOriginal();
  Returned changed;
  steps->record(
      {static_cast<const PassKind*>(call.site->data)->target, call[1]},
      [&] { return describeLegacyPass(*steps, call); },
      [&] {
        changed = recorder::isGating() ? runLegacyPassBehindGate(*steps, call, readLegacyPass(call))
                                       : call.callOriginal();
        return changed.asBool();
      });
  return changed;
}

/// The numbers that LLVM itself gives the kinds differ between versions.
size_t findKind(const Host& host, Address pass) {
  constexpr size_t slotsOfEveryPass = 12;
  const std::span slots(load<const Address*>(pass), slotsOfEveryPass);
  for (size_t kind = kinds.size(); host[lookupPassInfo] != nullptr && kind-- > 0;)
    if (const Address assign = host.addressOf(kinds[kind].assign);
        assign != 0 && std::ranges::find(slots, assign) != slots.end())
      return kind;
  fail("this LLVM lays out a legacy pass in a way that we do not know");
}

size_t findRunSlot(const Host& host, const PassKind& kind) {
  constexpr size_t mostSlots = 32;
  const Address sample = host.addressOf(kind.vtable);
  for (size_t slot = 0; sample != 0 && slot < mostSlots; ++slot) {
    const Address run = peek(vtablePointerOf(sample) + slot * sizeof(Address));
    if (isThunk(run) || (run != 0 && run == host.addressOf(kind.run)))
      return slot;
  }
  if (const std::optional<size_t> slot =
          slotOf(vtablePointerOf(host.addressOf(kind.abstractVtable)),
                 reinterpret_cast<Address>(&__cxxabiv1::__cxa_pure_virtual)))
    return *slot;
  fail("this LLVM lays out a legacy pass in a way that we do not know");
}

/// By the kind of pass. No function is in slot 0.
struct RunSlots {
  RunSlots(const Host& /*host*/, format::Stream& /*stream*/) {}
  std::array<size_t, kinds.size()> slots{};
};

Returned beforeLegacyPass(const Call& call) {
  if (LlvmSteps* steps = LlvmSteps::find(call.host())) {
    const recorder::OwnAllocations own;
    guarded(llvmSubject, [&] {
      const size_t kind = findKind(call.host(), call[0]);
      size_t& slot = threadState<RunSlots>(call.host(), steps->workspace().stream).slots[kind];
      if (slot == 0)
        slot = findRunSlot(call.host(), kinds[kind]);
      hookSlot(call.host(), load(call[0]) + slot * sizeof(Address), runLegacyPass, &kinds[kind]);
    });
  }
  return call.callOriginal();
}

Returned runLegacyPipeline(const Call& call) {
  LlvmSteps* steps = LlvmSteps::find(call.host());
  if (steps == nullptr)
    return call.callOriginal();
  const Call pipeline = withModuleToCompile(call, 1);
  return steps->runPipeline(pipeline, pipeline[1], "codegen");
}

/// What the printer does once the last function is done: above all, lay out and write the object.
Returned finalize(const Call& call) {
  LlvmSteps* steps = LlvmSteps::findStarted(call.host());
  if (steps == nullptr)
    return call.callOriginal();
  const auto describeFinalization = [&] {
    const ModuleHistory* module = steps->module();
    if (steps->emitted.isComplete || module == nullptr || steps->emitted.module != module->id())
      steps->emitted = {module != nullptr ? module->id() : UnitId::None};
    steps->emitted.isComplete = true;
    LlvmPass& pass = steps->passes[call.site->symbol->address];
    if (pass.id == PassId::None)
      pass = steps->definePass({.name = "Finalize and Emit", .level = Level::Llvm});
    pass.inert = true;
    return pass;
  };
  Returned result;
  steps->record({LlvmTarget::Module, call[1]}, describeFinalization, [&] {
    result = call.callOriginal();
    return false;
  });
  return result;
}

} // namespace

void addLegacyPassHooks(EntryHooks& hooks) {
  hooks.add(getPassTimer, beforeLegacyPass);
  hooks.add(runLegacyPasses, runLegacyPipeline);
  hooks.add(finishPrinter, finalize);
  addGateHooks(hooks);
}

} // namespace passtrace::portable
