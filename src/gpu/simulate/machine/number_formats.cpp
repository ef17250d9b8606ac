#include "gpu/simulate/machine/number_formats.h"

#include "gpu/simulate/machine/small_floats.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace passtrace::gpu {
namespace {

struct Minifloat {
  unsigned bits;
  int fractionBits;
  int bias;
  /// Encodings, without a sign. Those that it lacks are 0.
  uint32_t largest;
  uint32_t infinity;
  uint32_t nan;

  uint32_t sign() const { return 1U << (bits - 1); }
};

/// By NumberFormat.
constexpr Minifloat minifloats[] = {{8, 3, 7, 0x7e, 0, 0x7f}, {8, 2, 15, 0x7b, 0x7c, 0x7f},
                                    {6, 3, 1, 0x1f, 0, 0},    {6, 2, 3, 0x1f, 0, 0},
                                    {4, 1, 1, 0x7, 0, 0},     {8, 3, 8, 0x7f, 0, 0x80},
                                    {8, 2, 16, 0x7f, 0, 0x80}};

double decodeMinifloat(const Minifloat& type, uint32_t bits) {
  const uint32_t magnitude = bits & (type.sign() - 1);
  const double sign = (bits & type.sign()) != 0 ? -1 : 1;
  if (magnitude > type.largest)
    return magnitude == type.infinity ? sign * INFINITY : NAN;
  if (type.nan != 0 && bits == type.nan)
    return NAN;
  const int exponent = std::max<int>(magnitude >> type.fractionBits, 1);
  return sign * std::ldexp(magnitude - ((exponent - 1) << type.fractionBits),
                           exponent - type.bias - type.fractionBits);
}

uint32_t encodeMinifloat(const Minifloat& type, double value) {
  const uint32_t sign = std::signbit(value) ? type.sign() : 0;
  if (std::isnan(value))
    return sign | (type.nan != 0 ? type.nan : type.largest);
  const double size = std::min(std::fabs(value), 0x1p20);
  const int exponent = std::max(std::ilogb(size), 1 - type.bias);
  const uint32_t magnitude =
      ((exponent + type.bias - 1) << type.fractionBits) +
      static_cast<uint32_t>(std::nearbyint(std::ldexp(size, type.fractionBits - exponent)));
  if (magnitude > type.largest)
    return sign | (type.infinity != 0 ? type.infinity : type.nan != 0 ? type.nan : type.largest);
  return magnitude == 0 && type.nan == type.sign() ? 0 : sign | magnitude;
}

} // namespace

unsigned bitsOf(NumberFormat format) {
  using enum NumberFormat;
  switch (format) {
  case I4:
  case U4: return 4;
  case I8:
  case U8: return 8;
  case F16:
  case Bf16: return 16;
  case Xf32:
  case F32:
  case I32: return 32;
  case F64: return 64;
  default: return minifloats[static_cast<int>(format)].bits;
  }
}

double largestOf(NumberFormat format) {
  return toDouble(
      format, format == NumberFormat::F16 ? 0x7bff : minifloats[static_cast<int>(format)].largest);
}

double toDouble(NumberFormat format, uint64_t bits) {
  using enum NumberFormat;
  const auto word = static_cast<uint32_t>(bits);
  switch (format) {
  case F16: return halfToDouble(word);
  case Bf16: return bfloatToDouble(word);
  case Xf32: return std::bit_cast<float>(word & ~0x1fffU);
  case F32: return std::bit_cast<float>(word);
  case F64: return std::bit_cast<double>(bits);
  case I4: return static_cast<int8_t>(word << 4) >> 4;
  case I8: return static_cast<int8_t>(word);
  case I32: return static_cast<int32_t>(word);
  case U4:
  case U8: return word;
  default: return decodeMinifloat(minifloats[static_cast<int>(format)], word);
  }
}

uint64_t fromDouble(NumberFormat format, double value) {
  using enum NumberFormat;
  if (format >= I4)
    return static_cast<int64_t>(value) & ~(~uint64_t{0} << bitsOf(format));
  switch (format) {
  case F16: return doubleToHalf(value);
  case Bf16: return doubleToBFloat(value);
  case Xf32:
  case F32: return std::bit_cast<uint32_t>(static_cast<float>(value));
  case F64: return std::bit_cast<uint64_t>(value);
  default: return encodeMinifloat(minifloats[static_cast<int>(format)], value);
  }
}

} // namespace passtrace::gpu
