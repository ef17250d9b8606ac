#pragma once

#include "model/ir_store.h"
#include "replay/origins/origins.h"

namespace passtrace {

struct RewrittenLine {
  bool isAdded = false;
  std::string text;
  /// Its number in the unit's text, from 1: after the step if it was added, and else before.
  uint32_t number = 0;
  std::optional<Origin> origin;
};

/// The lines of a step's diff that one rewrite is behind, in one unit.
struct DiffRewrite {
  /// `function @f`, and its symbol.
  std::string label;
  std::string unit;
  Level level{};
  /// From 1 within the step, in order of time.
  uint32_t number = 0;
  /// Empty for the last of a unit, which has the lines that have none.
  std::optional<Origin> origin;
  std::vector<RewrittenLine> lines;
};

struct SplitDiff {
  std::vector<DiffRewrite> rewrites;
  std::set<std::string> notes;
};

/// Replays the step, and splits its diff. Each line that differs is in exactly one rewrite.
/// Constants with more elements than the limit are elided.
SplitDiff splitIntoRewrites(const Recording& recording, IrStore& store, StepIndex step,
                            const std::optional<std::string>& unit, const AskToRun& ask,
                            std::optional<uint64_t> elementLimit = {});

void writeJson(Json& json, const RewrittenLine& line);
void writeJson(Json& json, const DiffRewrite& rewrite);

} // namespace passtrace
