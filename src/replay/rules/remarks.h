#pragma once

// What the vectoriser and the inliner said.

#include "ir/locations.h"
#include "replay/rules/evidence.h"
#include "replay/rules/results.h"

namespace passtrace {

/// A loop or a call, and what became of it.
struct RemarkedPlace {
  bool succeeded = false;
  ir::SourceLocation location;
  /// Empty for a loop.
  std::string callee;
  std::string reason;
  std::optional<StepId> step;
  std::string pass;
};

/// By the file that was compiled, and then by the function's `sourceSymbol`.
using FunctionRemarks = std::map<std::string, std::vector<RemarkedPlace>, std::less<>>;
std::map<std::string, FunctionRemarks> readRemarks(CompileEvidence& evidence);

std::vector<RemarkedPlace> remarksOf(std::string_view function,
                                     std::initializer_list<const FunctionRemarks*> remarks);

/// For `Vectorised` and `MinVectorised`.
Judgement judgeLoops(const Rule& rule, std::span<const RemarkedPlace> remarks);

/// Whether a callee that the rule names was inlined into the function, or into what was.
bool wasInlined(const Rule& rule, std::string_view function,
                std::initializer_list<const FunctionRemarks*> remarks);

} // namespace passtrace
