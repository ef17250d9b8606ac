#include "gpu/simulate/machine/matrix_product.h"

#include "gpu/simulate/machine/wave.h"

#include <cmath>

namespace passtrace::gpu {
namespace {

void readMatrix(const MatrixOperand& operand, std::span<const Lanes> inputs,
                std::vector<double>& values) {
  values.resize(operand.elements.size());
  for (size_t index = 0; const Holder& holder : operand.elements) {
    const double value = toDouble(operand.format, inputs[holder.input][holder.lane]);
    values[index++] = operand.isNegated ? -value : value;
  }
  for (size_t index = 0; const Holder& holder : operand.scales) {
    const auto exponent = static_cast<int>(inputs[holder.input][holder.lane]);
    values[index] = exponent == 0xff ? NAN : std::ldexp(values[index], exponent - 127);
    ++index;
  }
}

void requireCopies(const Wave& wave, const Op* op, const MatrixOperand& operand, char name,
                   std::span<const Lanes> inputs) {
  for (const Holder& holder : operand.elements)
    for (unsigned lane = holder.lane + 16; lane < wave.laneCount; lane += 16)
      if (inputs[holder.input][lane] != inputs[holder.input][holder.lane])
        stopWave(wave, op,
                 fmt::format("lanes {} and {} hold different rows of {}, and this target's WMMA "
                             "needs them equal",
                             holder.lane, lane, name));
}

} // namespace

void MatrixProduct::operator()(Wave& wave, const Op* op, std::span<const Lanes> inputs,
                               std::span<Lanes> results) const {
  if (needsCopies) {
    requireCopies(wave, op, a, 'A', inputs);
    requireCopies(wave, op, b, 'B', inputs);
  }
  thread_local std::vector<double> left, right, sums;
  readMatrix(a, inputs, left);
  readMatrix(b, inputs, right);
  readMatrix(c, inputs, sums);
  const size_t width = columns;
  for (size_t row = 0; row < size_t{blocks} * rows; ++row)
    for (size_t k = 0; k < depth; ++k) {
      const double factor = left[row * depth + k];
      const double* __restrict others = &right[(row / rows * depth + k) * width];
      double* __restrict totals = &sums[row * width];
      // Any narrower product is exact as it is.
      if (a.format == NumberFormat::F64)
        for (size_t column = 0; column < width; ++column)
          totals[column] = std::fma(factor, others[column], totals[column]);
      else
        for (size_t column = 0; column < width; ++column)
          totals[column] += factor * others[column];
    }
  for (size_t index = 0; const Holder& holder : c.elements) {
    const double sum = sums[index++];
    results[holder.input][holder.lane] =
        fromDouble(c.format, saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum);
  }
}

} // namespace passtrace::gpu
