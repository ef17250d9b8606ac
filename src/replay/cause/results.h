#pragma once

#include "analysis/compare/function_rows.h"

namespace passtrace {

/// Gives the cause its `operations` and `diff`, from the function as A's pass and as B's leave it.
/// Where instructions differ, flags such as `nuw` are left out, as they differ on most lines
/// between versions of LLVM.
void compareResults(const Both<IrText>& results, Level level, Cause& cause);

} // namespace passtrace
