#include "analysis/queries/step_diff.h"

#include "analysis/queries/block_changes.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace {
namespace {

char markerOf(ir::DiffLine::Kind kind) {
  return kind == ir::DiffLine::Same ? ' ' : kind == ir::DiffLine::Removed ? '-' : '+';
}

/// "12,3": the first line, from 1, and how many. An empty range names the line before it.
std::string rangeOf(std::span<const ir::DiffLine> hunk, uint32_t start, ir::DiffLine::Kind absent) {
  const size_t count = hunk.size() - std::ranges::count(hunk, absent, &ir::DiffLine::kind);
  return fmt::format("{},{}", count == 0 ? start : start + 1, count);
}

/// Those that were found changed after the step, where it is not known that it changed any.
std::vector<UnitId> unitsFoundChangedAfter(const Process& process, const Step& step) {
  std::set<UnitId> units;
  for (auto i = static_cast<size_t>(step.before); i < static_cast<size_t>(step.after); ++i)
    if (const Change& change = process.changes[i];
        !step.changed() && change.step == noStep &&
        process.changeAt(change.unit, step.before) != nullptr)
      units.insert(change.unit);
  return {units.begin(), units.end()};
}

} // namespace

std::vector<UnitId> unitsChangedBy(const Process& process, StepIndex index) {
  const Step& step = process.steps[index];
  std::vector<UnitId> units;
  std::set<UnitId> listed;
  for (auto i = static_cast<size_t>(step.before); i < static_cast<size_t>(step.after); ++i) {
    const Change& change = process.changes[i];
    if (change.step != noStep && process.isWithin(change.step, index) &&
        listed.insert(change.unit).second)
      units.push_back(change.unit);
  }
  return units;
}

UnitDiff diffUnit(IrStore& store, UnitAt before, UnitAt after,
                  const std::function<void(IrText&)>& edit) {
  const Process& process = store.process();
  IrPrinter printer(store);
  UnitDiff diff;
  const auto describe = [&](UnitAt side, std::string& label, IrText& text) {
    if (side.unit == UnitId::None)
      return;
    label = process.labelAt(side.unit, side.moment);
    diff.unit = process.nameAt(side.unit, side.moment);
    diff.level = process.unit(side.unit).level;
    text = printer.print(side.unit, side.moment, IrPrinter::Definitions::Never,
                         IrPrinter::Embedded::AsOneLine);
    if (edit)
      edit(text);
  };
  describe(before, diff.labelBefore, diff.before);
  describe(after, diff.labelAfter, diff.after);
  if (before.unit == UnitId::None)
    diff.kind = ChangeKind::Created;
  else if (after.unit == UnitId::None)
    diff.kind = ChangeKind::Deleted;
  else if (process.nameAt(before.unit, before.moment) != diff.unit)
    diff.kind = ChangeKind::Renamed;

  const bool printedSeparately =
      std::ranges::all_of(diff.after, [](const IrLine& line) { return line.id == LineId::None; });
  diff.lines =
      ir::diffTexts(diff.before, diff.after,
                    {.shapes = {.level = diff.level, .metadataNumbers = printedSeparately}});
  return diff;
}

std::vector<std::pair<UnitAt, UnitAt>> sidesOfStep(const IrStore& store, StepIndex index,
                                                   const std::optional<std::string>& unit) {
  const Process& process = store.process();
  requireIr(process, index, Side::After);
  const Step& step = process.steps[index];
  std::vector<std::pair<UnitId, UnitId>> pairs;
  if (unit) {
    pairs.emplace_back(findUnitAt(process, index, Side::Before, *unit),
                       findUnitAt(process, index, Side::After, *unit));
    // The printer makes assembly, and leaves the machine function as it is.
    if (const UnitId emitted = findUnitAt(process, index, Side::After, *unit, nameOf(Level::Asm));
        emitted != pairs[0].second && !store.keptAt(emitted, step.before))
      pairs.emplace_back(UnitId::None, emitted);
  } else {
    // A pass that replaces a function by another of the same name has, to a reader, changed it.
    std::map<std::string, size_t> halves;
    std::vector<UnitId> units = unitsChangedBy(process, index);
    if (units.empty())
      units = unitsFoundChangedAfter(process, step);
    for (const UnitId changed : units) {
      const UnitId was = store.keptAt(changed, step.before) ? changed : UnitId::None;
      const UnitId is = store.keptAt(changed, step.after) ? changed : UnitId::None;
      pairs.emplace_back(was, is);
      if (was == is || !process.unit(changed).isSymbol)
        continue;
      const auto [half, isFirst] =
          halves.emplace(process.breadcrumbAt(changed, step.before), pairs.size() - 1);
      auto& [otherWas, otherIs] = pairs[half->second];
      if (UnitId& gap = was != UnitId::None ? otherWas : otherIs; !isFirst && gap == UnitId::None) {
        gap = changed;
        pairs.pop_back();
      }
    }
  }

  std::vector<std::pair<UnitAt, UnitAt>> sides;
  for (const auto& [was, is] : pairs)
    if (was != is || process.changeAt(was, step.before) != process.changeAt(is, step.after))
      sides.emplace_back(UnitAt{was, step.before}, UnitAt{is, step.after});
  return sides;
}

std::vector<UnitDiff> diffStep(IrStore& store, StepIndex step,
                               const std::optional<std::string>& unit) {
  const auto sides = sidesOfStep(store, step, unit);
  std::vector<UnitDiff> diffs(sides.size());
  parallelFor(sides.size(),
              [&](size_t i) { diffs[i] = diffUnit(store, sides[i].first, sides[i].second); });
  return diffs;
}

UnitDiff diffRange(IrStore& store, std::string_view unit, StepIndex from, StepIndex to) {
  const Process& process = store.process();
  const auto after = [&](StepIndex step) {
    requireIr(process, step, Side::After);
    return UnitAt{findUnitAt(process, step, Side::After, unit), process.steps[step].after};
  };
  const UnitAt first = after(from);
  const UnitAt second = after(to);
  if (first.unit == UnitId::None && second.unit == UnitId::None)
    fail("'{}' exists after neither of those steps", printable(unit));
  return diffUnit(store, first, second);
}

void forEachUnifiedLine(const DiffHunks& hunks,
                        const std::function<void(DiffStyle, std::string_view)>& visit) {
  const UnitDiff& diff = hunks.diff;
  const auto all = ir::hunksOf(diff.lines, hunks.context);
  if (all.empty())
    return;
  const auto header = [](const std::string& label, std::string_view whenAbsent) {
    return label.empty() ? std::string(whenAbsent) : printable(label);
  };
  visit(DiffStyle::Header, "--- " + header(diff.labelBefore, "(created)"));
  visit(DiffStyle::Header, "+++ " + header(diff.labelAfter, "(deleted)"));
  std::string marked;
  for (const std::span<const ir::DiffLine> hunk : all) {
    visit(DiffStyle::Range,
          fmt::format("@@ -{} +{} @@", rangeOf(hunk, hunk[0].before, ir::DiffLine::Added),
                      rangeOf(hunk, hunk[0].after, ir::DiffLine::Removed)));
    for (const ir::DiffLine& line : hunk)
      visit(line.kind == ir::DiffLine::Same      ? DiffStyle::Same
            : line.kind == ir::DiffLine::Removed ? DiffStyle::Removed
                                                 : DiffStyle::Added,
            marked.assign(1, markerOf(line.kind)).append(diff.textOf(line)));
  }
}

void writeJson(Json& json, const DiffHunks& hunks) {
  const UnitDiff& diff = hunks.diff;
  const auto label = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  json.beginObject()
      .field("unit", diff.unit)
      .field("level", nameOf(diff.level))
      .field("event", nameOf(diff.kind))
      .field("before", label(diff.labelBefore))
      .field("after", label(diff.labelAfter));
  json.key("lines").beginArray();
  for (const std::span<const ir::DiffLine> hunk : ir::hunksOf(diff.lines, hunks.context))
    for (const ir::DiffLine& line : hunk) {
      const auto number = [&](uint32_t index, ir::DiffLine::Kind absent) {
        return line.kind == absent ? std::nullopt : std::optional(index + 1);
      };
      json.beginObject()
          .field("op", std::string(1, markerOf(line.kind)))
          .field("before", number(line.before, ir::DiffLine::Added))
          .field("after", number(line.after, ir::DiffLine::Removed))
          .field("text", diff.textOf(line))
          .endObject();
    }
  writeFields(json.endArray(), blockChangesOf(diff));
  json.endObject();
}

} // namespace passtrace
