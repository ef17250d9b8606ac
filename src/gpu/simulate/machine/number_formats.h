#pragma once

#include <cstdint>

/// The element types of matrix and packed instructions.
namespace passtrace::gpu {

enum class NumberFormat : uint8_t {
  /// OCP's E4M3, E5M2, E2M3, E3M2 and E2M1, in the order in which gfx950 numbers them.
  Fp8,
  Bf8,
  Fp6,
  Bf6,
  Fp4,
  /// gfx942's variants, which have one NaN and neither infinities nor -0.
  Fp8Fnuz,
  Bf8Fnuz,
  F16,
  Bf16,
  /// A float of which only 10 bits of fraction are read.
  Xf32,
  F32,
  F64,
  I4,
  U4,
  I8,
  U8,
  I32
};

unsigned bitsOf(NumberFormat format);
/// For half, and the floats of 8 bits or fewer.
double largestOf(NumberFormat format);
double toDouble(NumberFormat format, uint64_t bits);
/// Rounds to nearest, ties to even. A float that is too large becomes an infinity, or else a NaN,
/// or else the largest value. An integer wraps.
uint64_t fromDouble(NumberFormat format, double value);

} // namespace passtrace::gpu
