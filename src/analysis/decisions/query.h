#pragma once

#include "analysis/decisions/outcomes.h"
#include "model/recording.h"
#include "support/name_filter.h"

namespace passtrace {

/// What decisions of one kind must share to be one row.
enum class DecisionGrouping : uint8_t {
  /// Pass, name, message and source location. A pattern is one row wherever it applied.
  Message,
  /// The same within one step, and for patterns too. Rows come in order of step.
  Step,
  /// Pass and name.
  Name,
  Pass,
  Unit,
  File,
};

struct DecisionQuery {
  DecisionGrouping grouping = DecisionGrouping::Message;
  NameFilter kinds;
  NameFilter names;
  /// Matches a pass by either name, or a remark's category.
  NameFilter passes;
  NameFilter units;
  NameFilter files;
  /// Only decisions on a line of the file whose path ends with these components.
  std::string source;
  std::optional<uint32_t> line;
  /// This step and those nested in it.
  std::optional<StepId> step;
};

struct DecisionReport {
  /// Patterns that keep firing first, and then the largest count.
  std::vector<DecisionRow> rows;
  /// Whether the recording has any decisions, selected or not.
  bool recorded = false;
  /// LLVM remarks from compiles in which none had a source location.
  uint64_t withoutLineTables = 0;
  std::vector<Caveat> caveats;
};

DecisionReport findDecisions(const Recording& recording, const DecisionQuery& query);
/// The same for one loaded process.
DecisionReport findDecisions(const Decisions& decisions, const DecisionQuery& query,
                             const Achievements& atLinkTime = {});

/// A linker optimises the very functions that the compilers before it emitted.
Achievements findLinkTimeAchievements(const Recording& recording);

} // namespace passtrace
