#include "gpu/instrument/source_markers.h"

#include "gpu/instrument/pointer_origins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// By `SourceMarker::Kind`. From `enter` on, these also end the names of the header's functions.
constexpr StringRef kindNames[] = {"function", "enter", "exit", "point", "data"};
constexpr StringRef kindAttribute = "passtrace-marker";
constexpr StringRef nameAttribute = "passtrace-name";
constexpr unsigned maxWrapperDepth = 8;

std::optional<SourceMarker::Kind> kindNamed(StringRef name) {
  const StringRef* found = find(kindNames, name);
  if (found == std::end(kindNames))
    return std::nullopt;
  return static_cast<SourceMarker::Kind>(found - kindNames);
}

/// AMD's header has declared its functions under two sets of names.
std::optional<SourceMarker::Kind> headerFunctionKind(const Function* function) {
  StringRef name = function ? function->getName() : "";
  const bool isMarker = name.consume_front("__sqtt_named_marker_") ||
                        (name.consume_front("sqtt_marker_") && function->isDeclaration());
  return isMarker ? kindNamed(name) : std::nullopt;
}

std::optional<SourceMarker> headerMarker(CallInst& call) {
  const auto kind = headerFunctionKind(call.getCalledFunction());
  if (!kind || call.arg_size() != (kind == SourceMarker::Data ? 2 : 1) || !call.use_empty())
    return std::nullopt;
  SourceMarker marker{*kind};
  if (StringRef name; getConstantStringInfo(lookThroughVariables(call.getArgOperand(0)), name))
    marker.name = name;
  if (kind == SourceMarker::Data)
    marker.value = call.getArgOperand(1);
  if (marker.value && !marker.value->getType()->isIntegerTy())
    return std::nullopt;
  return marker;
}

/// The headers trace a number with the intrinsic or, where M0 needs a longer wait, with assembly.
bool tracesWord(const CallInst& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    SmallVector<StringRef, 3> lines;
    StringRef(assembly->getAsmString()).split(lines, '\n');
    return lines.size() == 3 && lines[0] == "s_mov_b32 m0, $1" && lines[1].starts_with("s_nop ") &&
           lines[2] == "s_ttracedata" && call.getType()->isIntegerTy() && !call.arg_empty() &&
           call.getArgOperand(0)->getType()->isIntegerTy();
  }
  return call.getCalledFunction() &&
         call.getCalledFunction()->getName().starts_with("llvm.amdgcn.s.ttracedata");
}

SmallVector<CallInst*> callsOf(Function& function) {
  SmallVector<CallInst*> calls;
  for (User* user : function.users())
    if (auto* call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &function)
      calls.push_back(call);
  return calls;
}

/// Returns the calls whose name is not a constant yet.
SmallVector<CallInst*> pinNamedCalls(Module& module, Ordering ordering) {
  SmallVector<CallInst*> unnamed;
  for (Function& function : module) {
    if (!headerFunctionKind(&function))
      continue;
    for (CallInst* call : callsOf(function)) {
      const std::optional<SourceMarker> marker = headerMarker(*call);
      if (marker && (marker->name || marker->kind == SourceMarker::Exit)) {
        IRBuilder<> builder(call);
        addPlaceholder(builder, *marker, ordering);
        call->eraseFromParent();
      } else if (marker) {
        unnamed.push_back(call);
      }
    }
  }
  return unnamed;
}

/// True if that made progress.
bool inlineWrapper(Function& wrapper) {
  bool wasInlined = false;
  for (CallInst* call : callsOf(wrapper)) {
    InlineFunctionInfo info;
    wasInlined |= call->getFunction() != &wrapper && InlineFunction(*call, info).isSuccess();
  }
  if (!wrapper.use_empty())
    return wasInlined;
  if (wrapper.isDiscardableIfUnused())
    wrapper.eraseFromParent();
  else if (wasInlined)
    removeSourceMarkers(wrapper);
  return wasInlined;
}

} // namespace

std::optional<SourceMarker> sourceMarkerAt(Instruction& instruction) {
  auto* call = dyn_cast<CallInst>(&instruction);
  if (!call)
    return std::nullopt;
  if (tracesWord(*call))
    return SourceMarker{SourceMarker::Word, std::nullopt, call->getArgOperand(0)};
  if (call->isInlineAsm()) {
    const auto kind = kindNamed(call->getFnAttr(kindAttribute).getValueAsString());
    if (!kind)
      return std::nullopt;
    return SourceMarker{*kind, call->getFnAttr(nameAttribute).getValueAsString(),
                        call->arg_empty() ? nullptr : call->getArgOperand(0)};
  }
  return headerMarker(*call);
}

void addPlaceholder(IRBuilder<>& builder, const SourceMarker& marker, Ordering ordering) {
  SmallVector<Value*, 1> operands;
  SmallVector<Type*, 1> types;
  if (marker.value) {
    operands.push_back(marker.value);
    types.push_back(marker.value->getType());
  }
  CallInst* call =
      builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), types, false),
                                        "; passtrace placeholder", marker.value ? "v" : "", true),
                         operands);
  LLVMContext& context = builder.getContext();
  call->addFnAttr(Attribute::get(context, kindAttribute, kindNames[marker.kind]));
  call->addFnAttr(Attribute::get(context, nameAttribute, marker.name.value_or("")));
  call->setConvergent();
  call->setCannotMerge();
  call->setDoesNotThrow();
  if (ordering == Ordering::None)
    call->setOnlyAccessesInaccessibleMemory();
  builder.GetInsertBlock()->getParent()->setConvergent();
}

void pinUserMarkers(Module& module, Ordering ordering) {
  for (unsigned depth = 0;; ++depth) {
    SetVector<Function*> wrappers;
    for (CallInst* call : pinNamedCalls(module, ordering))
      if (isa<Argument>(lookThroughVariables(call->getArgOperand(0))))
        wrappers.insert(call->getFunction());
    if (depth == maxWrapperDepth ||
        count_if(wrappers, [](Function* wrapper) { return inlineWrapper(*wrapper); }) == 0)
      break;
  }

  for (Function& function : make_early_inc_range(module)) {
    // Merged across the arms of a branch, two markers would become one with a divergent word.
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction); call && tracesWord(*call))
        call->setCannotMerge();
    if (headerFunctionKind(&function) && function.use_empty())
      function.eraseFromParent();
  }
}

void removeSourceMarkers(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (sourceMarkerAt(instruction)) {
      if (!instruction.use_empty())
        instruction.replaceAllUsesWith(PoisonValue::get(instruction.getType()));
      instruction.eraseFromParent();
    }
}

} // namespace passtrace::gpu
