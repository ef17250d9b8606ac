#include "gpu/simulate/machine/lanewise.h"
#include "gpu/simulate/machine/number_formats.h"
#include "gpu/simulate/machine/small_floats.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace passtrace::gpu::ops {
namespace {

/// Out-of-range values saturate and NaN gives zero, as on the GPU.
template <typename Integer, typename F> Integer toInteger(F value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value))
    return 0;
  if (value <= static_cast<F>(Limits::min()))
    return Limits::min();
  return value >= static_cast<F>(Limits::max()) ? Limits::max() : static_cast<Integer>(value);
}

/// The smaller, where -0 is below +0 and a NaN loses.
template <typename F> F minimumNumber(F a, F b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <typename F> F maximumNumber(F a, F b) {
  return -minimumNumber(-a, -b);
}

template <typename F> F splitExponent(F value, int& exponent) {
  exponent = 0;
  return std::isfinite(value) ? std::frexp(value, &exponent) : value;
}

template <typename F> void addArithmetic(LanewiseTable& table) {
  table.insert({
      {"fadd", fast([](F a, F b) { return a + b; })},
      {"fsub", fast([](F a, F b) { return a - b; })},
      {"fmul", fast([](F a, F b) { return a * b; })},
      {"fdiv", fast([](F a, F b) { return a / b; })},
      {"fma", fast([](F a, F b, F c) { return std::fma(a, b, c); })},
      {"fneg", plain([](F a) { return -a; })},
      {"fabs", plain([](F a) { return std::fabs(a); })},
      {"copysign", plain([](F a, F b) { return std::copysign(a, b); })},
      {"canonicalize", plain([](F a) { return a; })},
      {"fmin", plain([](F a, F b) { return minimumNumber(a, b); })},
      {"fmax", plain([](F a, F b) { return maximumNumber(a, b); })},
      {"minimum",
       plain([](F a, F b) { return std::isunordered(a, b) ? a + b : minimumNumber(a, b); })},
      {"maximum",
       plain([](F a, F b) { return std::isunordered(a, b) ? a + b : maximumNumber(a, b); })},
      {"fmed3", plain([](F a, F b, F c) {
         return maximumNumber(minimumNumber(a, b), minimumNumber(maximumNumber(a, b), c));
       })},
      {"oeq", plain([](F a, F b) { return a == b; })},
      {"one", plain([](F a, F b) { return a < b || a > b; })},
      {"olt", fast([](F a, F b) { return a < b; })},
      {"ole", plain([](F a, F b) { return a <= b; })},
      {"ord", plain([](F a, F b) { return !std::isunordered(a, b); })},
      {"to.f32", plain([](F a) { return static_cast<float>(a); })},
      {"to.f64", plain([](F a) { return static_cast<double>(a); })},
      {"to.s32", plain([](F a) { return toInteger<int32_t>(a); })},
      {"to.u32", plain([](F a) { return toInteger<uint32_t>(a); })},
      {"to.s64", plain([](F a) { return toInteger<int64_t>(a); })},
      {"to.u64", plain([](F a) { return toInteger<uint64_t>(a); })},
      {"from.s32", plain([](int32_t a) { return static_cast<F>(a); })},
      {"from.u32", plain([](uint32_t a) { return static_cast<F>(a); })},
      {"from.s64", plain([](int64_t a) { return static_cast<F>(a); })},
      {"from.u64", plain([](uint64_t a) { return static_cast<F>(a); })},
  });
}

template <typename F> void addMaths(LanewiseTable& table) {
  constexpr double turn = 2 * std::numbers::pi;
  table.insert({
      {"fmod", plain([](F a, F b) { return std::fmod(a, b); })},
      {"modf", plain([](F a) {
         F whole = 0;
         return std::modf(a, &whole);
       })},
      {"floor", plain([](F a) { return std::floor(a); })},
      {"ceil", plain([](F a) { return std::ceil(a); })},
      {"trunc", plain([](F a) { return std::trunc(a); })},
      {"round", plain([](F a) { return std::round(a); })},
      {"rint", plain([](F a) { return std::nearbyint(a); })},
      {"fract", plain([](F a) { return std::min(a - std::floor(a), std::nextafter(F{1}, F{0})); })},
      {"sqrt", fast([](F a) { return std::sqrt(a); })},
      {"rsqrt", plain([](F a) { return 1 / std::sqrt(a); })},
      {"recip", plain([](F a) { return 1 / a; })},
      {"fdim", plain([](F a, F b) { return std::fdim(a, b); })},
      {"remainder", plain([](F a, F b) { return std::remainder(a, b); })},
      {"cbrt", plain([](F a) { return std::cbrt(a); })},
      {"hypot", plain([](F a, F b) { return std::hypot(a, b); })},
      {"pow", plain([](F a, F b) { return std::pow(a, b); })},
      {"pown", plain([](F a, int32_t b) { return static_cast<F>(std::pow(a, b)); })},
      {"ldexp", plain([](F a, int32_t b) { return std::ldexp(a, b); })},
      {"frexp.mant", plain([](F a) {
         int exponent = 0;
         return splitExponent(a, exponent);
       })},
      {"frexp.exp", plain([](F a) {
         int exponent = 0;
         splitExponent(a, exponent);
         return exponent;
       })},
      {"exp", plain([](F a) { return std::exp(a); })},
      {"exp2", plain([](F a) { return std::exp2(a); })},
      {"exp10", plain([](F a) { return std::pow(F{10}, a); })},
      {"expm1", plain([](F a) { return std::expm1(a); })},
      {"log", plain([](F a) { return std::log(a); })},
      {"log2", plain([](F a) { return std::log2(a); })},
      {"log10", plain([](F a) { return std::log10(a); })},
      {"log1p", plain([](F a) { return std::log1p(a); })},
      {"sin", plain([](F a) { return std::sin(a); })},
      {"cos", plain([](F a) { return std::cos(a); })},
      {"tan", plain([](F a) { return std::tan(a); })},
      {"sin.turns", plain([](F a) { return static_cast<F>(std::sin(a * turn)); })},
      {"cos.turns", plain([](F a) { return static_cast<F>(std::cos(a * turn)); })},
      {"asin", plain([](F a) { return std::asin(a); })},
      {"acos", plain([](F a) { return std::acos(a); })},
      {"atan", plain([](F a) { return std::atan(a); })},
      {"atan2", plain([](F a, F b) { return std::atan2(a, b); })},
      {"sinh", plain([](F a) { return std::sinh(a); })},
      {"cosh", plain([](F a) { return std::cosh(a); })},
      {"tanh", plain([](F a) { return std::tanh(a); })},
      {"asinh", plain([](F a) { return std::asinh(a); })},
      {"acosh", plain([](F a) { return std::acosh(a); })},
      {"atanh", plain([](F a) { return std::atanh(a); })},
      {"tgamma", plain([](F a) { return std::tgamma(a); })},
      {"erf", plain([](F a) { return std::erf(a); })},
      {"erfc", plain([](F a) { return std::erfc(a); })},
  });
}

template <typename F> LanewiseTable makeFloatTable() {
  LanewiseTable table;
  addArithmetic<F>(table);
  addMaths<F>(table);
  if constexpr (std::is_same_v<F, double>)
    table.insert({
        {"from.half", plain([](uint32_t a) { return halfToDouble(a); })},
        {"from.bfloat", plain([](uint32_t a) { return bfloatToDouble(a); })},
        {"to.half", plain([](F a) { return doubleToHalf(a); })},
        {"to.bfloat", plain([](F a) { return doubleToBFloat(a); })},
        {"saturate", plain([](F a, F limit) {
           return std::isfinite(a) && std::fabs(a) > limit ? std::copysign(limit, a) : a;
         })},
        {"from.format", plain([](uint32_t a, uint32_t format) {
           return toDouble(static_cast<NumberFormat>(format), a);
         })},
        {"to.format", plain([](F a, uint32_t format) {
           return static_cast<uint32_t>(fromDouble(static_cast<NumberFormat>(format), a));
         })},
    });
  return table;
}

} // namespace

Lanewise floatOperation(std::string_view name, bool isWide) {
  static const LanewiseTable narrow = makeFloatTable<float>();
  static const LanewiseTable wide = makeFloatTable<double>();
  return lookUp(isWide ? wide : narrow, name);
}

} // namespace passtrace::gpu::ops
