#include "analysis/queries/damage.h"
#include "analysis/queries/selection.h"
#include "analysis/queries/steps.h"
#include "format/unknown_size.h"
#include "replay/engine/fill.h"
#include "support/text.h"
#include "view/answers.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::view {
namespace {

std::string_view titleOf(Level level) {
  switch (level) {
  case Level::Llvm: return "LLVM IR";
  case Level::Mir: return "MIR";
  case Level::Mlir: return "MLIR";
  case Level::Asm: return "assembly";
  default: return "IR";
  }
}

class PipelineWriter {
public:
  PipelineWriter(const Process& process, const UnitGroups& groups, const UnitGroup& group)
      : process_(process), groups_(groups), group_(group), focus_(group.units()),
        versions_(versionsOf(process, group)), whyNoIr_(whyNoIr(process)) {}

  std::string write(const std::optional<std::string>& damage) && {
    const Unit& unit = process_.unit(group_.first());
    json_.beginObject()
        .field("key", keyOf(process_, group_))
        .field("process", process_.index)
        .field("symbol", symbolOf(process_, group_))
        .field("name", displayName(unit, symbolOf(process_, group_)))
        .field("kind", unit.kind)
        .field("file", process_.fileOf(group_.first()))
        .field("damage", damage)
        .field("awaits_replay", awaitsReplay(process_));
    json_.key("steps").beginArray();
    for (const PipelineRow& row : rowsOf(process_, group_, versions_))
      writeRow(row);
    return json_.endArray().endObject().take();
  }

private:
  Level levelOf(const Version& version) const { return process_.unit(version.change->unit).level; }

  void writeRow(const PipelineRow& row) {
    json_.beginObject();
    if (row.step != noStep)
      writeStep(row);
    else
      json_.field("pass", row.before == nullptr ? "(input)" : "(unrecorded)")
          .field("changed", true);
    if (const std::string note = noteOn(row); !note.empty())
      json_.field("note", note);
    if (row.version != nullptr) {
      json_.field("version", row.version->name).field("level", nameOf(levelOf(*row.version)));
      if (row.before != nullptr)
        json_.field("before", row.before->name);
      if (row.hasDiff() && row.step != noStep)
        json_.field("has_diff", true);
      if (row.madeIt)
        json_.field("moment", static_cast<uint32_t>(row.version->moment));
      if (row.version->change->size != format::unknownSize && levelOf(*row.version) != Level::Asm)
        json_.field("size", row.version->change->size);
    }
    json_.endObject();
  }

  void writeStep(const PipelineRow& row) {
    const StepRow shared{process_, row.step, focus_};
    const Step& step = shared.step();
    const bool isOwn = groups_.of(step.unit) == &group_ && !process_.unit(step.unit).isPart;
    const std::vector<const UnitGroup*> changed = changedBy(process_, groups_, row.step);
    json_.field("step", static_cast<uint64_t>(process_.idOf(row.step)))
        .field("pass", process_.pass(step.pass).name)
        .field("on", isOwn ? std::nullopt : std::optional(process_.labelAt(step.unit, step.before)))
        .field("status", nameOf(step.status))
        .field("changed", shared.changed())
        .field("others", changed.size() - std::ranges::count(changed, &group_))
        .field("at_least", bool{step.atLeast})
        .field("self_ns", step.selfTime())
        .field("alloc_bytes", step.hasMemory ? std::optional(step.memory.bytes) : std::nullopt);
    if (row.madeIt)
      json_.field("size_change", shared.sizeChange());
    if (step.changedInside)
      json_.field("changed_inside", true);
    if (row.isOuter)
      json_.field("outer", true);
  }

  std::string noteOn(const PipelineRow& row) const {
    if (row.step == noStep)
      return row.before != nullptr             ? "this changed where no step was recorded"
             : row.version != versions_.data() ? fmt::format("its {}, which no recorded step made",
                                                             titleOf(levelOf(*row.version)))
                                               : "";
    const Step& step = process_.steps[row.step];
    const std::string what = describeVersion(row);
    if (step.status == StepStatus::Unfinished)
      return "this step did not finish; " + (row.version != nullptr && !row.hasDiff()
                                                 ? "below is the IR that it was given"
                                                 : what);
    if (step.status == StepStatus::Failed)
      return "this step failed" + (what.empty() ? "" : "; " + what);
    return step.skipped ? "the pass was skipped" : what;
  }

  std::string describeVersion(const PipelineRow& row) const {
    const Step& step = process_.steps[row.step];
    const std::optional<bool> changed = StepRow{process_, row.step, focus_}.changed();
    if (row.version == nullptr)
      return versions_.empty() || !step.irWatched ? "the IR was not kept: " + whyNoIr_
                                                  : "the unit did not exist yet";
    if (!row.hasDiff() && changed != false)
      return fmt::format("the IR of this step was not kept: {}; below is the last version that was",
                         whyNoIr_);
    if (!row.hasDiff())
      return row.version->unit == UnitId::None ? "the unit was gone by then"
                                               : "this step left the unit as it was";
    const std::string inside = plural(row.changesInside, "step") + " inside it";
    if (row.before == nullptr)
      return fmt::format("{} made its {}", row.madeIt ? "this step" : "a step inside this one",
                         titleOf(levelOf(*row.version)));
    if (row.version->unit == UnitId::None && row.madeIt)
      return "this step deleted the unit" +
             (row.changesInside != 0 ? fmt::format(", after {} had changed it", inside) : "");
    if (row.madeIt && row.version->change->step == noStep && changed != true)
      return std::string(inexactDiffNote);
    if (row.changesInside == 0)
      return "";
    if (!step.irWatched && !row.madeIt && !step.outputKnown)
      return fmt::format("the IR of this step was not kept: {}; below is all that changed from the "
                         "first to the last of {} whose IR was",
                         whyNoIr_, inside);
    return fmt::format("below is what {}{} changed", row.madeIt ? "this step and " : "", inside);
  }

  const Process& process_;
  const UnitGroups& groups_;
  const UnitGroup& group_;
  const std::vector<UnitId> focus_;
  const std::vector<Version> versions_;
  const std::string whyNoIr_;
  Json json_;
};

} // namespace

std::string pipelineAnswer(const Recording& recording, const Process& process,
                           const UnitGroups& groups, const UnitGroup& group) {
  return PipelineWriter(process, groups, group).write(damageWarning(recording, process));
}

std::string changesAnswer(const Process& process, const UnitGroups& groups, StepIndex step) {
  Json json;
  json.beginObject().key("rows").beginArray();
  for (const UnitGroup* group : changedWithin(process, groups, step))
    json.beginObject()
        .field("key", keyOf(process, *group))
        .field("name", displayName(process.unit(group->first()), symbolOf(process, *group)))
        .field("kind", process.unit(group->first()).kind)
        .endObject();
  return json.endArray().endObject().take();
}

std::string openingsAnswer(const Process& process, const UnitGroups& groups) {
  Json json;
  json.beginObject().key("keys").beginArray();
  for (const UnitGroup& group : groups.all())
    json.value(keyOf(process, group));
  json.endArray().key("steps").beginArray();
  for (StepIndex step = 0; step < process.steps.size(); ++step) {
    const UnitGroup* group = groupToOpen(process, groups, step);
    json.value(group != nullptr ? group - groups.all().data() : -1);
  }
  return json.endArray().endObject().take();
}

} // namespace passtrace::view
