// FastISel and GlobalISel copy an LLVM instruction's `pcsections` to all that they make of it, so
// the LLVM instructions have tags while those run. SelectionDAG loses most of them, and says so.
// Its nodes get their tags only when they are about to become machine instructions.

#include "capture/probes/llvm/backend/selection_watch.h"

#include "capture/probes/llvm/backend/node_sources.h"
#include "capture/recorder/heap.h"

#include <llvm/CodeGen/FunctionLoweringInfo.h>
#include <llvm/CodeGen/SelectionDAGISel.h>
#include <llvm/Target/TargetMachine.h>

namespace passtrace::llvm_probe {

using namespace llvm;

namespace {

/// FastISel may leave an instruction to SelectionDAG, which warns unless it has a node of its own.
bool alwaysHasNode(const Instruction& instruction) {
  if (any_of(instruction.operands(), [](const Use& use) { return use->isSwiftError(); }))
    return false;
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return call->hasFnAttr(Attribute::Speculatable) && call->getType()->isFPOrFPVectorTy();
  if (isa<LoadInst, StoreInst>(instruction))
    return !getLoadStoreType(&instruction)->isAggregateType();
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, GetElementPtrInst, SelectInst,
             AtomicRMWInst, AtomicCmpXchgInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst, ExtractValueInst>(instruction) &&
         !instruction.getType()->isEmptyTy();
}

} // namespace

const MachineLine& SourceTags::of(ArrayRef<const Value*> sources, Evidence evidence, Role role) {
  Hasher key;
  key.add(evidence, role);
  for (const Value* source : sources)
    key.add(source);
  const MachineLine*& known = made_[key.value()];
  if (known != nullptr)
    return *known;
  MachineLine& line = lines_.add(machineCode_);
  for (const Value* source : sources)
    if (const LineId id = function_.idOf(*source); id != LineId::None) {
      line.sources.push_back(id);
      const bool isResult = role == Role::Result && !source->getType()->isVoidTy();
      (isResult ? line.defined.results : line.defined.intermediates).push_back(id);
    }
  line.takesArgument = sources.size() == 1 && isa<Argument>(sources[0]);
  if (sources.size() == 1)
    values_[&line] = sources[0];
  line.evidence = sources.size() > 1 ? Evidence::Candidate : evidence;
  return *(known = &line);
}

SelectionWatch::SelectionWatch(SourceTags tags, const Function& function,
                               SelectionDAGISel* selector)
    : tags_(std::move(tags)), function_(function), selector_(selector) {
  if (selector != nullptr && vtable_.attach(selector))
    afterSelectionOwn_ = vtable_.replace(&SelectionDAGISel::PostprocessISelDAG, &afterSelection);
  if (selector != nullptr && !selector->TM.Options.EnableFastISel && !function.hasOptNone())
    return;
  usedFastISel_ = true;
  for (BasicBlock& block : const_cast<Function&>(function))
    for (Instruction& instruction : block)
      if (selector == nullptr || alwaysHasNode(instruction)) {
        const Value* source = tagged_.emplace_back(&instruction);
        instruction.setMetadata(
            LLVMContext::MD_pcsections,
            tags_.of(source, Evidence::Observed, SourceTags::Role::Result).tag.get());
      }
}

SelectionWatch::~SelectionWatch() {
  vtable_.detach();
  if (watched_ != nullptr)
    watched_->resetDelegate(this);
  for (Instruction* instruction : tagged_)
    instruction->setMetadata(LLVMContext::MD_pcsections, nullptr);
}

void SelectionWatch::afterSelection(SelectionDAGISel* selector) {
  auto& self = VtableCopy::ownerOf<SelectionWatch>(selector);
  self.afterSelectionOwn_(selector);
  const recorder::OwnAllocations own;
  self.spreadTags();
  // FastISel leaves over one call, whose order says nothing, or all from the start of a block.
  const BasicBlock* source = selector->FuncInfo->MBB->getBasicBlock();
  self.awaitsEmission_ =
      source != nullptr &&
      (!selector->TM.Options.EnableFastISel || self.seenBlocks_.contains(source) ||
       source->getFirstNonPHIIt()->isTerminator() ||
       any_of(selector->CurDAG->allnodes(),
              [](const SDNode& node) { return node.getIROrder() > orderOfFirstInstruction; }));
  if (!self.awaitsEmission_)
    return;
  self.selectedBlock_ = selector->FuncInfo->MBB;
  self.isFirstGraph_ = self.seenBlocks_.insert(source).second;
  if (self.watched_ != nullptr)
    return;
  (self.watched_ = selector->MF)->setDelegate(&self);
  for (const BasicBlock& block : self.function_)
    self.noteRegistersOf(block);
}

void SelectionWatch::noteRegistersOf(const BasicBlock& block) {
  const auto note = [&](const Value& value) {
    if (const Register first = selector_->FuncInfo->ValueMap.lookup(&value))
      incoming_[first] = &value;
  };
  for_each(block.phis(), note);
  if (block.isEntryBlock())
    for_each(function_.args(), note);
}

/// The scheduler may add nodes, so the graph is final only at its first instruction.
void SelectionWatch::MF_HandleInsertion(MachineInstr& instruction) {
  const recorder::OwnAllocations own;
  // A graph may emit nothing, and is then cleared or has made way for another block's.
  if (std::exchange(awaitsEmission_, false) && selector_->FuncInfo->MBB == selectedBlock_ &&
      selector_->CurDAG->getRoot() != selector_->CurDAG->getEntryNode())
    tagNodes(*selector_, tags_, isFirstGraph_, incoming_);
  // Clearing the graph drops its tags.
  if (selector_->CurDAG->getPCSections(selector_->CurDAG->getRoot().getNode()) != nullptr &&
      !instruction.isDebugInstr())
    emitted_.push_back(&instruction);
}

void SelectionWatch::MF_HandleRemoval(MachineInstr& instruction) {
  std::erase(emitted_, &instruction);
}

/// Only the first instruction of a node gets its tag.
void SelectionWatch::spreadTags() {
  const MachineLine* last = nullptr;
  for (const MachineInstr* instruction : emitted_) {
    const MachineLine* own = tags_.lines().of(*instruction);
    last = own != nullptr ? own : last;
    // An undefined operand, and the scheduler's copy to a physical register, are no part of a node.
    const bool isApart =
        instruction->isImplicitDef() || (own == nullptr && instruction->isCopy() &&
                                         instruction->getOperand(0).getReg().isPhysical());
    setTag(*instruction, isApart ? nullptr : last);
  }
  emitted_.clear();
}

void SelectionWatch::tagByRegisters(const MachineFunction& code) {
  for (const MachineBasicBlock& block : code)
    for (const MachineInstr& instruction : block) {
      if (!instruction.isPHI() && (!instruction.isCopy() || instruction.getPCSections() != nullptr))
        continue;
      const Register defined = instruction.getOperand(0).getReg();
      const auto next = incoming_.upper_bound(defined);
      if (next == incoming_.begin())
        continue;
      // A wide phi has several registers in a row.
      const auto& [first, value] = *std::prev(next);
      const auto* phi = dyn_cast<PHINode>(value);
      if (instruction.isPHI() ? phi != nullptr && phi->getParent() == block.getBasicBlock()
                              : first == defined)
        setTag(instruction, &tags_.of(value, Evidence::Observed, SourceTags::Role::Result));
    }
}

void SelectionWatch::finish(const MachineFunction& code) {
  spreadTags();
  if (watched_ != nullptr)
    tagByRegisters(code);
  if (selector_ != nullptr && usedFastISel_)
    tagByOrder(code, tags_);
}

} // namespace passtrace::llvm_probe
