#pragma once

#include "gpu/report/dispatch.h"

namespace passtrace::cli {

/// `limit` is the most rows of each table.
void printDispatch(const gpu::Dispatch& dispatch, size_t limit);

/// For standard error: the explanation, and how often it applies.
std::string describeCaveat(const Caveat& caveat);

} // namespace passtrace::cli
