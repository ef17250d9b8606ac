#pragma once

#include "analysis/blame/history.h"

namespace passtrace {

/// A function at each level that it was lowered to, with the lowest last. Or any other unit alone.
using Lowering = std::vector<Succession>;

/// In order of creation.
std::vector<Lowering> groupByLowering(const Process& process, std::vector<Succession> successions);

} // namespace passtrace
