#include "gpu/simulate/translate/context.h"

#include "support/demangle.h"

#include <llvm/IR/Intrinsics.h>

#include <charconv>

namespace passtrace::gpu {
namespace {

using ops::WaveValue;

bool hasNoEffect(std::string_view intrinsic) {
  for (const std::string_view prefix :
       {"lifetime.", "invariant.", "dbg.", "experimental.convergence.", "amdgcn.sched.",
        "amdgcn.s.wait", "amdgcn.s.prefetch."})
    if (intrinsic.starts_with(prefix))
      return true;
  return isOneOf(intrinsic,
                 {"assume", "donothing", "sideeffect", "prefetch", "fake.use",
                  "experimental.noalias.scope.decl", "var.annotation", "amdgcn.wave.barrier",
                  "amdgcn.iglp.opt", "amdgcn.s.setprio", "amdgcn.s.nop"});
}

Parts zeros(Context& context, llvm::Type* type) {
  Parts result;
  for (const unsigned bits : context.layout.shapeOf(type))
    result.push_back(context.out.constant(0, bits));
  return result;
}

Parts translateIntrinsic(Context& context, const llvm::CallInst& call) {
  const llvm::Function& callee = *call.getCalledFunction();
  if (callee.getIntrinsicID() != llvm::Intrinsic::not_intrinsic) {
    const std::string_view name =
        llvm::Intrinsic::getBaseName(callee.getIntrinsicID()).drop_front(sizeof "llvm");
    if (hasNoEffect(name) || name == "is.constant")
      return zeros(context, call.getType());
    if (isOneOf(name, {"expect", "expect.with.probability", "launder.invariant.group",
                       "strip.invariant.group", "ptr.annotation", "arithmetic.fence"}))
      return context.operand(call, 0);
    if (name == "objectsize")
      return {context.out.constant(immediate(call, 1) != 0 ? 0 : UINT64_MAX,
                                   call.getType()->getIntegerBitWidth())};
    if (isOneOf(name, {"trap", "debugtrap", "ubsantrap"})) {
      context.out.stopIf(context.out.constant(1), "the kernel traps");
      return {};
    }
    for (const auto translateKind :
         {translateWaveIntrinsic, translateMemoryIntrinsic, translateMatrixIntrinsic,
          translatePackedIntrinsic, translateArithmeticIntrinsic})
      if (std::optional<Parts> result = translateKind(context, call, name))
        return *result;
  }
  fail("unsupported intrinsic {}", callee.getName().str());
}

/// The common name of a function of OpenCL, of ROCm's device libraries or of libm.
std::string_view libraryName(std::string_view symbol) {
  if (size_t length = 0; symbol.starts_with("_Z")) {
    const char* end = std::from_chars(symbol.begin() + 2, symbol.end(), length).ptr;
    symbol = symbol.substr(end - symbol.begin(), length);
  }
  for (const std::string_view prefix : {"__ocml_", "__ockl_", "native_", "half_"})
    if (symbol.starts_with(prefix))
      symbol.remove_prefix(prefix.size());
  for (const std::string_view suffix : {"_f16", "_f32", "_f64"})
    if (symbol.ends_with(suffix))
      symbol.remove_suffix(suffix.size());
  return symbol;
}

std::optional<Part> workItemValue(Context& context, std::string_view name, unsigned axis) {
  Emitter& out = context.out;
  const Launch& launch = context.layout.launch();
  const auto id = [&](WaveValue first) {
    return out.resize(out.waveValue(static_cast<WaveValue>(static_cast<unsigned>(first) + axis)),
                      64);
  };
  if (name == "get_local_id")
    return id(WaveValue::WorkItemX);
  if (name == "get_group_id")
    return id(WaveValue::WorkgroupX);
  if (name == "get_global_id")
    return out.integer("add", out.integer("mul", id(WaveValue::WorkgroupX), launch.block[axis]),
                       id(WaveValue::WorkItemX));
  if (name == "get_local_size" || name == "get_enqueued_local_size")
    return out.constant(launch.block[axis], 64);
  if (name == "get_num_groups")
    return out.constant(launch.grid[axis], 64);
  if (name == "get_global_size")
    return out.constant(uint64_t{launch.grid[axis]} * launch.block[axis], 64);
  if (name == "get_global_offset")
    return out.constant(0, 64);
  return std::nullopt;
}

std::optional<Parts> translateWorkItemFunction(Context& context, const llvm::CallInst& call,
                                               std::string_view name) {
  if (call.arg_size() != 1 || !call.getType()->isIntegerTy(64))
    return std::nullopt;
  Emitter& out = context.out;
  const Part dimension = context.scalar(call, 0);
  Part result = out.constant(name.ends_with("_size") || name == "get_num_groups" ? 1 : 0, 64);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::optional<Part> value = workItemValue(context, name, axis);
    if (!value)
      return std::nullopt;
    result = out.select(out.compare("eq", dimension, out.like(dimension, axis)), *value, result);
  }
  return Parts{result};
}

/// Whether the last builtin type in a mangled OpenCL name is a signed integer.
bool takesSigned(std::string_view symbol) {
  const size_t last = symbol.find_last_of("cahstijlm");
  return last != std::string_view::npos &&
         std::string_view("casil").find(symbol[last]) != std::string_view::npos;
}

std::optional<Parts> translateOpenClAtomic(Context& context, const llvm::CallInst& call,
                                           std::string_view name, bool isSigned) {
  llvm::Type* type = call.getType();
  const unsigned count = name == "inc" || name == "dec" ? 1 : name == "cmpxchg" ? 3 : 2;
  if (call.arg_size() != count || !call.getOperand(0)->getType()->isPointerTy() ||
      context.layout.fieldsOf(type).size() != 1 ||
      (count > 1 && call.getOperand(count - 1)->getType() != type))
    return std::nullopt;
  const llvm::Value* pointer = call.getOperand(0);
  if (count == 1)
    return emitAtomic(context, name == "inc" ? ops::Atomic::Add : ops::Atomic::Subtract, pointer,
                      {context.out.constant(1, context.layout.shapeOf(type)[0])});
  if (count == 3)
    return emitAtomic(context, ops::Atomic::CompareExchange, pointer, context.operand(call, 2),
                      context.operand(call, 1));
  const bool needsPrefix = !isSigned && (name == "min" || name == "max");
  const std::optional<ops::Atomic> kind = atomicNamed((needsPrefix ? "u" : "") + std::string(name));
  if (!kind)
    return std::nullopt;
  return emitAtomic(context, *kind, pointer, context.operand(call, 1));
}

/// min, max and clamp, for any type.
std::optional<Parts> translateLimit(Context& context, const llvm::CallInst& call,
                                    std::string_view name, bool isSigned) {
  const llvm::Type* type = call.getType()->getScalarType();
  if (call.arg_size() != (name == "clamp" ? 3 : 2) ||
      !llvm::all_of(call.args(), [type](const llvm::Value* argument) {
        return argument->getType()->getScalarType() == type;
      }))
    return std::nullopt;
  const auto limit = [&](std::string_view which, Part a, Part b) {
    if (type->isFloatingPointTy())
      return floatOperation(context.out, "f" + std::string(which), type, {a, b});
    return context.out.integer((isSigned ? "s" : "u") + std::string(which), a, b);
  };
  return context.eachElement(call, call.arg_size(), [&](const Parts& in) {
    return name == "clamp" ? limit("min", limit("max", in[0], in[1]), in[2])
                           : limit(name, in[0], in[1]);
  });
}

/// A kernel that is compiled with -nogpulib calls library functions that it does not define.
std::optional<Parts> translateLibraryCall(Context& context, const llvm::CallInst& call,
                                          std::string_view symbol) {
  if (std::optional<Parts> result = translatePrintfCall(context, call, symbol))
    return result;
  const std::string_view name = libraryName(symbol);
  if (isOneOf(name, {"barrier", "work_group_barrier"})) {
    emitBarrier(context.out);
    return Parts{};
  }
  if (name.ends_with("mem_fence")) {
    context.out.emit(ops::fence, 0);
    checkFence(context, llvm::AtomicOrdering::AcquireRelease);
    return Parts{};
  }
  // Named markers are calls until the instrumenter replaces them.
  if (name.starts_with("__sqtt_named_marker_"))
    return Parts{};
  if (name.starts_with("get_"))
    return translateWorkItemFunction(context, call, name);
  if (name.starts_with("atomic_") || name.starts_with("atom_"))
    return translateOpenClAtomic(context, call, name.substr(name.find('_') + 1),
                                 takesSigned(symbol));
  if (isOneOf(name, {"min", "max", "clamp"}))
    return translateLimit(context, call, name, takesSigned(symbol));
  if (std::optional<Parts> result = translateMaths(context, call, name == "mad" ? "fma" : name))
    return result;
  // libm's names for float.
  return name.ends_with('f') ? translateMaths(context, call, name.substr(0, name.size() - 1))
                             : std::nullopt;
}

Parts translateDefinedCall(Context& context, const llvm::CallInst& call) {
  const Part callee = context.part(call.getCalledOperand());
  Signature signature{.results = context.newRegisters(call.getType())};
  for (const llvm::Value* argument : call.args())
    std::ranges::copy(context.parts(argument), std::back_inserter(signature.parameters));
  context.out.emit(ops::call, 0, {context.out.resize(callee, 64)}, context.function.calls.size());
  return context.function.calls.emplace_back(std::move(signature)).results;
}

Parts translateAnyCall(Context& context, const llvm::CallInst& call) {
  if (call.isInlineAsm())
    return translateAssembly(context, call);
  const llvm::Function* callee = call.getCalledFunction();
  if (callee != nullptr && callee->isIntrinsic())
    return translateIntrinsic(context, call);
  if (callee != nullptr && callee->isDeclaration())
    if (std::optional<Parts> result = translateLibraryCall(context, call, callee->getName()))
      return *result;
  return translateDefinedCall(context, call);
}

} // namespace

Parts translateCall(Context& context, const llvm::CallInst& call) {
  Parts result = translateAnyCall(context, call);
  // Nothing but its name ties a library function or a piece of assembly to a type.
  if (!std::ranges::equal(result, context.layout.shapeOf(call.getType()), {}, &Part::bits))
    fail("unsupported call of {} with the type {}", demangle(call.getCalledOperand()->getName()),
         describe(*call.getFunctionType()));
  return result;
}

} // namespace passtrace::gpu
