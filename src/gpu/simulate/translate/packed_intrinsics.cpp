#include "gpu/simulate/translate/context.h"

#include <unordered_map>

/// Dot products, and conversions to and from the floats of 8 bits or fewer.
namespace passtrace::gpu {
namespace {

Part onDoubles(Emitter& out, std::string_view name, std::initializer_list<Part> inputs) {
  return out.emit(ops::floatOperation(name, true).run, 64, inputs);
}

Part decodeNumber(Emitter& out, NumberFormat format, Part bits) {
  return onDoubles(out, "from.format", {bits, out.constant(static_cast<uint64_t>(format))});
}

Part encodeNumber(Emitter& out, NumberFormat format, Part value) {
  return out.emit(ops::floatOperation("to.format", true).run, bitsOf(format),
                  {out.saturateFor(format, value), out.constant(static_cast<uint64_t>(format))});
}

/// Each element of a packed operand, as a double.
Parts unpackNumbers(Emitter& out, NumberFormat format, const Parts& parts, size_t count,
                    uint64_t first = 0) {
  Parts values = out.repack(parts, std::vector(count, bitsOf(format)), first * bitsOf(format));
  for (Part& value : values)
    value = decodeNumber(out, format, value);
  return values;
}

struct DotProduct {
  std::string_view left, right, sum;
  unsigned length;
};

const std::unordered_map<std::string_view, DotProduct> dotProducts = {
    {"fdot2", {"f16", "f16", "f32", 2}},
    {"fdot2.f16.f16", {"f16", "f16", "f16", 2}},
    {"fdot2.bf16.bf16", {"bf16", "bf16", "bf16", 2}},
    {"fdot2.f32.bf16", {"bf16", "bf16", "f32", 2}},
    {"fdot2c.f32.bf16", {"bf16", "bf16", "f32", 2}},
    {"dot4.f32.fp8.fp8", {"fp8", "fp8", "f32", 4}},
    {"dot4.f32.fp8.bf8", {"fp8", "bf8", "f32", 4}},
    {"dot4.f32.bf8.fp8", {"bf8", "fp8", "f32", 4}},
    {"dot4.f32.bf8.bf8", {"bf8", "bf8", "f32", 4}},
};

Part floatDotProduct(Context& context, const llvm::CallInst& call, const DotProduct& dot) {
  Emitter& out = context.out;
  const auto unpack = [&](unsigned argument, std::string_view type, size_t count) {
    return unpackNumbers(out, formatNamed(type, targetName(call)), context.operand(call, argument),
                         count);
  };
  if (call.arg_size() > 3 && immediate(call, 3) != 0)
    fail("unsupported clamp of a floating-point dot product");
  const Parts left = unpack(0, dot.left, dot.length);
  const Parts right = unpack(1, dot.right, dot.length);
  Part sum = unpack(2, dot.sum, 1)[0];
  for (unsigned index = 0; index < dot.length; ++index)
    sum = onDoubles(out, "fma", {left[index], right[index], sum});
  return encodeNumber(out, formatNamed(dot.sum, ""), sum);
}

/// `name` is sdot, udot or sudot, and the length. The last takes a sign before each vector.
Part integerDotProduct(Context& context, const llvm::CallInst& call, std::string_view name) {
  Emitter& out = context.out;
  const unsigned length = name.back() - '0';
  const bool isMixed = name.starts_with("su");
  const bool isSigned = name[0] == 's';
  const auto element = [&](unsigned side, unsigned index) {
    const Parts vector = context.operand(call, isMixed ? 2 * side + 1 : side);
    return out.resize(out.extractBits(vector, index * 32 / length, 32 / length), 64,
                      isMixed ? immediate(call, 2 * side) != 0 : isSigned);
  };
  Part sum = out.resize(context.scalar(call, call.arg_size() - 2), 64, isSigned);
  for (unsigned index = 0; index < length; ++index)
    sum = out.integer("add", sum, out.integer("mul", element(0, index), element(1, index)));
  if (immediate(call, call.arg_size() - 1) != 0)
    sum = out.integer("smin", out.integer("smax", sum, int64_t{isSigned ? INT32_MIN : 0}),
                      isSigned ? INT32_MAX : UINT32_MAX);
  return out.resize(sum, 32);
}

/// `name` is what follows "cvt.": "[scalef32.][pk.|pk32.]TO.FROM".
std::optional<Parts> translateConversion(Context& context, const llvm::CallInst& call,
                                         llvm::StringRef name) {
  Emitter& out = context.out;
  const bool isScaled = name.consume_front("scalef32.");
  const size_t count = name.consume_front("pk.") ? 2 : name.consume_front("pk32.") ? 32 : 1;
  const auto [toName, fromName] = name.split('.');
  const auto isSmall = [](std::string_view type) {
    return isOneOf(type, {"fp8", "bf8", "fp6", "bf6", "fp4"});
  };
  const bool narrows = isSmall(toName);
  const std::string_view wideName = narrows ? fromName : toName;
  // The scaled forms that convert one value to 16 bits keep half of their result.
  if (!isSmall(narrows ? toName : fromName) ||
      !(wideName == "f32" || (isScaled && count > 1 && isOneOf(wideName, {"f16", "bf16"}))))
    return std::nullopt;
  const NumberFormat from = formatNamed(fromName, targetName(call));
  const NumberFormat to = formatNamed(toName, targetName(call));
  const unsigned last = call.arg_size() - 1;
  const uint64_t first = count == 32 ? 0 : immediate(call, last) * count;
  const bool keepsOld = narrows && count == 2;

  const unsigned source = keepsOld && isScaled ? 1 : 0;
  Parts sources = context.operand(call, source);
  if (keepsOld && from == NumberFormat::F32)
    sources.push_back(context.scalar(call, source + 1));
  Parts values = unpackNumbers(out, from, sources, count, narrows ? 0 : first);
  if (isScaled) {
    // Only the scale's exponent counts.
    const Parts scale = context.operand(call, count == 32 ? last : last - 1);
    const Part exponent = out.integer("sub", out.resize(out.extractBits(scale, 23, 8), 32), 127);
    for (Part& value : values)
      value =
          onDoubles(out, "ldexp",
                    {value, narrows ? out.integer("sub", out.constant(0), exponent) : exponent});
  }
  for (Part& value : values)
    value = encodeNumber(out, to, value);
  if (keepsOld) {
    Parts whole = out.repack(context.operand(call, isScaled ? 0 : 2),
                             std::vector(32 / bitsOf(to), bitsOf(to)));
    std::ranges::copy(values, whole.begin() + first % whole.size());
    values = whole;
  }
  return out.repack(values, context.layout.shapeOf(call.getType()));
}

} // namespace

NumberFormat formatNamed(std::string_view name, std::string_view target) {
  using enum NumberFormat;
  static const std::unordered_map<std::string_view, NumberFormat> formats = {
      {"fp8", Fp8}, {"bf8", Bf8},   {"fp6", Fp6},   {"bf6", Bf6}, {"fp4", Fp4},
      {"f16", F16}, {"bf16", Bf16}, {"xf32", Xf32}, {"f32", F32}, {"f64", F64},
      {"i4", I4},   {"u4", U4},     {"i8", I8},     {"u8", U8},   {"i32", I32}};
  const auto found = formats.find(name);
  if (found == formats.end())
    fail("unsupported element type {}", name);
  if (target.starts_with("gfx94") && found->second <= Bf8)
    return found->second == Fp8 ? Fp8Fnuz : Bf8Fnuz;
  return found->second;
}

std::optional<Parts> translatePackedIntrinsic(Context& context, const llvm::CallInst& call,
                                              std::string_view name) {
  llvm::StringRef rest = name;
  if (!rest.consume_front("amdgcn."))
    return std::nullopt;
  if (const auto found = dotProducts.find(rest); found != dotProducts.end())
    return Parts{floatDotProduct(context, call, found->second)};
  if (isOneOf(rest.drop_back(), {"sdot", "udot", "sudot"}))
    return Parts{integerDotProduct(context, call, rest)};
  return rest.consume_front("cvt.") ? translateConversion(context, call, rest) : std::nullopt;
}

} // namespace passtrace::gpu
