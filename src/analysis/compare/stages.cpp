#include "analysis/compare/stages.h"

#include "analysis/compare/references.h"
#include "format/checksum.h"
#include "ir/align.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

constexpr size_t partingsMarked = 3;

/// The step itself, or the manager of the loop passes that it is among.
StepIndex stageStepOf(const Process& process, StepIndex step) {
  const UnitId owner = process.ownerOf(process.steps[step].unit);
  for (StepIndex i = step; i != noStep && process.ownerOf(process.steps[i].unit) == owner;
       i = process.steps[i].parent)
    if (const std::string& name = process.pass(process.steps[i].pass).name;
        name == "FunctionToLoopPassAdaptor" || name == "Loop Pass Manager")
      return i;
  return step;
}

void addToLabel(std::string& label, std::string_view pass) {
  if (!contains(", " + label + ",", fmt::format(", {},", pass)))
    (label += label.empty() ? "" : ", ") += pass;
}

/// With their times, and nothing yet of sizes.
std::map<StepIndex, Stage> stagesByStep(const Compile& compile, const Compile::Levels& levels) {
  const Process& process = compile.process;
  std::set<StepIndex> steps;
  Succession own;
  for (const auto& [level, succession] : levels) {
    std::ranges::copy(compile.pipelineOf(*succession), std::inserter(steps, steps.end()));
    own.insert(own.end(), succession->begin(), succession->end());
  }
  std::map<StepIndex, Stage> stages;
  for (const StepIndex index : steps) {
    const Step& step = process.steps[index];
    if (process.pass(step.pass).level == Level::Frontend || compile.isLeftOut(index))
      continue;
    const StepIndex first = stageStepOf(process, index);
    const Step& whole = process.steps[first];
    Stage& stage =
        stages
            .try_emplace(first, Stage{.step = first,
                                      .name = process.pass(whole.pass).name,
                                      .before = whole.before,
                                      .after = whole.after,
                                      .isInterprocedural = readsOtherUnits(process, step, own)})
            .first->second;
    if (step.timed && std::ranges::count(own, process.ownerOf(step.unit)) != 0)
      stage.time = stage.time.value_or(0) + step.self;
  }
  return stages;
}

/// How much of the final gap each row opens. It counts for little if later rows close it again, as
/// the coalescer removes the copies that the two-address pass adds.
std::vector<int64_t> lastingGaps(const PairedPipelines& pipelines) {
  std::vector<int64_t> gaps{0};
  for (size_t row = 0; row < pipelines.rows.size(); ++row)
    gaps.push_back(gaps.back() + pipelines.gapAt(row));
  const int64_t sign = gaps.back() < 0 ? -1 : 1;
  std::vector<int64_t> opened(pipelines.rows.size());
  int64_t least = INT64_MAX;
  for (size_t row = opened.size(); row-- > 0;) {
    const int64_t before = std::max<int64_t>(sign * gaps[row], 0);
    least = std::min(least, sign * gaps[row + 1]);
    opened[row] =
        std::max<int64_t>(std::min(sign * gaps[row + 1] - before, 4 * (least - before)), 0);
  }
  return opened;
}

} // namespace

std::vector<Stage> stagesOf(const Compile& compile, const Compile::Levels& levels) {
  const Process& process = compile.process;
  std::map<StepIndex, Stage> byStep = stagesByStep(compile, levels);
  std::vector<Stage> stages;
  int64_t size = 0;
  Moment first = process.lastMoment();
  Level above{};
  for (const auto& [state, level] : compile.sizedStatesOf(levels)) {
    const int64_t growth = compile.sizeOf(state) - std::exchange(size, compile.sizeOf(state));
    const bool isFirst = first == process.lastMoment();
    const bool isTranslation = std::exchange(above, level) == Level::Mlir && level == Level::Llvm;
    const auto stage =
        state.author == noStep ? byStep.end() : byStep.find(stageStepOf(process, state.author));
    first = std::min(first, stage != byStep.end() ? stage->second.before : state.moment);
    if (stage != byStep.end()) {
      stage->second.growth += growth;
      stage->second.level = level;
      if (growth != 0)
        addToLabel(stage->second.label, process.pass(process.steps[state.author].pass).name);
    } else if (isFirst || isTranslation || growth != 0) {
      stages.push_back({.name = isFirst         ? "(input)"
                                : isTranslation ? translationStage
                                                : "(between steps)",
                        .level = level,
                        .before = state.moment,
                        .after = state.moment,
                        .growth = growth});
    }
  }
  for (auto& [step, stage] : byStep)
    if (stage.before >= first)
      stages.push_back(std::move(stage));
  std::ranges::stable_sort(stages, {}, &Stage::before);

  size = 0;
  Level level{};
  for (Stage& stage : stages) {
    stage.size = size += stage.growth;
    stage.level = level = stage.level != Level{} ? stage.level : level;
  }
  return stages;
}

PairedPipelines::PairedPipelines(Both<Compile*> compiles, const Both<Compile::Levels>& levels)
    : compiles(compiles), levels(levels) {
  Both<std::vector<uint64_t>> names;
  for (const size_t side : {0, 1}) {
    stages[side] = stagesOf(*compiles[side], levels[side]);
    for (const Stage& stage : stages[side])
      names[side].push_back(format::hashBytes(stage.name));
  }
  Both<size_t> next{};
  const auto addUnmatched = [&](size_t endA, size_t endB) {
    for (; next[0] < endA; ++next[0])
      rows.push_back({&stages[0][next[0]], nullptr});
    for (; next[1] < endB; ++next[1])
      rows.push_back({nullptr, &stages[1][next[1]]});
  };
  for (const ir::Match match : ir::alignSequences(names[0], names[1])) {
    addUnmatched(match.before, match.after);
    rows.push_back({&stages[0][next[0]++], &stages[1][next[1]++]});
  }
  addUnmatched(stages[0].size(), stages[1].size());
}

std::string PairedPipelines::labelAt(size_t row) const {
  std::string label;
  for (const Stage* stage : rows[row])
    if (stage != nullptr && stage->label != stage->name && !stage->label.empty())
      for (const std::string_view pass : split(stage->label, ','))
        addToLabel(label, trim(pass));
  return label.empty() ? std::string(anyAt(row).name) : label;
}

Both<std::optional<StepId>> PairedPipelines::stepsAt(size_t row) const {
  Both<std::optional<StepId>> steps;
  for (const size_t side : {0, 1})
    if (const Stage* stage = rows[row][side]; stage != nullptr && stage->step != noStep)
      steps[side] = compiles[side]->process.idOf(stage->step);
  return steps;
}

Moment PairedPipelines::momentBefore(size_t row, size_t side) const {
  for (const StagePair& pair : std::span(rows).subspan(row))
    if (pair[side] != nullptr)
      return pair[side]->before;
  return compiles[side]->process.lastMoment();
}

UnitId PairedPipelines::unitBefore(size_t row, size_t side) const {
  return compiles[side]->unitAt(levels[side], momentBefore(row, side));
}

std::optional<size_t> rowToExplain(const PairedPipelines& pipelines, Measure order) {
  if (order == Measure::Time || pipelines.rows.empty())
    return std::nullopt;
  std::vector<int64_t> anyGaps;
  for (size_t row = 0; row < pipelines.rows.size(); ++row) {
    const std::string_view name = pipelines.anyAt(row).name;
    if (anyGaps.emplace_back(std::abs(pipelines.gapAt(row))) != 0 &&
        ((order == Measure::VectorLoops && name == "LoopVectorizePass") ||
         (order == Measure::Spills && name.ends_with("Register Allocator"))))
      return row;
  }
  std::vector<int64_t> gaps = lastingGaps(pipelines);
  if (std::ranges::max(gaps) == 0)
    gaps = anyGaps;
  const int64_t most = std::ranges::max(gaps);
  if (most == 0)
    return std::nullopt;
  return std::ranges::find_if(gaps, [&](int64_t gap) { return 3 * gap >= most; }) - gaps.begin();
}

std::vector<CurvePoint> curveOf(const PairedPipelines& pipelines, Measure order) {
  std::vector<CurvePoint> curve;
  for (size_t row = 0; row < pipelines.rows.size(); ++row) {
    CurvePoint point{pipelines.labelAt(row), pipelines.anyAt(row).level, pipelines.stepsAt(row),
                     curve.empty() ? Both<int64_t>{} : curve.back().size};
    for (const size_t side : {0, 1})
      if (const Stage* stage = pipelines.rows[row][side]) {
        point.size[side] = stage->size;
        point.growth[side] = stage->growth;
        point.time[side] = stage->time;
      }
    curve.push_back(std::move(point));
  }
  const std::vector<int64_t> lasting = lastingGaps(pipelines);
  const auto gapOf = [&](const CurvePoint& point) -> std::pair<int64_t, int64_t> {
    if (point.parting != 0)
      return {};
    if (order == Measure::Time)
      return {std::abs(static_cast<int64_t>(point.time[1].value_or(0) - point.time[0].value_or(0))),
              0};
    return {lasting[&point - curve.data()], std::abs(point.growth[1] - point.growth[0])};
  };
  for (uint32_t place = 1; place <= partingsMarked; ++place)
    if (const auto most = std::ranges::max_element(curve, {}, gapOf);
        most != curve.end() && gapOf(*most) != std::pair<int64_t, int64_t>())
      most->parting = place;
  std::erase_if(curve, [](const CurvePoint& point) {
    return point.growth == Both<int64_t>{} && point.parting == 0;
  });
  return curve;
}

} // namespace passtrace
