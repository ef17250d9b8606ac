#include "capture/probes/llvm/backend/node_sources.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/CodeGen/FunctionLoweringInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/SelectionDAGISel.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;
using Role = SourceTags::Role;

/// The register that a node copies to, or none.
Register destinationOf(const SDNode& node) {
  return node.getOpcode() == ISD::CopyToReg ? cast<RegisterSDNode>(node.getOperand(1))->getReg()
                                            : Register();
}

/// Its uses other than as a chain.
auto valueUsesOf(const SDNode& node) {
  return make_filter_range(node.uses(),
                           [](const SDUse& use) { return use.getValueType() != MVT::Other; });
}

/// Each node has the place in its block of the instruction that it was built for, and hands that on
/// to the nodes that replace it.
class NodeSources {
public:
  NodeSources(SelectionDAGISel& selector, bool isFirstOfBlock,
              const std::map<Register, const Value*>& incoming)
      : selector_(selector), block_(*selector.FuncInfo->MBB->getBasicBlock()), incoming_(incoming) {
    if (!isFirstOfBlock)
      return;
    byOrder_.resize(orderOfFirstInstruction);
    for (const Instruction& instruction : make_range(block_.getFirstNonPHIIt(), block_.end()))
      if (!selector.ElidedArgCopyInstrs.contains(&instruction))
        byOrder_.push_back(&instruction);
    findConstantsOfPhis();
  }

  const MachineLine& tagFor(const SDNode& node, SourceTags& tags) {
    if (byOrder_.empty()) {
      // What follows a return is the stack protector's check.
      const Value* terminator = block_.getTerminator();
      return tags.of(isa<SwitchInst, BranchInst>(terminator) ? ArrayRef(terminator)
                                                             : ArrayRef<const Value*>(),
                     Evidence::Observed, Role::Intermediate);
    }
    if (const Instruction* own = instructionOf(node))
      return tags.of({own}, mayBeShared(node) ? Evidence::Inferred : Evidence::Observed,
                     isResult(node) ? Role::Result : Role::Intermediate);
    Sources sources;
    SmallPtrSet<const SDNode*, 8> seen;
    addUsers(node, sources, seen);
    const bool isIncoming =
        sources.size() == 1 && isa<Argument, PHINode>(sources[0]) && isResult(node);
    return tags.of(sources.getArrayRef(), Evidence::Inferred,
                   isIncoming ? Role::Result : Role::Intermediate);
  }

private:
  using Sources = SmallSetVector<const Value*, 4>;

  /// The nodes for a phi's constant are built just before the terminator, and so have the place of
  /// an instruction that has nothing to do with them.
  void findConstantsOfPhis() {
    for (const auto& [phi, input] : selector_.FuncInfo->PHINodesToUpdate) {
      const auto next = incoming_.upper_bound(phi->getOperand(0).getReg());
      const auto* own =
          next != incoming_.begin() ? dyn_cast<PHINode>(std::prev(next)->second) : nullptr;
      const int edge = own != nullptr ? own->getBasicBlockIndex(&block_) : -1;
      if (edge >= 0 && !selector_.FuncInfo->ValueMap.contains(own->getIncomingValue(edge)))
        phiInputs_.try_emplace(input, own);
    }
    if (phiInputs_.empty())
      return;
    SmallVector<const SDNode*, 16> waiting;
    for (const SDNode& node : selector_.CurDAG->allnodes())
      if (phiInputs_.contains(destinationOf(node)) && onlyForPhis_.insert(&node).second)
        waiting.push_back(&node);
    const auto isForPhis = [&](const SDUse& use) { return onlyForPhis_.contains(use.getUser()); };
    while (!waiting.empty())
      for (const SDUse& operand : waiting.pop_back_val()->ops())
        if (operand.getValueType() != MVT::Other &&
            all_of(valueUsesOf(*operand.getNode()), isForPhis) &&
            onlyForPhis_.insert(operand.getNode()).second)
          waiting.push_back(operand.getNode());
  }

  const Instruction* instructionOf(const SDNode& node) const {
    return node.getIROrder() < byOrder_.size() && !onlyForPhis_.contains(&node)
               ? byOrder_[node.getIROrder()]
               : nullptr;
  }

  void addUsers(const SDNode& node, Sources& sources, SmallPtrSetImpl<const SDNode*>& seen) const {
    if (!seen.insert(&node).second)
      return;
    const Register destination = destinationOf(node);
    if (const Value* own = instructionOf(node))
      sources.insert(own);
    else if (const PHINode* phi = phiInputs_.lookup(destination))
      sources.insert(phi);
    else if (const auto argument = incoming_.find(destination); argument != incoming_.end())
      sources.insert(argument->second);
    else
      for (const SDUse& use : valueUsesOf(node))
        addUsers(*use.getUser(), sources, seen);
  }

  /// Equal nodes are merged, and keep the order of one. A sign of that is a user that comes
  /// earlier, or users both inside and outside its instruction. A part of a register is so cheap
  /// to name that many instructions do.
  static bool mayBeShared(const SDNode& node) {
    if (node.isMachineOpcode() && node.getMachineOpcode() == TargetOpcode::EXTRACT_SUBREG)
      return true;
    bool inside = false;
    bool later = false;
    for (const SDUse& use : valueUsesOf(node)) {
      const unsigned order = use.getUser()->getIROrder();
      if (order < node.getIROrder())
        return true;
      inside |= order == node.getIROrder() && !destinationOf(*use.getUser()).isVirtual();
      later |= order > node.getIROrder();
    }
    return inside && later;
  }

  /// Whether its value leaves the nodes of its own instruction.
  static bool isResult(const SDNode& node) {
    return destinationOf(node).isVirtual() || any_of(valueUsesOf(node), [&](const SDUse& use) {
             return use.getUser()->getIROrder() != node.getIROrder() ||
                    destinationOf(*use.getUser()).isVirtual();
           });
  }

  SelectionDAGISel& selector_;
  const BasicBlock& block_;
  const std::map<Register, const Value*>& incoming_;
  std::vector<const Instruction*> byOrder_;
  SmallDenseMap<Register, const PHINode*, 8> phiInputs_;
  SmallPtrSet<const SDNode*, 16> onlyForPhis_;
};

/// Null for an indirect call. A library call that stands for an intrinsic matches no LLVM call.
const void* calleeOf(const MachineInstr& call) {
  for (const MachineOperand& operand : call.operands()) {
    if (operand.isGlobal())
      return operand.getGlobal();
    if (operand.isSymbol() || operand.isMCSymbol())
      return &call;
  }
  return nullptr;
}

/// What a comparison that precedes the code of `next` is for. FastISel selects a condition that has
/// no other use along with its branch or select, and else tests it.
const Value* comparedFor(const Value* next) {
  const auto* branch = dyn_cast_or_null<BranchInst>(next);
  if (!isa_and_present<SelectInst>(next) && (branch == nullptr || !branch->isConditional()))
    return dyn_cast_or_null<CmpInst>(next);
  const auto* user = cast<Instruction>(next);
  const auto* condition =
      dyn_cast<CmpInst>(branch != nullptr ? branch->getCondition() : user->getOperand(0));
  return condition != nullptr && condition->hasOneUse() &&
                 condition->getParent() == user->getParent()
             ? condition
             : next;
}

/// Null unless it is a comparison, or a phi's constant, which is selected with the terminator.
const Value* sourceOfBare(const MachineInstr& instruction, const SourceTags& tags) {
  if (instruction.isCompare() && instruction.getNextNode() != nullptr)
    return comparedFor(tags.valueOf(*instruction.getNextNode()));
  const BasicBlock* block = instruction.getParent()->getBasicBlock();
  const auto isVirtual = [](const MachineOperand& operand) { return operand.getReg().isVirtual(); };
  if (block == nullptr || instruction.getNumExplicitDefs() != 1 || instruction.isCopy() ||
      !isVirtual(instruction.getOperand(0)) || any_of(instruction.all_uses(), isVirtual))
    return nullptr;
  const auto users =
      instruction.getMF()->getRegInfo().use_nodbg_instructions(instruction.getOperand(0).getReg());
  return !users.empty() && all_of(users, [](const MachineInstr& user) { return user.isPHI(); })
             ? block->getTerminator()
             : nullptr;
}

/// Pairs two lists, if they are as long as each other.
void tagInTurn(ArrayRef<const MachineInstr*> machine, ArrayRef<const Value*> values,
               SourceTags& tags) {
  if (machine.size() != values.size())
    return;
  for (const auto [instruction, value] : zip(machine, values)) {
    const auto tagIfBare = [&, value](const MachineInstr& part, Role role) {
      if (part.getPCSections() == nullptr)
        setTag(part, &tags.of(value, Evidence::Inferred, role));
    };
    tagIfBare(*instruction, Role::Result);
    if (!instruction->isCall())
      continue;
    const TargetInstrInfo& info = *instruction->getMF()->getSubtarget().getInstrInfo();
    const MachineInstr* start = instruction;
    while (start != nullptr && !info.isFrameSetup(*start))
      start = start->getPrevNode();
    for (; start != nullptr && start != instruction && !instruction->isReturn();
         start = start->getNextNode())
      tagIfBare(*start, Role::Intermediate);
    for (const MachineInstr* next = instruction->getNextNode();
         next != nullptr && ((info.isFrameInstr(*next) && !info.isFrameSetup(*next)) ||
                             (next->isCopy() && next->getOperand(1).getReg().isPhysical()));
         next = next->getNextNode())
      tagIfBare(*next, Role::Result);
  }
}

} // namespace

void tagNodes(SelectionDAGISel& selector, SourceTags& tags, bool isFirstOfBlock,
              const std::map<Register, const Value*>& incoming) {
  NodeSources sources(selector, isFirstOfBlock, incoming);
  SelectionDAG& graph = *selector.CurDAG;
  for (const SDNode& node : graph.allnodes())
    if (node.isMachineOpcode() || node.getNumOperands() != 0 || &node == graph.getRoot().getNode())
      graph.addPCSections(&node, sources.tagFor(node, tags).tag.get());
}

void tagByOrder(const MachineFunction& code, SourceTags& tags) {
  struct Lists {
    SmallVector<const MachineInstr*, 2> machine;
    SmallVector<const Value*, 2> values;
  };
  // By block and callee. A block's phis go under the block itself.
  MapVector<std::pair<const BasicBlock*, const void*>, Lists> lists;
  for (const MachineBasicBlock& block : code) {
    const BasicBlock* source = block.getBasicBlock();
    for (const MachineInstr& instruction : block)
      if (instruction.isCall())
        lists[{source, calleeOf(instruction)}].machine.push_back(&instruction);
      else if (instruction.isPHI())
        lists[{source, source}].machine.push_back(&instruction);
      else if (instruction.isTerminator() && source != nullptr)
        tagInTurn(&instruction, static_cast<const Value*>(source->getTerminator()), tags);
  }
  for (const BasicBlock& block : code.getFunction())
    for (const Instruction& instruction : block)
      if (const auto* call = dyn_cast<CallBase>(&instruction); call && !call->isInlineAsm())
        lists[{&block, dyn_cast<GlobalValue>(call->getCalledOperand())}].values.push_back(call);
      else if (isa<PHINode>(instruction) && !instruction.use_empty())
        lists[{&block, &block}].values.push_back(&instruction);
  for (const auto& [key, list] : lists)
    tagInTurn(list.machine, list.values, tags);
  for (const MachineBasicBlock& block : code)
    for (const MachineInstr& instruction : block)
      if (const Value* source = sourceOfBare(instruction, tags))
        tagInTurn(&instruction, source, tags);
}

} // namespace passtrace::llvm_probe
