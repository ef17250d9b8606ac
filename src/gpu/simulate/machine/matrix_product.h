#pragma once

#include "gpu/simulate/machine/number_formats.h"
#include "gpu/simulate/machine/program.h"

namespace passtrace::gpu {

/// Where a wave holds one element of a matrix.
struct Holder {
  /// An index into the staged inputs.
  uint16_t input = 0;
  uint16_t lane = 0;
};

struct MatrixOperand {
  NumberFormat format{};
  /// By block, row and column.
  std::vector<Holder> elements;
  /// Empty, or an E8M0 factor for each element.
  std::vector<Holder> scales;
  bool isNegated = false;
};

/// D = A * B + C, for some independent blocks. D lies as C does, whose inputs come first.
struct MatrixProduct {
  unsigned rows = 0;
  unsigned columns = 0;
  unsigned depth = 0;
  unsigned blocks = 1;
  MatrixOperand a, b, c;
  bool saturates = false;
  /// Every 16 lanes must hold the same A and B, as on gfx11.
  bool needsCopies = false;

  /// Sums in double precision, and rounds once.
  void operator()(Wave& wave, const Op* op, std::span<const Lanes> inputs,
                  std::span<Lanes> results) const;
};

} // namespace passtrace::gpu
