#pragma once

#include "view/unit_groups.h"

namespace passtrace::view {

/// A step, or a version that no step made, in one group's pipeline.
struct PipelineRow {
  StepIndex step = noStep;
  /// What the step left, or else what it found. Null before there is any.
  const Version* version = nullptr;
  /// What `passtrace diff` compares that with, which for a step with steps inside it is what the
  /// first of those found. Null if there was nothing at that level.
  const Version* before = nullptr;
  /// The step made the version itself.
  bool madeIt = false;
  /// How many steps inside it changed the group.
  size_t changesInside = 0;
  /// It only holds other steps, or ran on a unit around the group's.
  bool isOuter = false;

  bool hasDiff() const { return madeIt || changesInside != 0; }
};

/// Each step that ran on the group or changed it, with the steps around those, in order of time.
std::vector<PipelineRow> rowsOf(const Process& process, const UnitGroup& group,
                                const std::vector<Version>& versions);

/// The groups that a step itself changed.
std::vector<const UnitGroup*> changedBy(const Process& process, const UnitGroups& groups,
                                        StepIndex step);
/// The same with those that steps inside it changed.
std::vector<const UnitGroup*> changedWithin(const Process& process, const UnitGroups& groups,
                                            StepIndex step);

/// Whose pipeline shows the step: its own unit's, unless it changed only others. May be null.
const UnitGroup* groupToOpen(const Process& process, const UnitGroups& groups, StepIndex index);

} // namespace passtrace::view
