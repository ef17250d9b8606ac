#pragma once

// The calls that are left in an LLVM function when its compile ends.

#include "replay/rules/evidence.h"
#include "replay/rules/results.h"

namespace passtrace {

struct RemainingCall {
  std::string callee;
  /// " at a.c:3:5", or empty.
  std::string place;
};

/// The direct ones.
std::vector<RemainingCall> remainingCalls(CompileEvidence& evidence, UnitId function);

/// It also looks in the functions that this one calls, as far as its module defines them.
Judgement judgeBoundsChecks(CompileEvidence& evidence, UnitId function);

} // namespace passtrace
