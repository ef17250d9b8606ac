#include "gpu/instrument/trace_builder.h"

#include "gpu/instrument/llvm_versions.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

std::string operand(unsigned number) {
  return "$" + std::to_string(number);
}

std::string setM0Text(const GpuTarget& target, const std::string& source) {
  return "s_mov_b32 m0, " + source + "\ns_nop " + std::to_string(target.traceWaitCycles() - 1) +
         "\n";
}

std::string traceText(const GpuTarget& target, const std::string& source) {
  return setM0Text(target, source) + "s_ttracedata\n";
}

} // namespace

TraceBuilder::TraceBuilder(Function& function, const GpuTarget& target, const Settings& settings,
                           bool restoresM0)
    : IRBuilder<>(function.getContext()), target_(target), settings_(settings),
      waveSize_(target.waveSizeOf(function)), restoresM0_(restoresM0) {}

CallInst* TraceBuilder::assembly(Type* result, const std::string& text,
                                 const std::string& constraints, ArrayRef<Value*> inputs) {
  SmallVector<Type*> types;
  for (Value* input : inputs)
    types.push_back(input->getType());
  CallInst* call = CreateCall(
      InlineAsm::get(FunctionType::get(result, types, false), text, constraints, true), inputs);
  call->setConvergent();
  call->setCannotMerge();
  call->setDoesNotThrow();
  return call;
}

void TraceBuilder::assemblyUsingM0(StringRef name, unsigned scratchCount, ArrayRef<Value*> inputs,
                                   StringRef inputConstraints,
                                   function_ref<std::string(unsigned)> body) {
  // M0 is an output because LLVM does not honour a reserved register in the list of clobbers.
  std::string constraints = "={m0},";
  SmallVector<Type*> results = {getInt32Ty()};
  for (unsigned i = 0; i < scratchCount + restoresM0_; ++i) {
    constraints += "=&s,";
    results.push_back(getInt32Ty());
  }
  std::string text = body(results.size());
  if (restoresM0_) {
    const std::string saved = operand(results.size() - 1);
    text = "s_mov_b32 " + saved + ", m0\n" + text + setM0Text(target_, saved);
  }
  text.pop_back();
  Type* result = results.size() == 1 ? results[0] : StructType::get(getContext(), results);
  // Were it to write memory, uniform loads after it could no longer be scalar.
  assembly(result, ("; passtrace " + name + "\n" + text).str(),
           constraints + inputConstraints.str(), inputs)
      ->setOnlyAccessesInaccessibleMemory();
}

void TraceBuilder::traceMarker(const Marker& marker) {
  const uint32_t word = encodeMarker(marker);
  if (const unsigned bits = settings_.clockBits) {
    Value* clock =
        target_.hasClockInstruction()
            ? CreateLShr(lowWord(CreateIntrinsic(getInt64Ty(), Intrinsic::readcyclecounter, {})),
                         settings_.clockShift)
            : readRegister(GpuTarget::clock(settings_.clockShift, bits));
    traceWord(CreateOr(CreateShl(clock, 32 - bits), word));
  } else if (target_.hasShortMarkers() && word <= largestShortWord) {
    assembly(getVoidTy(), "; passtrace imm\ns_ttracedata_imm $0", "i", {getInt32(word)})
        ->setOnlyAccessesInaccessibleMemory();
  } else {
    traceWord(getInt32(word));
  }
}

void TraceBuilder::traceWord(Value* word) {
  word = CreateZExtOrTrunc(word, getInt32Ty());
  const bool isConstant = isa<ConstantInt>(word);
  assemblyUsingM0("word", 0, {isConstant ? word : readFirstLane(word)}, isConstant ? "i" : "s",
                  [&](unsigned input) { return traceText(target_, operand(input)); });
}

void TraceBuilder::traceLanes(ArrayRef<Value*> values) {
  SmallVector<Value*> inputs = {getInt32(target_.waveSize)};
  inputs.append(values.begin(), values.end());
  std::string constraints = "i";
  for (size_t i = 0; i < values.size(); ++i)
    constraints += ",v";
  // From gfx11, a scalar write to a register that a vector instruction has read needs a wait. The
  // compiler adds those to its own code, and cannot see into ours.
  const std::string settle = target_.major >= 11 ? "s_waitcnt_depctr 0xfffe\n" : "";

  // $1 counts the lanes, and $2 carries a value to M0.
  assemblyUsingM0("lanes", 2, inputs, constraints + ",~{scc}", [&](unsigned firstInput) {
    const std::string label = ".Lpasstrace_lane${:uid}";
    std::string text = "s_mov_b32 $1, 0\n" + settle + label + ":\n";
    for (unsigned i = 1; i < inputs.size(); ++i)
      text += "v_readlane_b32 $2, " + operand(firstInput + i) + ", $1\n" + traceText(target_, "$2");
    return text + "s_add_u32 $1, $1, 1\n" + settle + "s_cmp_lt_u32 $1, " + operand(firstInput) +
           "\ns_cbranch_scc1 " + label + "\n";
  });
}

void TraceBuilder::orderMemory() {
  if (settings_.ordering == Ordering::Fence)
    fenceLds();
  else if (settings_.ordering == Ordering::Asm)
    assembly(getVoidTy(), "", "~{memory}", {});
}

void TraceBuilder::fenceLds() {
  LLVMContext& context = getContext();
  SmallVector<Metadata*> tags;
  for (const char* tag : fenceSpaceTags)
    tags.push_back(
        MDNode::get(context, {MDString::get(context, tag), MDString::get(context, "local")}));
  CreateFence(AtomicOrdering::AcquireRelease, context.getOrInsertSyncScopeID("workgroup"))
      ->setMetadata(LLVMContext::MD_mmra, MDNode::get(context, tags));
}

void TraceBuilder::stopScheduling() {
  if (schedulingBarriersAllowDebugInfo || !GetInsertBlock()->getParent()->getSubprogram())
    CreateIntrinsic(getVoidTy(), Intrinsic::amdgcn_sched_barrier, {getInt32(0)});
}

Value* TraceBuilder::readRegister(RegisterField field) {
  return CreateIntrinsic(getInt32Ty(), Intrinsic::amdgcn_s_getreg, {getInt32(field.encoded())});
}

Value* TraceBuilder::readFirstLane(Value* word) {
  return CreateIntrinsic(getInt32Ty(), Intrinsic::amdgcn_readfirstlane, {word});
}

Value* TraceBuilder::ballot(Value* condition) {
  return CreateZExt(CreateIntrinsic(getIntNTy(waveSize_), Intrinsic::amdgcn_ballot, {condition}),
                    getInt64Ty());
}

Value* TraceBuilder::laneNumber() {
  Value* allLanes = getInt32(UINT32_MAX);
  Value* lane = CreateIntrinsic(getInt32Ty(), Intrinsic::amdgcn_mbcnt_lo, {allLanes, getInt32(0)});
  if (waveSize_ == 32)
    return lane;
  return CreateIntrinsic(getInt32Ty(), Intrinsic::amdgcn_mbcnt_hi, {allLanes, lane});
}

void TraceBuilder::continueBefore(Instruction* instruction) {
  const DebugLoc place = getCurrentDebugLocation();
  SetInsertPoint(instruction);
  SetCurrentDebugLocation(place);
}

void TraceBuilder::when(Value* condition, function_ref<void()> build) {
  if (!condition) {
    build();
    return;
  }
  Instruction* next = &*GetInsertPoint();
  continueBefore(SplitBlockAndInsertIfThen(condition, next->getIterator(), false));
  build();
  continueBefore(next);
}

void TraceBuilder::eitherOr(Value* condition, function_ref<void()> ifTrue,
                            function_ref<void()> ifFalse) {
  Instruction* next = &*GetInsertPoint();
  Instruction *trueEnd = nullptr, *falseEnd = nullptr;
  SplitBlockAndInsertIfThenElse(condition, next->getIterator(), &trueEnd, &falseEnd);
  continueBefore(trueEnd);
  ifTrue();
  continueBefore(falseEnd);
  ifFalse();
  continueBefore(next);
}

void TraceBuilder::repeatUntil(function_ref<Value*()> build) {
  Instruction* next = &*GetInsertPoint();
  BasicBlock* body = next->getParent()->splitBasicBlock(next->getIterator());
  BasicBlock* after = body->splitBasicBlock(next->getIterator());
  Instruction* jump = body->getTerminator();
  continueBefore(jump);
  Value* isDone = build();
  CreateCondBr(isDone, after, body);
  jump->eraseFromParent();
  continueBefore(next);
}

} // namespace passtrace::gpu
