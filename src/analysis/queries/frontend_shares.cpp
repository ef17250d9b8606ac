#include "analysis/queries/generic_names.h"
#include "analysis/queries/shares.h"
#include "format/source_units.h"

#include <utility>

namespace passtrace {
namespace {

constexpr uint32_t none = UINT32_MAX;

std::string_view unitKindOf(RankBy by) {
  switch (by) {
  case RankBy::Header: return format::unit_kind::header;
  case RankBy::Constant: return format::unit_kind::constant;
  case RankBy::Concept: return format::unit_kind::constraint;
  default: return format::unit_kind::instantiation;
  }
}

/// The row of each unit and of its parts, or `none`.
std::vector<uint32_t> addRows(SharesBuilder& shares, const Process& process, RankBy by) {
  const uint32_t file = shares.addFile(process, process.fileOf(UnitId::None));
  const std::string_view kind = unitKindOf(by);
  std::vector<uint32_t> rows(process.units.size(), none);
  for (size_t i = 1; i < rows.size(); ++i) {
    const Unit& unit = process.units[i];
    if (unit.isPart)
      rows[i] = rows[static_cast<size_t>(unit.parent)];
    else if (unit.level == Level::Frontend && unit.kind == kind)
      rows[i] = shares.addRow(
          by == RankBy::TemplateSet ? shares.keep(withoutTypeArguments(unit.name)) : unit.name,
          file);
  }
  return rows;
}

/// A step on one of the ranked units.
struct NestedRun {
  uint32_t row = 0;
  uint32_t outer = none;
  /// Its own place, or that of the nearest step around it that has one.
  UnitId place{};
  /// Its own use and that of other kinds of step inside it, and then that of inner runs.
  Tally own;
  Tally inner;
};

std::vector<NestedRun> findRuns(const Process& process, std::span<const uint32_t> rows,
                                size_t stepCount) {
  std::vector<NestedRun> runs;
  std::vector<std::pair<uint32_t, UnitId>> around(stepCount, {none, UnitId::None});
  for (size_t i = 0; i < stepCount; ++i) {
    const Step& step = process.steps[i];
    if (step.parent != noStep)
      around[i] = around[step.parent];
    if (process.pass(step.pass).level != Level::Frontend)
      continue;
    auto& [run, place] = around[i];
    if (process.unit(step.unit).isPart)
      place = step.unit;
    if (const uint32_t row = rows[static_cast<size_t>(step.unit)]; row != none)
      runs.push_back({row, std::exchange(run, runs.size()), place});
    if (run != none)
      runs[run].own += Tally::of(step);
  }
  return runs;
}

} // namespace

Shares frontendShares(const Process& process, RankBy by, size_t stepCount) {
  SharesBuilder shares;
  std::vector<NestedRun> runs = findRuns(process, addRows(shares, process, by), stepCount);
  const bool waitsMeasured = measuresWaits(process);
  for (size_t i = runs.size(); i-- > 0;) {
    const NestedRun& run = runs[i];
    Tally all = run.own;
    all += run.inner;
    if (run.outer != none)
      runs[run.outer].inner += all;
    // Recursion adds nothing, as the outermost run of a row holds the others.
    uint32_t same = run.outer;
    while (same != none && runs[same].row != run.row)
      same = runs[same].outer;
    Cost cost = same == none ? all.cost(waitsMeasured) : Cost{};
    cost.runs = 0;
    cost.changed.reset();
    cost.self = run.own.anyTimed ? std::optional(run.own.time) : std::nullopt;
    Cost& sum = shares.row(run.row).cost;
    sum += cost;
    ++sum.runs;

    cost.runs = 1;
    if (run.place != UnitId::None)
      shares.addDetail(ShareDetail::Place, run.row, process.unit(run.place).name, cost);
    if (by == RankBy::Header && run.outer != none && same == none)
      shares.addDetail(ShareDetail::Includer, run.row, shares.row(runs[run.outer].row).name, cost);
  }
  return shares.take();
}

} // namespace passtrace
