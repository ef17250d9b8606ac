#pragma once

#include "model/ir_store.h"

namespace passtrace {

/// What surrounds MLIR's top-level operation. Operations are stored one by one, so only the reader
/// knows which aliases and resources a file needs, and what MLIR would call them.
struct MlirFile {
  /// The fragments that define aliases, in the order in which they print.
  std::vector<FragmentId> aliases;
  std::unordered_map<FragmentId, std::string> names;
  /// The fragments that define resources, by dialect.
  std::map<std::string_view, std::vector<FragmentId>> resources;

  std::string_view nameOf(FragmentId alias) const;
};

MlirFile planMlirFile(IrStore& store, UnitId root, Moment moment, bool withEmbedded);

} // namespace passtrace
