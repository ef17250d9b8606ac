#pragma once

#include "support/json.h"

namespace passtrace {

/// A place in the compiler's own code.
struct CompilerFrame {
  /// Without parameters. Empty if no symbol holds the address.
  std::string function;
  /// Empty, and 0, without debug information.
  std::string file;
  uint32_t line = 0;
  /// The program or library, and the address in it.
  std::string library;
  uint64_t address = 0;
};

/// The code that added, changed or removed a line of IR.
struct Origin {
  /// The class of the MLIR pattern that was being applied, or a fold. May be empty.
  std::string pattern;
  /// The function that did it, and then its callers up to the pass. Builders, rewriters and the
  /// IR's own classes are left out.
  std::vector<CompilerFrame> stack;
};

/// `InstCombinerImpl::visitUDiv (InstCombineMulDivRem.cpp:1742)`
std::string describe(const Origin& origin);

void writeJson(Json& json, const CompilerFrame& frame);
void writeJson(Json& json, const Origin& origin);

} // namespace passtrace
