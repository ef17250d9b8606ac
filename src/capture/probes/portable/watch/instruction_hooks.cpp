// LLVM's instructions, of both levels, as they are made, replaced and erased.

#include "capture/probes/portable/watch/act_log.h"
#include "capture/probes/portable/watch/lineage.h"
#include "capture/probes/portable/watch/watchers.h"

#include <dlfcn.h>
#include <elf.h>

namespace passtrace::portable::watch {
namespace {

const SymbolFamily makeInstruction("_ZN4llvm11InstructionC2E");
const WantedName destroyInstruction("_ZN4llvm11InstructionD2Ev");
/// In an LLVM that was built with LTO, the destructor may be inlined in these.
const std::array<WantedName, 2> eraseInstruction{
    WantedName("_ZN4llvm5Value11deleteValueEv"),
    WantedName("_ZN4llvm11Instruction15eraseFromParentEv")};
const WantedName replaceUses("_ZN4llvm5Value18replaceAllUsesWithEPS0_");
const SymbolFamily makeMachineInstruction("_ZN4llvm12MachineInstrC2E");
const SymbolFamily destroyMachineInstruction("_ZN4llvm15MachineFunction18deleteMachineInstrE");
/// So may the constructors be. These then tell of a new instruction: as their result, as `this`,
/// and as their argument.
const std::array<SymbolFamily, 4> returnInstruction{
    SymbolFamily("_ZN4llvm4UsernwEm"), SymbolFamily("_ZNK4llvm11Instruction5cloneEv"),
    SymbolFamily("_ZN4llvm15MachineFunction18CreateMachineInstrE"),
    SymbolFamily("_ZN4llvm15MachineFunction17CloneMachineInstrE")};
const std::array<SymbolFamily, 3> insertInstruction{
    SymbolFamily("_ZN4llvm11Instruction10insertIntoE"),
    SymbolFamily("_ZN4llvm11Instruction12insertBeforeE"),
    SymbolFamily("_ZN4llvm11Instruction11insertAfterE")};
const WantedName
    insertMachineInstruction("_ZN4llvm12ilist_traitsINS_12MachineInstrEE13addNodeToListEPS1_");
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

void noteIfNew(Address instruction) {
  if (ActLog* log = ActLog::current(); log != nullptr && !log->knows(instruction))
    inWatchHook([&] { log->note(ActKind::Created, instruction); });
}

Returned onInstructionReturned(const Call& call) {
  const Returned made = callWithStack(call);
  noteIfNew(made.first);
  return made;
}

template <size_t Object> Returned onInstructionInserted(const Call& call) {
  noteIfNew(call[Object]);
  return callWithStack(call);
}

Returned onAllocation(const Call& call) {
  const Returned block = call.callOriginal();
  if (ActLog* log = ActLog::current(); log != nullptr && recorder::heapCounters.paused == 0)
    inWatchHook([&] { log->noteAllocation(block.first, call[0]); });
  return block;
}

/// The image's own `operator new`, whose name is too short to be a WantedName, or null.
const FoundSymbol* ownAllocator(const Image& image) {
  Dl_info place{};
  void* entry = nullptr;
  void* library = dladdr(reinterpret_cast<void*>(image.start), &place) != 0
                      ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                      : nullptr;
  void* function = library != nullptr ? dlsym(library, "_Znwm") : nullptr;
  dlerror(); // A failure of ours is no news for the host.
  if (!image.holdsCode(reinterpret_cast<Address>(function)) ||
      dladdr1(function, &place, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr)
    return nullptr;
  return new FoundSymbol{place.dli_sname, reinterpret_cast<Address>(function),
                         static_cast<const Elf64_Sym*>(entry)->st_size};
}

template <bool IsNew> Returned onInstructionLife(const Call& call) {
  if (followsInstructions())
    inWatchHook([&] { resetInstruction(call[0], IsNew); });
  return callWithStack(call);
}

} // namespace

void addInstructionHooks(const Image& image, EntryHooks& hooks) {
  // Release builds that have the C++ library linked in, such as rustup's, inline all of these.
  if (const FoundSymbol* allocator = image.defines(makeInstruction) ? ownAllocator(image) : nullptr)
    hooks.add(*allocator, onAllocation);
  hooks.add(makeInstruction, onInstructionAct<ActKind::Created>);
  hooks.add(destroyInstruction, onInstructionAct<ActKind::Erased>);
  addEach(hooks, eraseInstruction, onInstructionAct<ActKind::Erased>);
  addEach(hooks, returnInstruction, onInstructionReturned);
  addEach(hooks, insertInstruction, onInstructionInserted<0>);
  hooks.add(insertMachineInstruction, onInstructionInserted<1>);
  hooks.add(replaceUses, onInstructionAct<ActKind::Replaced>);
  hooks.add(makeMachineInstruction, onInstructionAct<ActKind::Created>);
  hooks.add(destroyMachineInstruction, onInstructionAct<ActKind::Erased, 1>);
  addEach(hooks, annotateInstruction, onInstructionAct<ActKind::Annotated>);
}

void addInstructionLineageHooks(EntryHooks& hooks) {
  hooks.add(makeInstruction, onInstructionLife<true>);
  hooks.add(destroyInstruction, onInstructionLife<false>);
}

} // namespace passtrace::portable::watch
