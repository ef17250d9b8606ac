#include "gpu/simulate/translate/context.h"

namespace passtrace::gpu {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

Part emitFloat(Emitter& out, std::string_view name, bool isWide, unsigned resultBits,
               const Parts& inputs) {
  const ops::Lanewise operation = ops::floatOperation(name, isWide);
  if (operation.run == nullptr || operation.arity != inputs.size())
    fail("unsupported floating-point operation {}", name);
  return out.emit(operation.run, resultBits, inputs);
}

/// From a float or a double.
Part roundTo(Emitter& out, const llvm::Type* type, Part value) {
  const unsigned bits = type->getScalarSizeInBits();
  if (const unsigned wanted = bits == 32 ? 32 : 64; value.bits != wanted)
    value = emitFloat(out, wanted == 32 ? "to.f32" : "to.f64", value.isWide(), wanted, {value});
  if (!type->is16bitFPTy())
    return value;
  if (type->isBFloatTy())
    return emitFloat(out, "to.bfloat", true, 16, {value});
  return emitFloat(out, "to.half", true, 16, {out.saturateFor(NumberFormat::F16, value)});
}

const llvm::Type* elementTypeOf(const llvm::Value* value) {
  return value->getType()->getScalarType();
}

Part convert(Emitter& out, const Instruction& cast, unsigned bits, Part value) {
  const llvm::Type* from = elementTypeOf(cast.getOperand(0));
  const llvm::Type* to = elementTypeOf(&cast);
  const unsigned opcode = cast.getOpcode();
  const bool isSigned =
      opcode == Instruction::SExt || opcode == Instruction::FPToSI || opcode == Instruction::SIToFP;
  const auto name = [isSigned](std::string_view direction, unsigned integerBits) {
    return fmt::format("{}.{}{}", direction, isSigned ? 's' : 'u', integerBits);
  };
  if (from->isFloatingPointTy()) {
    value = widenFloat(out, from, value);
    if (to->isFloatingPointTy())
      return roundTo(out, to, value);
    const unsigned whole = bits > 32 ? 64 : 32;
    return out.resize(emitFloat(out, name("to", whole), value.isWide(), whole, {value}), bits);
  }
  if (!to->isFloatingPointTy())
    return out.resize(value, bits, isSigned);
  value = out.resize(value, value.isWide() ? 64 : 32, isSigned);
  const bool isWide = !to->isFloatTy();
  return roundTo(out, to,
                 emitFloat(out, name("from", value.bits), isWide, isWide ? 64 : 32, {value}));
}

/// Integers of more than 64 bits are mostly taken apart and put together, as buffer descriptors
/// are.
Parts translateHugeInteger(Context& context, const Instruction& instruction) {
  const std::vector<unsigned> shape = context.layout.shapeOf(instruction.getType());
  Parts value = context.operand(instruction, 0);
  const bool shiftsByVariable =
      instruction.isShift() && !llvm::isa<llvm::ConstantInt>(instruction.getOperand(1));
  if (!instruction.getType()->isVectorTy() && !shiftsByVariable)
    switch (instruction.getOpcode()) {
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr: return context.out.repack(value, shape);
    case Instruction::LShr: return context.out.repack(value, shape, immediate(instruction, 1));
    case Instruction::Shl: return context.out.repack(value, shape, -immediate(instruction, 1));
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      for (size_t i = 0; const Part other : context.operand(instruction, 1)) {
        value[i] = context.out.integer(instruction.getOpcodeName(), value[i], other);
        ++i;
      }
      return value;
    default: break;
    }
  if (auto result = translateRareArithmetic(context, instruction, instruction.getOpcodeName()))
    return *result;
  fail("unsupported instruction {} on more than 64 bits", instruction.getOpcodeName());
}

Parts translateBinary(Context& context, const Instruction& instruction) {
  if (instruction.getType()->isFPOrFPVectorTy()) {
    const bool isRemainder = instruction.getOpcode() == Instruction::FRem;
    return *translateMaths(context, instruction,
                           isRemainder ? "fmod" : instruction.getOpcodeName());
  }
  const auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
  const bool mayDivideByZero =
      instruction.isIntDivRem() && (divisor == nullptr || divisor->isZero());
  Emitter& out = context.out;
  return context.eachElement(instruction, 2, [&](const Parts& in) {
    if (mayDivideByZero)
      out.stopIf(out.compare("eq", in[1], out.like(in[1], 0)), "integer division by zero");
    return out.integer(instruction.getOpcodeName(), in[0], in[1]);
  });
}

} // namespace

Part widenFloat(Emitter& out, const llvm::Type* type, Part value) {
  if (!type->is16bitFPTy())
    return value;
  return emitFloat(out, type->isHalfTy() ? "from.half" : "from.bfloat", true, 64, {value});
}

Part floatOperation(Emitter& out, std::string_view name, const llvm::Type* type,
                    std::initializer_list<Part> inputs) {
  Parts wide;
  for (const Part input : inputs)
    wide.push_back(widenFloat(out, type, input));
  return roundTo(out, type, emitFloat(out, name, wide[0].isWide(), wide[0].bits, wide));
}

Part compareFloats(Emitter& out, CmpInst::Predicate predicate, const llvm::Type* type, Part a,
                   Part b) {
  if (predicate == CmpInst::FCMP_FALSE)
    return out.constant(0, 1);
  if (!CmpInst::isOrdered(predicate))
    return out.integer("xor",
                       compareFloats(out, CmpInst::getInversePredicate(predicate), type, a, b), 1);
  if (predicate == CmpInst::FCMP_OGT || predicate == CmpInst::FCMP_OGE)
    return compareFloats(out, CmpInst::getSwappedPredicate(predicate), type, b, a);
  const Parts inputs = {widenFloat(out, type, a), widenFloat(out, type, b)};
  return emitFloat(out, CmpInst::getPredicateName(predicate), inputs[0].isWide(), 1, inputs);
}

std::optional<Parts> translateMaths(Context& context, const Instruction& instruction,
                                    std::string_view name) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const unsigned count = call != nullptr ? call->arg_size() : instruction.getNumOperands();
  if (count == 0 || ops::floatOperation(name, false).arity != count)
    return std::nullopt;
  const llvm::Type* type = elementTypeOf(instruction.getOperand(0));
  const bool takesExponent = name == "ldexp" || name == "pown";
  const bool givesExponent = name == "frexp.exp";
  if (!type->isFloatingPointTy() || (!givesExponent && elementTypeOf(&instruction) != type))
    return std::nullopt;
  for (unsigned index = 1; index < count; ++index)
    if (const llvm::Type* other = elementTypeOf(instruction.getOperand(index));
        takesExponent ? !other->isIntegerTy() : other != type)
      return std::nullopt;

  Emitter& out = context.out;
  return context.eachElement(instruction, count, [&](Parts in) {
    for (unsigned index = 0; index < count; ++index)
      in[index] = takesExponent && index == 1 ? out.resize(in[index], 32, true)
                                              : widenFloat(out, type, in[index]);
    const Part result = emitFloat(out, name, in[0].isWide(), givesExponent ? 32 : in[0].bits, in);
    return givesExponent ? out.resize(result, instruction.getType()->getScalarSizeInBits(), true)
                         : roundTo(out, type, result);
  });
}

std::optional<Parts> translateArithmetic(Context& context, const Instruction& instruction) {
  const auto* comparison = llvm::dyn_cast<CmpInst>(&instruction);
  if (comparison == nullptr && !instruction.isCast() && !instruction.isBinaryOp() &&
      !instruction.isUnaryOp())
    return std::nullopt;
  const std::vector<unsigned> to = context.layout.shapeOf(instruction.getType()->getScalarType());
  llvm::Type* from = instruction.getOperand(0)->getType()->getScalarType();
  if (to.size() > 1 || context.layout.fieldsOf(from).size() > 1)
    return translateHugeInteger(context, instruction);

  Emitter& out = context.out;
  if (instruction.isUnaryOp())
    return translateMaths(context, instruction, "fneg");
  if (instruction.isBinaryOp())
    return translateBinary(context, instruction);
  if (instruction.isCast())
    return context.eachElement(
        instruction, 1, [&](const Parts& in) { return convert(out, instruction, to[0], in[0]); });
  return context.eachElement(instruction, 2, [&](const Parts& in) {
    const CmpInst::Predicate predicate = comparison->getPredicate();
    return comparison->isFPPredicate()
               ? compareFloats(out, predicate, from, in[0], in[1])
               : out.compare(CmpInst::getPredicateName(predicate), in[0], in[1]);
  });
}

} // namespace passtrace::gpu
