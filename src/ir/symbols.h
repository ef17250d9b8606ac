#pragma once

#include <string_view>
#include <vector>

namespace passtrace::ir {

/// Each `@name` or `@"name"` in a line of LLVM IR or MLIR, without the `@` and the quotes.
std::vector<std::string_view> symbolsIn(std::string_view line);

} // namespace passtrace::ir
