#include "gpu/simulate/translate/context.h"

#include "gpu/simulate/machine/wave.h"

#include <llvm/ADT/APSInt.h>

#include <unordered_map>

/// Integers of more than 64 bits, and conversions with their own rounding. They are computed a lane
/// at a time with LLVM's numbers, which is slow but needs no operation of the machine's.
namespace passtrace::gpu {
namespace {

using llvm::APFloat;
using llvm::APInt;
using Numbers = llvm::ArrayRef<APInt>;
using Compute = std::function<APInt(Numbers)>;

APInt joinParts(std::span<const Lanes>& inputs, unsigned lane, unsigned bits) {
  APInt number(bits, 0);
  for (unsigned offset = 0; offset < bits; offset += 64, inputs = inputs.subspan(1))
    number.insertBits(inputs[0][lane], offset, std::min(64U, bits - offset));
  return number;
}

/// Applies `compute` to each element of the first `count` operands. Scalars go with every element.
Parts computeInLanes(Context& context, const llvm::Instruction& instruction, unsigned count,
                     llvm::Type* resultType, const Compute& compute) {
  const std::vector<unsigned> shape = context.layout.shapeOf(resultType->getScalarType());
  std::vector<unsigned> widths;
  widths.reserve(count);
  for (unsigned index = 0; index < count; ++index)
    widths.push_back(context.layout.data().getTypeSizeInBits(
        instruction.getOperand(index)->getType()->getScalarType()));
  const auto run = [=](Wave& wave, const Op* /*op*/, std::span<const Lanes> inputs,
                       std::span<Lanes> results) {
    forEachLane(wave.exec, [&](unsigned lane) {
      llvm::SmallVector<APInt, 3> numbers;
      for (std::span rest = inputs; const unsigned bits : widths)
        numbers.push_back(joinParts(rest, lane, bits));
      const APInt result = compute(numbers);
      for (size_t part = 0; part < shape.size(); ++part)
        results[part][lane] = result.extractBitsAsZExtValue(shape[part], part * 64);
    });
  };
  Parts results;
  for (size_t element = 0; results.size() < context.layout.shapeOf(resultType).size(); ++element) {
    Parts inputs;
    for (unsigned index = 0; index < count; ++index) {
      const Parts operand = context.operand(instruction, index);
      const size_t size = (widths[index] + 63) / 64;
      std::copy_n(operand.begin() + element * size % operand.size(), size,
                  std::back_inserter(inputs));
    }
    std::ranges::copy(context.out.staged(inputs, shape, run), std::back_inserter(results));
  }
  return results;
}

APInt countAs(const APInt& model, unsigned count) {
  return {model.getBitWidth(), count};
}

APInt shiftPair(Numbers in, bool isLeft) {
  const unsigned bits = in[0].getBitWidth();
  const unsigned amount = in[2].urem(bits);
  return in[0].concat(in[1]).extractBits(bits, isLeft ? bits - amount : amount);
}

struct WideOperation {
  unsigned arity;
  APInt (*compute)(Numbers);
};

/// A zero divisor has stopped the run before these.
const std::unordered_map<std::string_view, WideOperation> wideOperations = {
    {"add", {2, [](Numbers in) { return in[0] + in[1]; }}},
    {"sub", {2, [](Numbers in) { return in[0] - in[1]; }}},
    {"mul", {2, [](Numbers in) { return in[0] * in[1]; }}},
    {"and", {2, [](Numbers in) { return in[0] & in[1]; }}},
    {"or", {2, [](Numbers in) { return in[0] | in[1]; }}},
    {"xor", {2, [](Numbers in) { return in[0] ^ in[1]; }}},
    {"udiv", {2, [](Numbers in) { return in[0].udiv(in[1]); }}},
    {"sdiv", {2, [](Numbers in) { return in[0].sdiv(in[1]); }}},
    {"urem", {2, [](Numbers in) { return in[0].urem(in[1]); }}},
    {"srem", {2, [](Numbers in) { return in[0].srem(in[1]); }}},
    {"shl", {2, [](Numbers in) { return in[0].shl(in[1]); }}},
    {"lshr", {2, [](Numbers in) { return in[0].lshr(in[1]); }}},
    {"ashr", {2, [](Numbers in) { return in[0].ashr(in[1]); }}},
    {"smin", {2, [](Numbers in) { return llvm::APIntOps::smin(in[0], in[1]); }}},
    {"smax", {2, [](Numbers in) { return llvm::APIntOps::smax(in[0], in[1]); }}},
    {"umin", {2, [](Numbers in) { return llvm::APIntOps::umin(in[0], in[1]); }}},
    {"umax", {2, [](Numbers in) { return llvm::APIntOps::umax(in[0], in[1]); }}},
    {"sadd.sat", {2, [](Numbers in) { return in[0].sadd_sat(in[1]); }}},
    {"uadd.sat", {2, [](Numbers in) { return in[0].uadd_sat(in[1]); }}},
    {"ssub.sat", {2, [](Numbers in) { return in[0].ssub_sat(in[1]); }}},
    {"usub.sat", {2, [](Numbers in) { return in[0].usub_sat(in[1]); }}},
    {"sshl.sat", {2, [](Numbers in) { return in[0].sshl_sat(in[1]); }}},
    {"ushl.sat", {2, [](Numbers in) { return in[0].ushl_sat(in[1]); }}},
    {"fshl", {3, [](Numbers in) { return shiftPair(in, true); }}},
    {"fshr", {3, [](Numbers in) { return shiftPair(in, false); }}},
    {"abs", {1, [](Numbers in) { return in[0].abs(); }}},
    {"bswap", {1, [](Numbers in) { return in[0].byteSwap(); }}},
    {"bitreverse", {1, [](Numbers in) { return in[0].reverseBits(); }}},
    {"ctpop", {1, [](Numbers in) { return countAs(in[0], in[0].popcount()); }}},
    {"ctlz", {1, [](Numbers in) { return countAs(in[0], in[0].countl_zero()); }}},
    {"cttz", {1, [](Numbers in) { return countAs(in[0], in[0].countr_zero()); }}},
};

/// `name` is "sadd", "umul" and so on.
Parts translateWithOverflow(Context& context, const llvm::Instruction& call,
                            std::string_view name) {
  const auto compute = wideOperations.at(name.substr(1)).compute;
  const bool isSigned = name[0] == 's';
  Parts results = computeInLanes(context, call, 2, call.getType()->getContainedType(0), compute);
  const auto overflows = [=](Numbers in) {
    const auto extend = [&](const APInt& value) {
      return isSigned ? value.sext(2 * value.getBitWidth()) : value.zext(2 * value.getBitWidth());
    };
    return APInt(1, extend(compute(in)) != compute({extend(in[0]), extend(in[1])}) ? 1 : 0);
  };
  std::ranges::copy(
      computeInLanes(context, call, 2, call.getType()->getContainedType(1), overflows),
      std::back_inserter(results));
  return results;
}

/// For a cast, or an intrinsic that rounds to an integer. Those that are out of range saturate.
Compute conversionFor(std::string_view name, const llvm::Type* from, const llvm::Type* to) {
  const unsigned bits = to->getScalarSizeInBits();
  if (name == "sext" || name == "zext" || name == "trunc")
    return [bits, isSigned = name == "sext"](Numbers in) {
      return isSigned ? in[0].sext(bits) : in[0].zextOrTrunc(bits);
    };
  if (name == "sitofp" || name == "uitofp")
    return [&format = to->getFltSemantics(), isSigned = name[0] == 's'](Numbers in) {
      APFloat value(format);
      value.convertFromAPInt(in[0], isSigned, APFloat::rmNearestTiesToEven);
      return value.bitcastToAPInt();
    };
  if (!isOneOf(name, {"fptosi", "fptoui", "fptosi.sat", "fptoui.sat", "lround", "llround", "lrint",
                      "llrint"}))
    return nullptr;
  const llvm::RoundingMode mode = name.ends_with("round")  ? APFloat::rmNearestTiesToAway
                                  : name.ends_with("rint") ? APFloat::rmNearestTiesToEven
                                                           : APFloat::rmTowardZero;
  return [=, &format = from->getFltSemantics(),
          isUnsigned = name.starts_with("fptoui")](Numbers in) -> APInt {
    llvm::APSInt integer(bits, isUnsigned);
    bool isExact = false;
    APFloat(format, in[0]).convertToInteger(integer, mode, &isExact);
    return integer;
  };
}

/// Truncates each float operand to a half.
Parts packHalves(Context& context, const llvm::Instruction& call) {
  const Parts both =
      computeInLanes(context, call, 2, llvm::Type::getInt32Ty(call.getContext()), [](Numbers in) {
        const auto truncate = [](const APInt& bits) {
          APFloat value(APFloat::IEEEsingle(), bits);
          bool losesBits = false;
          value.convert(APFloat::IEEEhalf(), APFloat::rmTowardZero, &losesBits);
          return value.bitcastToAPInt();
        };
        return truncate(in[1]).concat(truncate(in[0]));
      });
  return context.out.repack(both, context.layout.shapeOf(call.getType()));
}

} // namespace

std::optional<Parts> translateRareArithmetic(Context& context, const llvm::Instruction& instruction,
                                             std::string_view name) {
  llvm::Type* type = instruction.getType();
  const llvm::Type* operandType = instruction.getOperand(0)->getType()->getScalarType();
  const auto inLanes = [&](unsigned count, const Compute& compute) {
    return computeInLanes(context, instruction, count, type, compute);
  };
  if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction))
    return inLanes(2, [predicate = comparison->getPredicate()](Numbers in) {
      return APInt(1, llvm::ICmpInst::compare(in[0], in[1], predicate) ? 1 : 0);
    });
  if (name == "scmp" || name == "ucmp")
    return inLanes(2, [isSigned = name[0] == 's', bits = type->getScalarSizeInBits()](Numbers in) {
      const bool isLess = isSigned ? in[0].slt(in[1]) : in[0].ult(in[1]);
      return APInt(bits, isLess ? -1 : in[0] != in[1], true);
    });
  if (name.ends_with(".with.overflow"))
    return translateWithOverflow(context, instruction, name.substr(0, 4));
  if (name == "amdgcn.cvt.pkrtz")
    return packHalves(context, instruction);
  if (const auto found = wideOperations.find(name); found != wideOperations.end()) {
    if (instruction.isIntDivRem()) {
      const Compute isZero = [](Numbers in) { return APInt(1, in[1].isZero() ? 1 : 0); };
      for (const Part condition :
           computeInLanes(context, instruction, 2, llvm::CmpInst::makeCmpResultType(type), isZero))
        context.out.stopIf(condition, "integer division by zero");
    }
    return inLanes(found->second.arity, found->second.compute);
  }
  if (const Compute convert = conversionFor(name, operandType, type->getScalarType());
      convert && (name != "trunc" || instruction.isCast()))
    return inLanes(1, convert);
  return std::nullopt;
}

} // namespace passtrace::gpu
