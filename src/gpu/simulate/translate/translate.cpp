#include "gpu/simulate/translate/translate.h"

#include "gpu/simulate/machine/hostcalls.h"
#include "gpu/simulate/translate/context.h"
#include "support/demangle.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/InitializePasses.h>
#include <llvm/Pass.h>
#include <llvm/PassRegistry.h>
#include <llvm/Transforms/Utils.h>

#include <cstring>

namespace passtrace::gpu {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;

/// The reachable blocks in topological order, with the blocks of each loop together. Blocks
/// are missing if a loop has several ways in. Where there is a choice, this takes reverse
/// post-order, as the back end's StructurizeCFG does: the false side of a branch runs before the
/// true side.
std::vector<const BasicBlock*> orderBlocks(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::DenseMap<const BasicBlock*, unsigned> edgesLeft;
  llvm::DenseMap<const BasicBlock*, unsigned> postOrder;
  for (unsigned number = 0; const BasicBlock* block : llvm::post_order(&function)) {
    postOrder[block] = number++;
    for (const BasicBlock* next : llvm::successors(block))
      edgesLeft[next] += dominators.dominates(next, block) ? 0 : 1;
  }

  // A block is ready once its predecessors are placed. It waits under the depth of the loop that it
  // is reached from, and the deepest go first, so a loop is finished before what follows it.
  std::vector<std::vector<const BasicBlock*>> ready = {{&function.getEntryBlock()}};
  std::vector<const BasicBlock*> order;
  while (!ready.empty()) {
    if (ready.back().empty()) {
      ready.pop_back();
      continue;
    }
    const auto first = std::ranges::max_element(
        ready.back(), {}, [&](const BasicBlock* block) { return postOrder.lookup(block); });
    const BasicBlock* block = order.emplace_back(*first);
    ready.back().erase(first);
    for (const BasicBlock* next : llvm::successors(block)) {
      if (dominators.dominates(next, block) || --edgesLeft[next] != 0)
        continue;
      const size_t depth = loops.getLoopDepth(next) - (loops.isLoopHeader(next) ? 1 : 0);
      ready.resize(std::max(ready.size(), depth + 1));
      ready[depth].push_back(next);
    }
  }
  return order;
}

void runPasses(llvm::Function& function, std::initializer_list<llvm::Pass*> passes) {
  llvm::legacy::FunctionPassManager manager(function.getParent());
  for (llvm::Pass* pass : passes)
    manager.add(pass);
  manager.doInitialization();
  manager.run(function);
  manager.doFinalization();
}

/// Leaves two-way branches and natural loops, each with one way in, one back edge, and phi nodes
/// for the values that leave it.
void normaliseControlFlow(llvm::Function& function) {
  llvm::PassRegistry& registry = *llvm::PassRegistry::getPassRegistry();
  llvm::initializeCore(registry);
  llvm::initializeAnalysis(registry);
  llvm::initializeTransformUtils(registry);
  runPasses(function, {llvm::createLowerSwitchPass()});
  // FixIrreducible miscompiles some conditional branches into a cycle, so it is given none.
  if (orderBlocks(function).size() != function.size())
    runPasses(function, {llvm::createBreakCriticalEdgesPass(), llvm::createFixIrreduciblePass()});
  runPasses(function, {llvm::createLoopSimplifyPass(), llvm::createLCSSAPass()});
}

class FunctionTranslator {
public:
  FunctionTranslator(ModuleLayout& layout, Function& function)
      : context_{layout, function, Emitter(layout.program(), function)} {}

  void bindArguments(const llvm::Function& kernel, const ArgumentBytes& arguments);
  void bindParameters(const llvm::Function& source);
  void translate(llvm::Function& source);

private:
  void copyByValueParameters(const llvm::Function& source);
  void translateBlock(const BasicBlock& block);
  Parts translateInstruction(const llvm::Instruction& instruction);
  void translateTerminator(const llvm::Instruction& instruction);
  Edge edgeBetween(const BasicBlock* from, const BasicBlock* to);
  void addMoves(Edge& edge, const Parts& to, const Parts& from);
  void emitExit(Handler handler, std::initializer_list<Part> inputs, std::vector<Edge> edges);

  Context context_;
  llvm::DenseMap<const BasicBlock*, uint32_t> blockNumbers_;
};

void FunctionTranslator::bindArguments(const llvm::Function& kernel,
                                       const ArgumentBytes& arguments) {
  for (const llvm::Argument& argument : kernel.args()) {
    Parts parts;
    for (const Field& field : context_.layout.fieldsOf(argument.getType())) {
      uint64_t value = 0;
      std::memcpy(&value, &arguments[argument.getArgNo()][field.offset], (field.bits + 7) / 8);
      parts.push_back(context_.out.constant(value, field.bits));
    }
    context_.values[&argument] = parts;
  }
}

void FunctionTranslator::bindParameters(const llvm::Function& source) {
  Signature& signature = context_.function.signature;
  for (const llvm::Argument& argument : source.args()) {
    const Parts parts = context_.values[&argument] = context_.newRegisters(argument.getType());
    signature.parameters.insert(signature.parameters.end(), parts.begin(), parts.end());
  }
  signature.results = context_.newRegisters(source.getReturnType());
}

void FunctionTranslator::copyByValueParameters(const llvm::Function& source) {
  Emitter& out = context_.out;
  for (const llvm::Argument& argument : source.args()) {
    if (!argument.hasByValAttr() || argument.getType()->getPointerAddressSpace() != ScratchSpace)
      continue;
    const Part size =
        out.constant(argument.getPassPointeeByValueCopySize(context_.layout.data()), 64);
    const Part copy = out.emit(ops::allocate, 32, {size}, out.addText("a parameter"));
    out.emit(ops::copyMemory, 0,
             {out.flatAddress(copy, ScratchSpace),
              out.flatAddress(context_.part(&argument), ScratchSpace), size});
    context_.values[&argument] = {copy};
  }
}

void FunctionTranslator::translate(llvm::Function& source) {
  context_.function.name = demangleName(source.getName());
  normaliseControlFlow(source);
  const std::vector<const BasicBlock*> blocks = orderBlocks(source);
  for (uint32_t number = 0; const BasicBlock* block : blocks)
    blockNumbers_[block] = number++;
  for (const BasicBlock* block : blocks) {
    context_.out.startBlock();
    if (block->isEntryBlock()) {
      context_.out.moveTo(0, context_.layout.locationOf(block->front()));
      copyByValueParameters(source);
    }
    translateBlock(*block);
  }
  // Lanes that return wait for the others in a block of its own.
  context_.out.startBlock();
  context_.out.emit(ops::leave, 0);
  context_.out.finish();
}

void FunctionTranslator::translateBlock(const BasicBlock& block) {
  uint32_t tick = 0;
  std::optional<uint32_t> location;
  for (const llvm::Instruction& instruction : block) {
    if (llvm::isa<llvm::PHINode>(instruction))
      continue;
    // An instruction that has no line of its own is nearest to the one before it.
    if (!location || (instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0))
      location = context_.layout.locationOf(instruction);
    context_.out.moveTo(++tick, *location);
    context_.instruction = &instruction;
    try {
      if (instruction.isTerminator()) {
        translateTerminator(instruction);
      } else {
        Parts result = translateInstruction(instruction);
        context_.values[&instruction] = std::move(result);
        checkForRaces(context_, instruction);
      }
    } catch (const Error& unsupported) {
      context_.out.refuseIf(context_.out.constant(1), unsupported.what());
      return;
    }
  }
}

Parts FunctionTranslator::translateInstruction(const llvm::Instruction& instruction) {
  if (const auto* call = dyn_cast<llvm::CallInst>(&instruction))
    return translateCall(context_, *call);
  for (const auto translateKind : {translateMemory, translateAggregate, translateArithmetic})
    if (std::optional<Parts> result = translateKind(context_, instruction))
      return *result;
  fail("unsupported instruction {}", instruction.getOpcodeName());
}

void FunctionTranslator::translateTerminator(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::BranchInst>(instruction)) {
    std::vector<Edge> edges;
    for (const BasicBlock* next : llvm::successors(&instruction))
      edges.push_back(edgeBetween(instruction.getParent(), next));
    if (edges.size() == 1)
      emitExit(ops::jump, {}, std::move(edges));
    else
      emitExit(ops::branch, {context_.scalar(instruction, 0)}, std::move(edges));
  } else if (llvm::isa<llvm::ReturnInst>(instruction)) {
    Edge edge{blockNumbers_.size(), {}};
    if (instruction.getNumOperands() != 0)
      addMoves(edge, context_.function.signature.results, context_.operand(instruction, 0));
    emitExit(ops::jump, {}, {edge});
  } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
    context_.out.stopIf(context_.out.constant(1), "reached code that is marked unreachable");
  } else {
    fail("unsupported instruction {}", instruction.getOpcodeName());
  }
}

void FunctionTranslator::addMoves(Edge& edge, const Parts& to, const Parts& from) {
  for (size_t i = 0; i < to.size(); ++i)
    if (to[i].id != from[i].id)
      edge.moves.push_back({to[i].id, from[i].id, to[i].isWide()});
}

Edge FunctionTranslator::edgeBetween(const BasicBlock* from, const BasicBlock* to) {
  if (!blockNumbers_.contains(to))
    fail("unsupported control flow: a loop has several ways in");
  Edge edge{blockNumbers_.lookup(to), {}};
  for (const llvm::PHINode& phi : to->phis()) {
    if (!context_.values.contains(&phi))
      context_.values[&phi] = context_.newRegisters(phi.getType());
    addMoves(edge, context_.parts(&phi), context_.parts(phi.getIncomingValueForBlock(from)));
  }
  // Phi nodes change at once, so one that feeds another is saved first.
  llvm::DenseSet<RegisterId> overwritten;
  std::vector<Move> saves;
  for (Move& move : edge.moves) {
    if (overwritten.contains(move.from)) {
      saves.push_back({context_.out.newRegister(64).id, move.from, move.isWide});
      move.from = saves.back().to;
    }
    overwritten.insert(move.to);
  }
  edge.moves.insert(edge.moves.begin(), saves.begin(), saves.end());
  return edge;
}

void FunctionTranslator::emitExit(Handler handler, std::initializer_list<Part> inputs,
                                  std::vector<Edge> edges) {
  std::vector<Edge>& all = context_.function.edges;
  context_.out.emit(handler, 0, inputs, all.size());
  std::ranges::move(edges, std::back_inserter(all));
}

} // namespace

Parts Context::parts(const llvm::Value* value) {
  if (const auto found = values.find(value); found != values.end())
    return found->second;
  const auto* constant = dyn_cast<llvm::Constant>(value);
  // Any other value comes after something unsupported, where no wave gets.
  if (constant == nullptr)
    return newRegisters(value->getType());
  const std::vector<unsigned> shape = layout.shapeOf(value->getType());
  Parts result;
  for (const uint64_t bits : layout.evaluate(*constant))
    result.push_back(out.constant(bits, shape[result.size()]));
  return result;
}

Part Context::part(const llvm::Value* value) {
  const Parts all = parts(value);
  if (all.size() != 1)
    fail("unsupported operation on {}", describe(*value->getType()));
  return all[0];
}

Parts Context::elements(const llvm::Value* value) {
  if (value->getType()->isAggregateType() ||
      layout.fieldsOf(value->getType()->getScalarType()).size() != 1)
    fail("unsupported operation on {}", describe(*value->getType()));
  return parts(value);
}

std::vector<Parts> Context::splitVector(const llvm::Value* vector) {
  const Parts all = parts(vector);
  const size_t size = layout.fieldsOf(vector->getType()->getScalarType()).size();
  std::vector<Parts> result;
  for (auto first = all.begin(); first != all.end(); first += size)
    result.emplace_back(first, first + size);
  return result;
}

Parts Context::newRegisters(llvm::Type* type) {
  Parts result;
  for (const unsigned bits : layout.shapeOf(type))
    result.push_back(out.newRegister(bits));
  return result;
}

uint64_t immediate(const llvm::User& user, unsigned index) {
  const auto* constant = dyn_cast<llvm::ConstantInt>(user.getOperand(index));
  if (constant == nullptr)
    fail("unsupported operation: operand {} is not a constant", index);
  return constant->getLimitedValue();
}

std::string_view targetName(const llvm::Instruction& instruction) {
  return instruction.getFunction()->getFnAttribute("target-cpu").getValueAsString();
}

void translateKernel(llvm::Function& kernel, const ArgumentBytes& arguments, const Launch& launch,
                     uint64_t dynamicLdsBytes, Program& program) {
  ModuleLayout layout(*kernel.getParent(), program, launch, dynamicLdsBytes);
  layout.indexOf(kernel);
  program.maySaturate = kernel.getParent()->getFunction("llvm.amdgcn.s.setreg") != nullptr;
  if (const llvm::NamedMDNode* formats = kernel.getParent()->getNamedMetadata("llvm.printf.fmts"))
    for (const llvm::MDNode* node : formats->operands())
      for (const llvm::MDOperand& operand : node->operands())
        if (const auto* format = llvm::dyn_cast_if_present<llvm::MDString>(operand))
          program.printfFormats.push_back(format->getString().str());
  // Its functions may all be inlined, but only the newer library has this variable.
  const bool hasPhases = llvm::any_of(kernel.getParent()->globals(), [](const auto& variable) {
    return variable.getName().starts_with("last_signal_time");
  });
  program.hostcalls = hasPhases ? HostcallProtocol::Phases : HostcallProtocol::Stacks;
  layOutHostcalls(program);
  while (program.functions.size() < layout.functions().size()) {
    auto& source = const_cast<llvm::Function&>(*layout.functions()[program.functions.size()]);
    FunctionTranslator translator(layout, program.functions.emplace_back());
    if (&source == &kernel)
      translator.bindArguments(kernel, arguments);
    else
      translator.bindParameters(source);
    translator.translate(source);
  }
}

} // namespace passtrace::gpu
