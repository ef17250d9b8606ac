#pragma once

#include "analysis/compare/compile.h"

namespace passtrace {

/// How many loops of an LLVM function the loop vectoriser gave vector code, by the IR before and
/// after each of its steps. A vectorised epilogue is not another loop, and interleaving alone does
/// not count.
uint64_t countVectorisedLoops(Compile& compile, const Succession& succession);

} // namespace passtrace
