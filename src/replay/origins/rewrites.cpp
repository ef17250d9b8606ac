#include "replay/origins/rewrites.h"

#include "analysis/queries/step_diff.h"
#include "ir/elision.h"

#include <algorithm>

namespace passtrace {
namespace {

/// A rewrite goes by what it took away, or else by what it put first.
void addUnit(std::vector<DiffRewrite>& rewrites, const DiffRewrite& whole) {
  constexpr uint32_t afterAll = UINT32_MAX;
  std::map<uint32_t, std::vector<RewrittenLine>> parts;
  for (const RewrittenLine& line : whole.lines)
    parts[line.origin ? line.origin->rewrite : afterAll].push_back(line);
  for (auto& [key, lines] : parts) {
    const auto removed = std::ranges::find(lines, false, &RewrittenLine::isAdded);
    std::optional<Origin> origin = (removed != lines.end() ? *removed : lines.front()).origin;
    rewrites.push_back({whole.label, whole.unit, whole.level,
                        static_cast<uint32_t>(rewrites.size() + 1), std::move(origin),
                        std::move(lines)});
  }
}

/// Lowering puts `llvm.func @f` in the place of `func.func @f`, and each rewrite has lines in both.
std::vector<DiffRewrite> joinSuccessors(std::vector<DiffRewrite> units) {
  const auto hasOnly = [](const DiffRewrite& unit, bool isAdded) {
    return std::ranges::count(unit.lines, !isAdded, &RewrittenLine::isAdded) == 0;
  };
  std::vector<DiffRewrite> joined;
  std::map<std::pair<Level, std::string>, size_t> emptied;
  for (DiffRewrite& unit : units) {
    const auto earlier = emptied.extract({unit.level, unit.unit});
    if (earlier && hasOnly(unit, /*isAdded=*/true)) {
      DiffRewrite& both = joined[earlier.mapped()];
      both.label = unit.label;
      std::ranges::move(unit.lines, std::back_inserter(both.lines));
      continue;
    }
    if (!unit.unit.empty() && hasOnly(unit, /*isAdded=*/false))
      emptied[{unit.level, unit.unit}] = joined.size();
    joined.push_back(std::move(unit));
  }
  return joined;
}

} // namespace

SplitDiff splitIntoRewrites(const Recording& recording, IrStore& store, StepIndex step,
                            const std::optional<std::string>& unit, const AskToRun& ask,
                            std::optional<uint64_t> elementLimit) {
  std::vector<DiffRewrite> units;
  std::vector<OriginQuestion> questions;
  for (const auto& [before, after] : sidesOfStep(store, step, unit)) {
    UnitDiff diff = diffUnit(store, before, after);
    if (elementLimit)
      for (IrText* text : {&diff.before, &diff.after})
        ir::elideLargeConstants(*text, diff.level, *elementLimit);
    units.push_back(
        {diff.labelAfter.empty() ? diff.labelBefore : diff.labelAfter, diff.unit, diff.level});
    DiffRewrite& whole = units.back();
    for (const ir::DiffLine& line : diff.lines) {
      if (line.kind == ir::DiffLine::Same)
        continue;
      const bool isAdded = line.kind == ir::DiffLine::Added;
      const UnitAt side = isAdded ? after : before;
      const uint32_t place = isAdded ? line.after : line.before;
      whole.lines.push_back({isAdded, diff.textOf(line), place + 1});
      questions.push_back(
          {store.process().idOf(step),
           {side.unit, side.moment, (isAdded ? diff.after : diff.before)[place].index},
           isAdded ? LineEvent::Added : LineEvent::Removed});
    }
  }

  const Origins origins(recording, questions, ask);
  SplitDiff result{.notes = origins.notes()};
  auto question = questions.begin();
  for (DiffRewrite& whole : units)
    for (RewrittenLine& line : whole.lines)
      line.origin = origins.of(*question++);
  for (const DiffRewrite& whole : joinSuccessors(std::move(units)))
    addUnit(result.rewrites, whole);
  return result;
}

void writeJson(Json& json, const RewrittenLine& line) {
  json.beginObject()
      .field("event", nameOf(line.isAdded ? LineEvent::Added : LineEvent::Removed))
      .field("line", line.number)
      .field("text", line.text)
      .field("origin", line.origin ? std::optional(nameOf(*line.origin)) : std::nullopt)
      .endObject();
}

void writeJson(Json& json, const DiffRewrite& rewrite) {
  json.beginObject()
      .field("unit", rewrite.unit)
      .field("level", nameOf(rewrite.level))
      .field("rewrite", rewrite.number);
  writeOriginFields(json, rewrite.origin);
  json.field("lines", rewrite.lines).endObject();
}

} // namespace passtrace
