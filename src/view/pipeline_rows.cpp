#include "view/pipeline_rows.h"

#include "analysis/queries/steps.h"

#include <algorithm>

namespace passtrace::view {
namespace {

/// By step: the versions that steps inside it made, in order.
using VersionsInside = std::unordered_map<StepIndex, std::vector<const Version*>>;

VersionsInside versionsInside(const Process& process, const std::vector<Version>& versions) {
  VersionsInside inside;
  for (const Version& version : versions)
    for (StepIndex step = version.change->step;
         step != noStep && (step = process.steps[step].parent) != noStep;)
      inside[step].push_back(&version);
  return inside;
}

/// By step: whether it only holds the others.
std::map<StepIndex, bool> stepsAround(const Process& process, const UnitGroup& group) {
  std::map<StepIndex, bool> steps;
  for (StepIndex step : selectSteps(process, {.unit = symbolOf(process, group)}, group.units())) {
    steps[step] = process.pass(process.steps[step].pass).container;
    do
      step = process.steps[step].parent;
    while (step != noStep && steps.emplace(step, true).second);
  }
  return steps;
}

/// An import may learn what a step left, but not that the step alone made it. `diff` shows it
/// there.
StepIndex stepThatLeft(const Process& process, const std::map<StepIndex, bool>& steps,
                       const Version& version) {
  if (version.change->step != noStep || !version.previous)
    return version.change->step;
  for (const auto& [index, isOuter] : steps)
    if (const Step& step = process.steps[index];
        !isOuter && step.before < version.moment && version.moment <= step.after)
      return index;
  return noStep;
}

std::vector<const UnitGroup*> groupsOf(const UnitGroups& groups, std::span<const UnitId> units) {
  std::vector<const UnitGroup*> found;
  for (const UnitId unit : units)
    if (const UnitGroup* group = groups.of(unit))
      found.push_back(group);
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

} // namespace

std::vector<PipelineRow> rowsOf(const Process& process, const UnitGroup& group,
                                const std::vector<Version>& versions) {
  VersionsInside inside = versionsInside(process, versions);
  const auto withDiff = [&](PipelineRow row) {
    const std::vector<const Version*>& nested = inside[row.step];
    const auto first = std::ranges::find(nested, row.version->succession, &Version::succession);
    const std::optional<size_t> before = (first != nested.end() ? *first : row.version)->previous;
    row.before = before ? &versions[*before] : nullptr;
    row.changesInside = nested.size();
    return row;
  };

  std::vector<std::pair<Moment, PipelineRow>> rows;
  std::map<StepIndex, bool> steps = stepsAround(process, group);
  for (const Version& version : versions) {
    const StepIndex step = stepThatLeft(process, steps, version);
    rows.emplace_back(version.moment,
                      withDiff({.step = step, .version = &version, .madeIt = true}));
    steps.erase(step);
  }
  for (const auto& [step, isOuter] : steps) {
    const Moment moment = process.steps[step].before;
    const auto next = std::ranges::upper_bound(versions, moment, {}, &Version::moment);
    PipelineRow row{step, next != versions.begin() ? &next[-1] : nullptr};
    if (const auto nested = inside.find(step); nested != inside.end())
      row = withDiff({step, nested->second.back()});
    row.isOuter = isOuter;
    rows.emplace_back(moment, row);
  }
  std::ranges::stable_sort(rows, {}, &std::pair<Moment, PipelineRow>::first);
  std::vector<PipelineRow> ordered;
  ordered.reserve(rows.size());
  for (const auto& [moment, row] : rows)
    ordered.push_back(row);
  return ordered;
}

std::vector<const UnitGroup*> changedBy(const Process& process, const UnitGroups& groups,
                                        StepIndex step) {
  std::vector<UnitId> units;
  for (const Change* change : StepRow{process, step}.changes())
    units.push_back(change->unit);
  return groupsOf(groups, units);
}

std::vector<const UnitGroup*> changedWithin(const Process& process, const UnitGroups& groups,
                                            StepIndex step) {
  return process.steps[step].changedInside ? groupsOf(groups, unitsChangedBy(process, step))
                                           : changedBy(process, groups, step);
}

const UnitGroup* groupToOpen(const Process& process, const UnitGroups& groups, StepIndex index) {
  const UnitId unit = process.steps[index].unit;
  const std::vector<UnitId>& members = process.unit(unit).members;
  const UnitGroup* own = groups.of(members.empty() ? unit : members.front());
  const std::vector<const UnitGroup*> changed = changedWithin(process, groups, index);
  if (changed.empty() || std::ranges::find(changed, own) != changed.end())
    return own;
  return changed[0];
}

} // namespace passtrace::view
