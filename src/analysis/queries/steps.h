#pragma once

#include "analysis/queries/register_pressure.h"
#include "model/recording.h"
#include "support/json.h"

namespace passtrace {

struct StepQuery {
  /// Steps on this unit, and other steps that changed it.
  std::optional<std::string> unit;
  std::optional<std::string> pass;
  /// Steps whose file has this in its name.
  std::optional<std::string> file;
  /// Only steps that themselves changed IR: that of `unit`, if there is one.
  bool changed = false;
};

/// One step, with the process that explains it.
struct StepRow {
  const Process& process;
  StepIndex index;
  /// The units that the query named, ascending. Empty if it named none.
  std::span<const UnitId> focus;
  /// Only in a compile for AMDGPU.
  std::optional<PressureChange> pressure;

  const Step& step() const { return process.steps[index]; }
  /// The changes that the step itself made.
  std::vector<const Change*> changes() const;
  /// Whether it changed the focus, or anything if there is none. Empty if that is not known.
  std::optional<bool> changed() const;
  /// The size in which it left the focus, or else its own unit.
  std::optional<uint32_t> size() const;
  /// What it added to the focus, or to all units if there is none, less what it removed.
  std::optional<int64_t> sizeChange() const;
};

void writeJson(Json& json, const StepRow& row);

/// The matching steps of one process, in order of start.
std::vector<StepIndex> selectSteps(const Process& process, const StepQuery& query,
                                   std::span<const UnitId> focus);

/// Visits the matching steps in order of id. Throws an Error for an unknown unit or pass.
void forEachStep(const Recording& recording, const StepQuery& query,
                 const std::function<void(const StepRow&)>& visit);

} // namespace passtrace
