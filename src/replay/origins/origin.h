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
  /// The function that did it, and then its callers up to the pass or the pattern. Builders,
  /// rewriters and the IR's own classes are left out.
  std::vector<CompilerFrame> stack;
  /// The same for the lines of one rewrite, and higher for a later one of the same compile.
  uint32_t rewrite = 0;
};

/// The pattern, or `InstCombinerImpl::visitUDiv`, or `libLLVM.so.22.1+0x2f1c3a0`.
std::string nameOf(const Origin& origin);
/// The name, and whatever else helps to find the code.
std::string describe(const Origin& origin);

void writeJson(Json& json, const CompilerFrame& frame);
/// Adds `origin`, `origin_file`, `origin_line` and `origin_stack` to an open object.
void writeOriginFields(Json& json, const std::optional<Origin>& origin);

} // namespace passtrace
