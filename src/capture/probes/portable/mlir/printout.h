#pragma once

#include "capture/probes/portable/mlir/operation.h"

#include <string>

namespace passtrace::portable::mlir {

/// One operation as MLIR's own printer writes it in local scope, with locations. It is marked text:
/// see `format::appendMark`.
struct Printout {
  std::string_view text;
  /// It, or what one of its marks stands for, has the text that the filter asks for.
  bool hasFilterText = false;
  /// Where in the text each operation starts, if anyone watches them.
  std::span<const std::pair<Operation, size_t>> starts;
};

/// The lines of an operation that come before and after the operations in its one block.
struct Shell {
  std::string before;
  std::string after;
  /// The last of them is a terminator that does not print.
  bool hidesLast = false;
};

} // namespace passtrace::portable::mlir
