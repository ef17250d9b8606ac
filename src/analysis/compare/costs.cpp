#include "analysis/compare/costs.h"

#include "analysis/compare/back_end.h"
#include "analysis/decisions/query.h"
#include "format/code_records.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {
namespace {

/// What some steps used.
struct Use {
  std::optional<uint64_t> time;
  std::optional<uint64_t> bytes;

  void add(const Step& step, bool countsTime) {
    if (step.timed && countsTime)
      time = time.value_or(0) + step.self;
    if (step.hasMemory)
      bytes = bytes.value_or(0) + step.memory.bytes;
  }

  void addTo(std::map<Costs::Key, uint64_t>& amounts, std::string_view by,
             const std::string& name) const {
    if (time)
      amounts[{by, name, "time_ns"}] += *time;
    if (bytes)
      amounts[{by, name, "alloc_bytes"}] += *bytes;
  }
};

/// By unit. A loop goes with its function.
std::vector<bool> chosenUnits(const Process& process, const UnitChoice& isChosen) {
  std::vector<bool> chosen(process.units.size());
  for (size_t i = 1; i < chosen.size(); ++i) {
    const Unit& unit = process.unit(process.ownerOf(static_cast<UnitId>(i)));
    chosen[i] = unit.level != Level::Frontend && unit.members.empty() && isChosen(unit.name);
  }
  return chosen;
}

} // namespace

void Costs::addSteps(const Process& process, const std::vector<bool>& chosen,
                     const std::function<Part(StepIndex)>& partOf) {
  using Uses = std::array<Use, partCount>;
  const std::string_view clock = process.property(format::property::clock);
  if (!clock.empty() && clock != "none")
    otherClock = clock;
  for (const Pass& pass : process.passes)
    if (!pass.pipelineName.empty())
      pipelineNames.try_emplace(pass.name, pass.pipelineName);
  Uses total;
  std::vector<Uses> byPass(process.passes.size());
  std::vector<Uses> byUnit(process.units.size());
  for (StepIndex i = 0; i < process.steps.size(); ++i) {
    const Step& step = process.steps[i];
    if (!chosen.empty() && !chosen[static_cast<size_t>(step.unit)])
      continue;
    const Part part = partOf(i);
    for (Uses* uses : {&total, &byPass[static_cast<size_t>(step.pass)],
                       &byUnit[static_cast<size_t>(process.ownerOf(step.unit))]})
      (*uses)[part].add(step, clock.empty());
  }
  for (size_t part = 0; part < partCount; ++part) {
    total[part].addTo(amounts_[part], "total", "");
    for (size_t i = 0; i < byPass.size(); ++i)
      byPass[i][part].addTo(amounts_[part], "pass", process.passes[i].name);
    for (size_t i = 1; i < byUnit.size(); ++i)
      if (const Unit& unit = process.units[i]; unit.level != Level::Frontend)
        byUnit[i][part].addTo(amounts_[part], "unit", unit.name.empty() ? unit.kind : unit.name);
  }
}

void Costs::addCounters(const Process& process, const std::vector<bool>& chosen) {
  namespace counter = format::counter;
  for (const Counter& count : process.counters) {
    const Unit& unit = process.unit(count.unit);
    const bool isCode = count.name == counter::codeSize;
    if (!isCode && count.name != counter::instructions && count.name != counter::spills)
      continue;
    const std::string_view metric = isCode                          ? "code_bytes"
                                    : count.name == counter::spills ? counter::spills
                                                                    : counter::instructions;
    const bool isChosen = chosen.empty() || chosen[static_cast<size_t>(count.unit)];
    // An object's size is more than its functions'.
    const bool isInTotal = isChosen && (!isCode || !chosen.empty() || !unit.isSymbol);
    // A chosen function that was inlined everywhere has no code, which is known.
    if (isInTotal || !chosen.empty())
      counted_[{"total", "", metric}] += isInTotal ? count.value : 0;
    if (isChosen && unit.isSymbol)
      counted_[{"unit", unit.name, metric}] += count.value;
  }
}

void Costs::add(const Recording& recording, const Process& process, const UnitChoice& isChosen) {
  lacksBackEnd_ = lacksBackEnd_ || lacksBackEnd(process);
  const std::vector<bool> inBackEnd = backEndSteps(process);
  const auto partOf = [&](StepIndex step) {
    return inBackEnd[step]                                                   ? BackEnd
           : process.pass(process.steps[step].pass).level == Level::Frontend ? FrontEnd
                                                                             : Optimiser;
  };
  const std::vector<bool> chosen = isChosen ? chosenUnits(process, isChosen) : std::vector<bool>();
  addSteps(process, chosen, partOf);
  addCounters(process, chosen);

  const Decisions decisions(recording.file(process.index), process);
  for (const DecisionRow& row :
       findDecisions(decisions, {.grouping = DecisionGrouping::Step}).rows) {
    if (isChosen && !isChosen(row.unit))
      continue;
    auto& amounts =
        amounts_[row.step ? partOf(static_cast<uint64_t>(*row.step) - process.firstStepId)
                          : Optimiser];
    amounts[{"total", "", "decisions"}] += row.count;
    amounts[{"decision", row.kind + " " + row.name, "decisions"}] += row.count;
    if (!row.pass.empty())
      amounts[{"pass", row.pass, "decisions"}] += row.count;
    if (!row.unit.empty())
      amounts[{"unit", row.unit, "decisions"}] += row.count;
  }
}

std::map<Costs::Key, uint64_t> Costs::amountsLike(const Costs& other) const {
  if (isIncomplete)
    return {};
  std::map<Key, uint64_t> amounts = counted_;
  for (const Part part : {FrontEnd, Optimiser, BackEnd})
    if (part == Optimiser || !other.lacks(part))
      for (const auto& [key, amount] : amounts_[part])
        amounts[key] += amount;
  return amounts;
}

void compareCosts(Both<const Costs*> costs, Comparison& comparison) {
  const Both<std::map<Costs::Key, uint64_t>> amounts{costs[0]->amountsLike(*costs[1]),
                                                     costs[1]->amountsLike(*costs[0])};
  std::map<Costs::Key, Amounts> joined;
  Both<std::set<std::pair<std::string_view, std::string_view>>> measured;
  for (const size_t side : {0, 1}) {
    for (const auto& [key, amount] : amounts[side]) {
      joined[key].of[side] = amount;
      measured[side].emplace(std::get<0>(key), std::get<2>(key));
    }
    for (const Costs::Part part : {Costs::FrontEnd, Costs::BackEnd})
      if (costs[side]->lacks(part) && costs[1 - side]->has(part) && !costs[side]->isIncomplete)
        comparison.warnings.push_back(fmt::format(
            "{} lacks the steps of the {}, so {}'s are left out of the costs", letterOf(side),
            part == Costs::BackEnd ? "code generator" : "frontend", letterOf(1 - side)));
    if (!costs[side]->otherClock.empty())
      comparison.warnings.push_back(
          fmt::format("{}'s GPU dispatches count {}, which are left out of its time",
                      letterOf(side), costs[side]->otherClock));
  }

  std::vector<CostChange>& changes = comparison.costs;
  for (auto& [key, both] : joined) {
    const auto& [by, name, metric] = key;
    const bool isComparable =
        measured[0].contains({by, metric}) && measured[1].contains({by, metric});
    std::string onlyIn;
    if (isComparable && metric == "decisions")
      both.of = {both.of[0].value_or(0), both.of[1].value_or(0)};
    else if (isComparable && !both.change())
      onlyIn = both.of[0] ? "a" : "b";
    if (by == "total" || (isComparable && both.of[0].value_or(0) != both.of[1].value_or(0)))
      changes.push_back(
          {std::string(by), name, std::string(metric), both.of[0], both.of[1], onlyIn});
  }
  for (CostChange& change : changes)
    for (const Costs* side : costs)
      if (change.by == "pass" && side->pipelineNames.contains(change.name))
        change.pipelineName = side->pipelineNames.at(change.name);
  const auto placeOf = [](std::string_view word) {
    constexpr std::array<std::string_view, 10> order{
        "total",       "pass",       "unit",         "decision", "time_ns",
        "alloc_bytes", "code_bytes", "instructions", "spills",   "decisions"};
    return std::ranges::find(order, word) - order.begin();
  };
  std::ranges::stable_sort(changes, {}, [&](const CostChange& change) {
    const auto gap = static_cast<int64_t>(change.b.value_or(0) - change.a.value_or(0));
    return std::tuple(placeOf(change.by), placeOf(change.metric),
                      -std::abs(static_cast<double>(gap)));
  });
}

} // namespace passtrace
