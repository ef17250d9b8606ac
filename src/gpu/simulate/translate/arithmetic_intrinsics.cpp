#include "gpu/simulate/translate/context.h"

#include <unordered_map>

namespace passtrace::gpu {
namespace {

/// Intrinsics whose floating-point operation has another name here.
const std::unordered_map<std::string_view, std::string_view> mathsNames = {
    {"fmuladd", "fma"},
    {"minnum", "fmin"},
    {"maxnum", "fmax"},
    {"minimumnum", "fmin"},
    {"maximumnum", "fmax"},
    {"nearbyint", "rint"},
    {"roundeven", "rint"},
    {"powi", "pown"},
    {"amdgcn.rcp", "recip"},
    {"amdgcn.rsq", "rsqrt"},
    {"amdgcn.sqrt", "sqrt"},
    {"amdgcn.exp2", "exp2"},
    {"amdgcn.log", "log2"},
    {"amdgcn.sin", "sin.turns"},
    {"amdgcn.cos", "cos.turns"},
    {"amdgcn.fract", "fract"},
    {"amdgcn.fmed3", "fmed3"},
    {"amdgcn.fdiv.fast", "fdiv"},
    {"amdgcn.fmad.ftz", "fma"},
    {"amdgcn.tanh", "tanh"},
    {"amdgcn.frexp.mant", "frexp.mant"},
    {"amdgcn.frexp.exp", "frexp.exp"},
};

unsigned spareBits(Part value) {
  return (value.isWide() ? 64 : 32) - value.bits;
}

Part asWholeLane(Part value) {
  return {value.id, value.bits + spareBits(value)};
}

Part isNegative(Emitter& out, Part value) {
  return out.compare("slt", value, out.like(value, 0));
}

/// ctlz, bitreverse and bswap see the spare bits of a lane, which `correction` takes out again.
Part fromTheTop(Emitter& out, std::string_view name, std::string_view correction, Part value) {
  const Part whole = out.integer(name, {asWholeLane(value)});
  return out.resize(out.integer(correction, whole, spareBits(value)), value.bits);
}

Part funnelShift(Emitter& out, bool isLeft, const Parts& in) {
  const unsigned bits = in[0].bits;
  const Part amount = out.integer("urem", in[2], bits);
  const Part rest = out.integer("sub", out.like(amount, bits), amount);
  const Part joined = out.integer("or", out.integer("shl", in[0], isLeft ? amount : rest),
                                  out.integer("lshr", in[1], isLeft ? rest : amount));
  return out.select(out.compare("eq", amount, out.like(amount, 0)), in[isLeft ? 0 : 1], joined);
}

/// `name` is "sadd", "usub", "umul" and so on.
Part overflows(Emitter& out, std::string_view name, Part a, Part b) {
  const bool isSigned = name[0] == 's';
  const std::string_view operation = name.substr(1);
  const Part result = out.integer(operation, a, b);
  if (operation == "mul") {
    const auto extend = [&](Part value) { return out.resize(value, 64, isSigned); };
    const Part low = out.integer("mul", extend(a), extend(b));
    const Part high = out.integer(isSigned ? "smulh" : "umulh", extend(a), extend(b));
    const Part sign = isSigned ? out.integer("ashr", low, 63) : out.constant(0, 64);
    return out.integer("or", out.compare("ne", low, extend(result)), out.compare("ne", high, sign));
  }
  if (!isSigned)
    return operation == "add" ? out.compare("ult", result, a) : out.compare("ult", a, b);
  return out.integer("xor", isNegative(out, b),
                     out.compare(operation == "add" ? "slt" : "sgt", result, a));
}

Part saturate(Emitter& out, std::string_view name, Part a, Part b) {
  Part limit = out.like(a, name == "uadd" ? ~uint64_t{0} : 0);
  if (const uint64_t least = uint64_t{1} << (a.bits - 1); name[0] == 's')
    limit = out.select(isNegative(out, a), out.like(a, least), out.like(a, least - 1));
  return out.select(overflows(out, name, a, b), limit, out.integer(name.substr(1), a, b));
}

Part extractField(Emitter& out, bool isSigned, const Parts& in) {
  const unsigned bits = in[0].bits;
  const auto amount = [&](Part value) {
    return out.resize(out.integer("and", value, bits - 1), bits);
  };
  const Part width = amount(in[2]);
  const Part unwanted = out.integer("sub", out.like(width, bits), width);
  const std::string_view down = isSigned ? "ashr" : "lshr";
  const Part top = out.integer("shl", out.integer(down, in[0], amount(in[1])), unwanted);
  return out.select(out.compare("eq", width, out.like(width, 0)), width,
                    out.integer(down, top, unwanted));
}

/// Each bit of the result is the bit of `table` that the three inputs' bits number.
Part lookUpBits(Emitter& out, const Parts& in, uint64_t table) {
  Part result = out.like(in[0], 0);
  for (unsigned row = 0; row < 8; ++row) {
    Part matches = out.like(in[0], (table >> row & 1) != 0 ? UINT64_MAX : 0);
    for (unsigned input = 0; input < 3; ++input)
      matches = out.integer(
          "and", matches, out.integer("xor", in[input], (row & 4 >> input) != 0 ? 0 : UINT64_MAX));
    result = out.integer("or", result, matches);
  }
  return result;
}

Part isInClass(Emitter& out, const llvm::Type* type, Part value, Part mask) {
  const unsigned fractionBits = llvm::APFloat::semanticsPrecision(type->getFltSemantics()) - 1;
  const Part bit = out.emit(ops::integerOperation("class.bit", value.isWide()).run, 32,
                            {value, out.constant(value.bits), out.constant(fractionBits)});
  return out.resize(out.integer("lshr", mask, bit), 1);
}

std::optional<Parts> translateReduction(Context& context, const llvm::CallInst& call,
                                        std::string_view name) {
  Parts all;
  for (const llvm::Value* argument : call.args())
    std::ranges::copy(context.elements(argument), std::back_inserter(all));
  if (name == "fminimum" || name == "fmaximum")
    name.remove_prefix(1);
  Part total = all[0];
  for (size_t i = 1; i < all.size(); ++i)
    total = call.getType()->isIntegerTy()
                ? context.out.integer(name, total, all[i])
                : floatOperation(context.out, name, call.getType(), {total, all[i]});
  return Parts{total};
}

std::optional<Parts> translateVectorIntrinsic(Context& context, const llvm::CallInst& call,
                                              std::string_view name) {
  Emitter& out = context.out;
  if (constexpr std::string_view prefix = "vector.reduce."; name.starts_with(prefix))
    return translateReduction(context, call, name.substr(prefix.size()));
  if (name == "experimental.cttz.elts") {
    const Parts vector = context.elements(call.getOperand(0));
    Part count = out.constant(vector.size(), call.getType()->getIntegerBitWidth());
    for (size_t index = vector.size(); index-- != 0;)
      count = out.select(out.compare("ne", vector[index], out.like(vector[index], 0)),
                         out.like(count, index), count);
    return Parts{count};
  }
  if (name == "experimental.vector.extract.last.active") {
    const Parts mask = context.operand(call, 1);
    Part last = context.scalar(call, 2);
    for (size_t index = 0; const Part element : context.elements(call.getOperand(0)))
      last = out.select(mask[index++], element, last);
    return Parts{last};
  }
  if (name == "vector.extract") {
    const Parts vector = context.elements(call.getOperand(0));
    const auto first = vector.begin() + immediate(call, 1);
    return Parts(first, first + context.layout.shapeOf(call.getType()).size());
  }
  if (name == "vector.insert") {
    Parts vector = context.elements(call.getOperand(0));
    std::ranges::copy(context.operand(call, 1), vector.begin() + immediate(call, 2));
    return vector;
  }
  if (name == "vector.reverse") {
    const Parts vector = context.elements(call.getOperand(0));
    return Parts(vector.rbegin(), vector.rend());
  }
  return std::nullopt;
}

/// frexp, modf and sincos, which return two values.
Parts translatePair(Context& context, const llvm::CallInst& call, std::string_view name) {
  Emitter& out = context.out;
  const llvm::Type* type = call.getOperand(0)->getType()->getScalarType();
  const auto apply = [&](std::string_view operation, std::initializer_list<Part> inputs) {
    return floatOperation(out, operation, type, inputs);
  };
  Parts firsts;
  Parts seconds;
  for (const Part value : context.elements(call.getOperand(0))) {
    if (name == "sincos") {
      firsts.push_back(apply("sin", {value}));
      seconds.push_back(apply("cos", {value}));
    } else if (name == "modf") {
      firsts.push_back(apply("modf", {value}));
      seconds.push_back(apply("trunc", {value}));
    } else {
      const Part wide = widenFloat(out, type, value);
      const Part exponent =
          out.emit(ops::floatOperation("frexp.exp", wide.isWide()).run, 32, {wide});
      firsts.push_back(apply("frexp.mant", {value}));
      seconds.push_back(
          out.resize(exponent, call.getType()->getContainedType(1)->getScalarSizeInBits(), true));
    }
  }
  firsts.insert(firsts.end(), seconds.begin(), seconds.end());
  return firsts;
}

std::optional<Parts> translateIntegerIntrinsic(Context& context, const llvm::CallInst& call,
                                               std::string_view name) {
  Emitter& out = context.out;
  const unsigned bits = call.getType()->getScalarSizeInBits();
  const auto each = [&](unsigned count, const std::function<Part(const Parts&)>& compute) {
    return context.eachElement(call, count, compute);
  };
  if (isOneOf(name, {"smin", "smax", "umin", "umax"}))
    return each(2, [&](const Parts& in) { return out.integer(name, in[0], in[1]); });
  if (isOneOf(name, {"abs", "ctpop"}))
    return each(1, [&](const Parts& in) { return out.integer(name, {in[0]}); });
  if (isOneOf(name, {"ctlz", "bitreverse", "bswap"}))
    return each(1, [&](const Parts& in) {
      return fromTheTop(out, name, name == "ctlz" ? "sub" : "lshr", in[0]);
    });
  if (name == "cttz")
    return each(1, [&](const Parts& in) {
      return out.resize(out.integer("umin", out.integer(name, {asWholeLane(in[0])}), bits), bits);
    });
  if (isOneOf(name, {"fshl", "fshr"}))
    return each(3, [&](const Parts& in) { return funnelShift(out, name == "fshl", in); });
  if (isOneOf(name, {"sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"}))
    return each(2, [&](const Parts& in) { return saturate(out, name.substr(0, 4), in[0], in[1]); });
  if (name.ends_with(".with.overflow")) {
    Parts result =
        each(2, [&](const Parts& in) { return out.integer(name.substr(1, 3), in[0], in[1]); });
    std::ranges::copy(
        each(2, [&](const Parts& in) { return overflows(out, name.substr(0, 4), in[0], in[1]); }),
        std::back_inserter(result));
    return result;
  }
  if (isOneOf(name, {"scmp", "ucmp"}))
    return each(2, [&](const Parts& in) {
      const std::string_view less = name == "scmp" ? "slt" : "ult";
      return out.integer("sub", out.resize(out.compare(less, in[1], in[0]), bits),
                         out.resize(out.compare(less, in[0], in[1]), bits));
    });
  if (isOneOf(name, {"amdgcn.mul.i24", "amdgcn.mul.u24"}))
    return each(2, [&](const Parts& in) {
      const auto low = [&](Part value) {
        return out.resize(out.resize(value, 24), bits, name.ends_with("i24"));
      };
      return out.integer("mul", low(in[0]), low(in[1]));
    });
  if (isOneOf(name, {"amdgcn.mulhi.i24", "amdgcn.mulhi.u24"}))
    return each(2, [&](const Parts& in) {
      const auto low = [&](Part value) {
        return out.resize(out.resize(value, 24), 64, name.ends_with("i24"));
      };
      return out.extractBits(Parts{out.integer("mul", low(in[0]), low(in[1]))}, 32, 32);
    });
  if (name == "amdgcn.bitop3")
    return each(3, [&](const Parts& in) { return lookUpBits(out, in, immediate(call, 3)); });
  if (isOneOf(name, {"amdgcn.ubfe", "amdgcn.sbfe"}))
    return each(3, [&](const Parts& in) { return extractField(out, name == "amdgcn.sbfe", in); });
  if (name == "amdgcn.perm")
    return each(3, [&](const Parts& in) { return out.integer("perm", {in[0], in[1], in[2]}); });
  if (name == "amdgcn.alignbyte")
    return each(3, [&](const Parts& in) {
      return funnelShift(out, false, {in[0], in[1], out.integer("shl", in[2], 3)});
    });
  return std::nullopt;
}

} // namespace

std::optional<Parts> translateArithmeticIntrinsic(Context& context, const llvm::CallInst& call,
                                                  std::string_view name) {
  if (call.arg_empty())
    return std::nullopt;
  if (call.getOperand(0)->getType()->getScalarSizeInBits() > 64)
    return translateRareArithmetic(context, call, name);
  if (auto result = translateVectorIntrinsic(context, call, name))
    return result;
  if (isOneOf(name, {"is.fpclass", "amdgcn.class"}))
    return context.eachElement(call, 2, [&](const Parts& in) {
      return isInClass(context.out, call.getOperand(0)->getType()->getScalarType(), in[0], in[1]);
    });
  if (isOneOf(name, {"frexp", "modf", "sincos"}))
    return translatePair(context, call, name);
  const auto renamed = mathsNames.find(name);
  if (auto result =
          translateMaths(context, call, renamed == mathsNames.end() ? name : renamed->second))
    return result;
  if (auto result = translateIntegerIntrinsic(context, call, name))
    return result;
  return translateRareArithmetic(context, call, name);
}

} // namespace passtrace::gpu
