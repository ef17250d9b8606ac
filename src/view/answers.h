#pragma once

// The JSON for the requests about one process. viewer/src/data/types.ts describes each answer.

#include "analysis/lineage/recorded_links.h"
#include "view/pipeline_rows.h"
#include "view/sources.h"

namespace passtrace::view {

/// The steps that ran on the group or changed it, and the IR that it started from.
std::string pipelineAnswer(const Recording& recording, const Process& process,
                           const UnitGroups& groups, const UnitGroup& group);

/// The groups that a step changed, itself or by the steps inside it.
std::string changesAnswer(const Process& process, const UnitGroups& groups, StepIndex step);

/// For each step, the group whose pipeline shows it.
std::string openingsAnswer(const Process& process, const UnitGroups& groups);

struct DiffAnswer {
  std::string json;
  /// Whether debug information was taken out.
  bool hidSome = false;
};

enum class DebugInfo : uint8_t { Hide, Show };

/// With no `before`, all of the version is new.
DiffAnswer diffAnswer(IrStore& store, const Version* before, const Version& version,
                      DebugInfo debugInfo);

/// The life of each line that the group ever had. Adds the files that it names to `sources`.
std::string historyAnswer(IrStore& store, const RecordedLinks& links, const UnitGroup& group,
                          SourceFiles& sources);

} // namespace passtrace::view
