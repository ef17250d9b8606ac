// LLVM's instructions, of both levels, as they are made, replaced and erased.

#include "capture/probes/portable/watch/act_log.h"
#include "capture/probes/portable/watch/lineage.h"
#include "capture/probes/portable/watch/watchers.h"

namespace passtrace::portable::watch {
namespace {

const SymbolFamily makeInstruction("_ZN4llvm11InstructionC2E");
const WantedName destroyInstruction("_ZN4llvm11InstructionD2Ev");
const WantedName replaceUses("_ZN4llvm5Value18replaceAllUsesWithEPS0_");
const SymbolFamily makeMachineInstruction("_ZN4llvm12MachineInstrC2E");
const SymbolFamily destroyMachineInstruction("_ZN4llvm15MachineFunction18deleteMachineInstrE");
/// These change what an instruction prints, but none of its own words.
const std::array<SymbolFamily, 6> annotateInstruction{
    SymbolFamily("_ZN4llvm5Value7setNameE"),
    SymbolFamily("_ZN4llvm5Value8takeNameE"),
    SymbolFamily("_ZN4llvm5Value11setMetadataEj"),
    SymbolFamily("_ZN4llvm5Value13eraseMetadataEj"),
    SymbolFamily("_ZN4llvm11Instruction11setMetadataEj"),
    SymbolFamily("_ZN4llvm11Instruction27dropUnknownNonDebugMetadataE")};

template <ActKind Kind, size_t Object = 0> Returned onInstructionAct(const Call& call) {
  if (ActLog* log = ActLog::current())
    inWatchHook([&] { log->note(Kind, call[Object], Kind == ActKind::Replaced ? call[1] : 0); });
  return callWithStack(call);
}

template <bool IsNew> Returned onInstructionLife(const Call& call) {
  if (followsInstructions())
    inWatchHook([&] { resetInstruction(call[0], IsNew); });
  return callWithStack(call);
}

} // namespace

void addInstructionHooks(EntryHooks& hooks) {
  hooks.add(makeInstruction, onInstructionAct<ActKind::Created>);
  hooks.add(destroyInstruction, onInstructionAct<ActKind::Erased>);
  hooks.add(replaceUses, onInstructionAct<ActKind::Replaced>);
  hooks.add(makeMachineInstruction, onInstructionAct<ActKind::Created>);
  hooks.add(destroyMachineInstruction, onInstructionAct<ActKind::Erased, 1>);
  for (const SymbolFamily& function : annotateInstruction)
    hooks.add(function, onInstructionAct<ActKind::Annotated>);
}

void addInstructionLineageHooks(EntryHooks& hooks) {
  hooks.add(makeInstruction, onInstructionLife<true>);
  hooks.add(destroyInstruction, onInstructionLife<false>);
}

} // namespace passtrace::portable::watch
