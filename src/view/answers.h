#pragma once

// The JSON for the requests about one process. viewer/src/data/types.ts describes each answer.

#include "view/sources.h"
#include "view/unit_groups.h"

namespace passtrace::view {

/// The steps that ran on the group or changed it, and the IR that it started from.
std::string pipelineAnswer(const Process& process, const UnitGroups& groups,
                           const UnitGroup& group);

/// The steps of that answer, in order of start.
std::vector<StepIndex> stepsOf(const Process& process, const UnitGroup& group);

/// The groups that a step itself changed.
std::vector<const UnitGroup*> changedBy(const Process& process, const UnitGroups& groups,
                                        StepIndex step);
std::string changesAnswer(const Process& process, const UnitGroups& groups, StepIndex step);

struct DiffAnswer {
  std::string json;
  /// Whether debug information was taken out.
  bool hidSome = false;
};

enum class DebugInfo : uint8_t { Hide, Show };

DiffAnswer diffAnswer(IrStore& store, const Version& version, DebugInfo debugInfo);

/// The life of each line that the group ever had. Adds the files that it names to `sources`.
std::string historyAnswer(IrStore& store, const UnitGroup& group, SourceFiles& sources);

} // namespace passtrace::view
