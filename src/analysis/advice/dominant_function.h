#pragma once

#include "analysis/advice/advice.h"
#include "analysis/advice/compile_times.h"

namespace passtrace {

/// `work` is the time of the whole compile.
std::optional<Advice> adviseOnDominantFunction(const Process& process,
                                               const FunctionTimes& functions, uint64_t work);

} // namespace passtrace
