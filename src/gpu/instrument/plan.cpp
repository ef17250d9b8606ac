#include "gpu/instrument/plan.h"

#include "gpu/instrument/placement.h"
#include "gpu/instrument/source_markers.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

enum class Barrier { None, Full, Signal, Wait };

Barrier barrierAt(const Instruction* instruction) {
  const StringRef name = instruction ? amdgcnIntrinsicName(*instruction) : "";
  if (name == "s.barrier")
    return Barrier::Full;
  if (name.starts_with("s.barrier.signal"))
    return Barrier::Signal;
  return name == "s.barrier.wait" ? Barrier::Wait : Barrier::None;
}

Instruction* nextInCode(Instruction& instruction) {
  Instruction* next = instruction.getNextNode();
  while (next && next->isDebugOrPseudoInst())
    next = next->getNextNode();
  return next;
}

/// The constant that a numeric marker's word comes to, even where nothing has folded it.
ConstantInt* constantWord(Value* word, const DataLayout& layout, unsigned depth = 0) {
  word = lookThroughVariables(word);
  if (auto* call = dyn_cast<CallInst>(word);
      call && amdgcnIntrinsicName(*call).starts_with("readfirstlane"))
    word = lookThroughVariables(call->getArgOperand(0));
  auto* operation = dyn_cast<BinaryOperator>(word);
  if (!operation || depth == 4)
    return dyn_cast<ConstantInt>(word);
  ConstantInt* left = constantWord(operation->getOperand(0), layout, depth + 1);
  ConstantInt* right = constantWord(operation->getOperand(1), layout, depth + 1);
  return left && right ? dyn_cast_or_null<ConstantInt>(ConstantFoldBinaryOpOperands(
                             operation->getOpcode(), left, right, layout))
                       : nullptr;
}

/// True for what a marker call leaves behind, which does not keep an exit from the next enter.
bool isBookkeeping(Instruction& instruction) {
  if (isa<LoadInst, StoreInst>(instruction))
    return isa<AllocaInst>(getLoadStorePointerOperand(&instruction)->stripPointerCasts());
  if (auto* call = dyn_cast<CallInst>(&instruction); call && call->isInlineAsm())
    return cast<InlineAsm>(call->getCalledOperand())->getAsmString().empty();
  if (isa<BinaryOperator>(instruction))
    return constantWord(&instruction, instruction.getModule()->getDataLayout()) != nullptr;
  return isa<AllocaInst, AddrSpaceCastInst>(instruction) || instruction.isDebugOrPseudoInst() ||
         instruction.isLifetimeStartOrEnd() || amdgcnIntrinsicName(instruction) == "sched.barrier";
}

struct MemoryGroup {
  bool isStore = false;
  uint32_t operations = 0;
};
/// The groups that end at each instruction. A copy ends up to two.
using GroupEnds = DenseMap<Instruction*, SmallVector<MemoryGroup, 1>>;

GroupEnds findMemoryGroups(BasicBlock& block, MemoryGrouping limits, PointerOrigins& origins) {
  GroupEnds ends;
  MemoryGroup group;
  Instruction* last = nullptr;
  uint64_t gap = 0;
  const auto endGroup = [&] {
    if (group.operations)
      ends[last].push_back(std::exchange(group, {}));
  };
  for (Instruction& instruction : block) {
    if (instruction.isDebugOrPseudoInst() || sourceMarkerAt(instruction))
      continue;
    for (const MemoryAccess& access : accessesOf(instruction, origins)) {
      if (!access.isVectorMemory())
        continue;
      const bool isStore = access.access.operation != Operation::Load;
      if (isStore != group.isStore || gap > limits.maxGap ||
          group.operations == limits.maxOperations)
        endGroup();
      group = {isStore, group.operations + 1};
      last = &instruction;
    }
    gap = last == &instruction ? 0 : gap + 1;
  }
  endGroup();
  return ends;
}

MarkerEntry entryAt(Instruction& instruction, EntryKind kind, std::string name) {
  MarkerEntry entry{.kind = kind, .name = std::move(name)};
  entry.function = sourceSymbol(*instruction.getFunction());
  const DILocation* place = instruction.getDebugLoc();
  entry.column = place ? place->getColumn() : 0;
  for (; place; place = place->getInlinedAt()) {
    entry.location.push_back({place->getFilename().str(), place->getLine()});
    // The call from an OpenCL kernel to its own body is not in the source.
    const DISubprogram* source = place->getScope()->getSubprogram();
    if (isKernelBody(source->getName()) || isKernelBody(source->getLinkageName()))
      break;
  }
  return entry;
}

class Planner {
public:
  Planner(const Settings& settings, unsigned waveSize, const EmittedCode& code)
      : settings_(settings), waveSize_(waveSize), code_(code) {}

  Expected<Plan> plan(const FunctionSet& functions) {
    for (Function* function : functions) {
      dominators_.recalculate(*function);
      for (BasicBlock& block : *function)
        planBlock(block);
      if (!sites_.empty())
        placeAroundMerges(
            plan_.functions.emplace_back(FunctionPlan{function, std::exchange(sites_, {})}), code_);
    }
    if (!error_.empty())
      return createStringError(inconvertibleErrorCode(), error_);
    return std::move(plan_);
  }

private:
  void planBlock(BasicBlock& block) {
    GroupEnds groupEnds;
    if (settings_.memoryGroups)
      groupEnds = findMemoryGroups(block, *settings_.memoryGroups, origins_);
    followsExit_ = false;
    for (Instruction& instruction : block) {
      if (const std::optional<SourceMarker> marker = sourceMarkerAt(instruction)) {
        planSourceMarker(instruction, *marker);
        continue;
      }
      followsExit_ = followsExit_ && isBookkeeping(instruction);
      if (settings_.barriers)
        planBarrier(instruction);
      planAccesses(instruction);
      for (const MemoryGroup& group : groupEnds.lookup(&instruction))
        planMemoryGroup(instruction, group);
    }
  }

  EntryIndex addEntry(MarkerEntry entry) {
    plan_.entries.push_back(std::move(entry));
    return plan_.entries.size() - 1;
  }

  /// One entry for all that have the same kind, name and payload, and the same `place`.
  EntryIndex addOnce(MarkerEntry entry, const void* place = nullptr) {
    const auto [known, isNew] = entriesByKey_.try_emplace(
        {entry.kind, entry.name, entry.payloadWords, place}, plan_.entries.size());
    return isNew ? addEntry(std::move(entry)) : known->second;
  }

  /// The entry of a site, or with shared ids, that of all sites of its name.
  EntryIndex addSharable(MarkerEntry entry, const void* place) {
    if (settings_.sharedIds)
      return addOnce({.kind = entry.kind, .name = entry.name, .payloadWords = entry.payloadWords});
    return addOnce(std::move(entry), place);
  }

  void planBarrier(Instruction& instruction) {
    const Barrier barrier = barrierAt(&instruction);
    if (barrier == Barrier::None || &instruction == pairedWait_)
      return;
    const char* name = barrier == Barrier::Wait ? "barrier_wait" : "barrier";
    if (barrier == Barrier::Signal) {
      if (Instruction* next = nextInCode(instruction); barrierAt(next) == Barrier::Wait)
        pairedWait_ = next;
      else
        name = "barrier_signal";
    }
    sites_.push_back(
        {.instruction = &instruction,
         .comesAfter = barrier == Barrier::Signal,
         .entry = addSharable(entryAt(instruction, EntryKind::Point, name), &instruction)});
    ++plan_.siteCounts["barrier"];
  }

  void planMemoryGroup(Instruction& last, const MemoryGroup& group) {
    MarkerEntry entry = entryAt(last, EntryKind::Point, group.isStore ? "vmem_store" : "vmem_load");
    entry.operations = group.operations;
    sites_.push_back(
        {.instruction = &last, .comesAfter = true, .entry = addSharable(std::move(entry), &last)});
    ++plan_.siteCounts["memory group"];
  }

  void planAccesses(Instruction& instruction) {
    const bool marksLds = settings_.ldsSites || settings_.serializeLds;
    if (!marksLds && !settings_.memoryAddresses && !settings_.ldsAddresses)
      return;
    const MemoryAccesses accesses = accessesOf(instruction, origins_);
    const auto isLds = [](const MemoryAccess& access) { return access.access.space == Space::Lds; };
    const bool locks = settings_.serializeLds && any_of(accesses, isLds);
    if (locks)
      sites_.push_back({.kind = Site::Lock, .instruction = &instruction});
    for (const MemoryAccess& access : accesses) {
      const bool tracesAddresses =
          access.address &&
          (access.isVectorMemory() ? settings_.memoryAddresses : settings_.ldsAddresses);
      if (tracesAddresses || (marksLds && isLds(access)))
        if (std::optional<EmittedCode::Fate> fate = code_.fateOf(instruction, access))
          planAccess(instruction, access, std::move(*fate), tracesAddresses);
    }
    if (locks)
      sites_.push_back({.kind = Site::Unlock, .instruction = &instruction, .comesAfter = true});
  }

  void planAccess(Instruction& instruction, const MemoryAccess& access, EmittedCode::Fate fate,
                  bool tracesAddresses) {
    Site site{.instruction = &instruction, .access = access};
    // The back end sinks a load to where its value is used, and fewer lanes may get there.
    if (fate.block && !settings_.serializeLds &&
        dominators_.dominates(instruction.getParent(), fate.block))
      site.instruction = &*fate.block->getFirstInsertionPt();
    else if (fate.block)
      for (EmittedInstruction& emitted : fate.instructions)
        emitted.isAssumed = true;

    const auto add = [&](BlockForm form) {
      MarkerEntry entry = entryAt(
          instruction, EntryKind::Point,
          form != BlockForm::None ? addressBlockName(access.access, form)
                                  : "lds_" + std::string(operationName(access.access.operation)));
      if (form != BlockForm::None)
        entry.payloadWords = addressPayloadWords(access.access.space, form, waveSize_);
      entry.access = access.access;
      entry.form = form;
      entry.instructions = fate.instructions;
      entry.operations = fate.members > 1 ? fate.members : 0;
      return addEntry(std::move(entry));
    };
    // An address block names its site, so no other marker is needed.
    site.kind = tracesAddresses ? Site::Addresses : Site::Mark;
    site.entry = add(tracesAddresses ? BlockForm::Full : BlockForm::None);
    if (tracesAddresses && settings_.compact)
      site.compactEntry = add(BlockForm::Compact);
    sites_.push_back(site);
    ++plan_.siteCounts[tracesAddresses ? "address block" : "LDS site"];
  }

  void planSourceMarker(Instruction& instruction, const SourceMarker& marker) {
    Site site{.instruction = &instruction};
    switch (marker.kind) {
    case SourceMarker::Exit: site.exitsPrevious = true; break;
    case SourceMarker::EnterFunction: describeFunction(site, marker); break;
    case SourceMarker::Word: describeWord(site, marker.value); break;
    default: describeNamed(site, marker); break;
    }
    if (site.entry || site.kind == Site::RawWord)
      ++plan_.siteCounts[marker.kind == SourceMarker::EnterFunction ? "function scope"
                                                                    : "user marker"];

    if (followsExit_ && site.enters && !site.exitsPrevious) {
      site.exitsPrevious = true;
      sites_.pop_back();
    }
    followsExit_ = site.exitsPrevious && !site.entry;
    sites_.push_back(site);
  }

  void describeFunction(Site& site, const SourceMarker& marker) {
    MarkerEntry entry{.kind = EntryKind::Function, .name = marker.name->str()};
    // A function without debug info gets the place of its call when it is inlined.
    if (const DILocation* place = site.instruction->getDebugLoc(); place && !place->getColumn())
      entry.location = {{place->getFilename().str(), place->getLine()}};
    site.entry = addOnce(std::move(entry));
    site.enters = true;
  }

  void describeWord(Site& site, Value* word) {
    const ConstantInt* constant =
        constantWord(word, site.instruction->getModule()->getDataLayout());
    const Marker marker = decodeMarker(constant ? constant->getZExtValue() : 0);
    if (marker.id == 0 && (marker.enters || !marker.exitsPrevious)) {
      site.kind = Site::RawWord;
      site.value = word;
      return;
    }
    site.enters = marker.enters;
    site.exitsPrevious = marker.exitsPrevious;
    if (marker.id == 0)
      return;
    const auto [known, isNew] = entriesByNumber_.try_emplace(marker.id, plan_.entries.size());
    if (isNew)
      addEntry({.id = marker.id, .name = "marker_" + std::to_string(marker.id)});
    if (marker.enters)
      plan_.entries[known->second].kind = EntryKind::UserScope;
    site.entry = known->second;
  }

  void describeNamed(Site& site, const SourceMarker& marker) {
    site.enters = marker.kind == SourceMarker::Enter;
    site.value = marker.value;
    MarkerEntry entry =
        entryAt(*site.instruction, site.enters ? EntryKind::UserScope : EntryKind::Point,
                marker.name.value_or("").str());
    entry.payloadWords = marker.value ? 1 : 0;
    if (entry.name.empty())
      complain(entry, "a marker's name must be a constant string that is not empty");
    if (StringRef(entry.name).starts_with("addr_trace_") || parseAddressBlockName(entry.name))
      complain(entry, "the marker name " + entry.name + " is reserved for address blocks");
    // The copies that unrolling makes of a marker have one location, and are one site.
    const void* place = site.instruction->getDebugLoc().get();
    site.entry = addSharable(std::move(entry), place ? place : site.instruction);
  }

  void complain(const MarkerEntry& entry, const std::string& problem) {
    if (!error_.empty())
      return;
    if (!entry.location.empty())
      error_ = entry.location[0].file + ":" + std::to_string(entry.location[0].line) + ": ";
    error_ += "in " + entry.function + ": " + problem;
  }

  const Settings& settings_;
  const unsigned waveSize_;
  const EmittedCode& code_;
  DominatorTree dominators_;
  PointerOrigins origins_;
  Plan plan_;
  std::vector<Site> sites_;
  std::map<std::tuple<EntryKind, std::string, uint32_t, const void*>, EntryIndex> entriesByKey_;
  std::map<uint32_t, EntryIndex> entriesByNumber_;
  const Instruction* pairedWait_ = nullptr;
  /// The last site is a plain exit, and no work has come since.
  bool followsExit_ = false;
  std::string error_;
};

} // namespace

Expected<Plan> planMarkers(const FunctionSet& functions, const Settings& settings,
                           unsigned waveSize, const EmittedCode& code) {
  return Planner(settings, waveSize, code).plan(functions);
}

} // namespace passtrace::gpu
