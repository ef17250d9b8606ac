#include "analysis/queries/growth.h"

#include "format/unknown_size.h"
#include "support/demangle.h"

#include <algorithm>

namespace passtrace {
namespace {

constexpr uint64_t leastFactor = 4;
constexpr uint32_t leastAdded = 200;
/// A unit that is then inlined elsewhere, or deleted, costs little by itself.
constexpr uint64_t leastPercentOfTime = 2;

bool hasSize(const Unit& unit) {
  return unit.level != Level::Asm && (unit.level != Level::Llvm || unit.isSymbol);
}

std::optional<uint32_t> sizeAfter(const Change& change) {
  if (change.kind == ChangeKind::Deleted)
    return 0;
  return change.version == 0 && change.size == 0 ? std::nullopt : format::sizeIfKnown(change.size);
}

/// What the runs of one pass did to one unit.
struct PassGrowth {
  Resize span;
  int64_t added = 0;
  uint64_t runs = 0;
  int64_t mostAdded = 0;
  StepIndex largest = noStep;

  /// Other passes may have done most of the growing between its runs.
  bool isBlowUp() const {
    return added >= leastAdded && span.to >= leastFactor * span.from && 2 * added >= span.change();
  }
};

std::optional<BlowUp> blowUpOf(const Process& process, UnitId id) {
  const Unit& unit = process.unit(id);
  const auto isLarge = [&](uint32_t change) { return process.changes[change].size >= leastAdded; };
  if (std::ranges::none_of(unit.changes, isLarge))
    return std::nullopt;
  std::map<std::string_view, PassGrowth> passes;
  for (const uint32_t index : unit.changes) {
    const Change& change = process.changes[index];
    const std::optional<Resize> resize = resizeOf(process, change);
    if (!resize || resize->from == 0 || resize->change() <= 0 || change.step == noStep)
      continue;
    PassGrowth& growth = passes[process.pass(process.steps[change.step].pass).name];
    growth.span = {growth.runs++ == 0 ? resize->from : growth.span.from, resize->to};
    growth.added += resize->change();
    if (resize->change() > growth.mostAdded)
      std::tie(growth.mostAdded, growth.largest) = std::pair(resize->change(), change.step);
  }
  std::erase_if(passes, [](const auto& pass) { return !pass.second.isBlowUp(); });
  if (passes.empty())
    return std::nullopt;
  const auto worst = std::ranges::max_element(passes, {}, [](const auto& pass) {
    return static_cast<double>(pass.second.span.to) / pass.second.span.from;
  });
  const PassGrowth& growth = worst->second;
  return BlowUp{.pass = std::string(worst->first),
                .unit = unit.name.empty() ? unit.kind : unit.name,
                .level = unit.level,
                .step = growth.largest,
                .runs = growth.runs,
                .from = growth.span.from,
                .to = growth.span.to,
                .added = static_cast<uint64_t>(growth.added)};
}

/// Fills in what later passes took, and returns the time of all steps.
uint64_t measureVictims(const Process& process, std::span<const UnitId> units,
                        std::span<BlowUp> blowUps) {
  // By parent and name, which a function shares with its machine function.
  const auto keyOf = [&](UnitId id) {
    return std::pair<UnitId, std::string_view>(process.unit(id).parent, process.unit(id).name);
  };
  std::map<std::pair<UnitId, std::string_view>, size_t> byKey;
  for (size_t i = 0; i < units.size(); ++i)
    byKey.emplace(keyOf(units[i]), i);
  std::vector<size_t> blowUpOfUnit(process.units.size(), SIZE_MAX);
  for (size_t i = 1; i < process.units.size(); ++i)
    if (const auto found = byKey.find(keyOf(process.ownerOf(static_cast<UnitId>(i))));
        found != byKey.end())
      blowUpOfUnit[i] = found->second;

  uint64_t total = 0;
  std::vector<std::map<std::string_view, uint64_t>> later(blowUps.size());
  for (size_t i = 0; i < process.steps.size(); ++i) {
    const Step& step = process.steps[i];
    total += step.selfTime().value_or(0);
    const size_t number = blowUpOfUnit[static_cast<size_t>(step.unit)];
    if (number != SIZE_MAX && step.timed && i > blowUps[number].step)
      later[number][process.pass(step.pass).name] += step.self;
  }
  for (size_t i = 0; i < blowUps.size(); ++i) {
    later[i].erase(blowUps[i].pass);
    uint64_t longest = 0;
    for (const auto& [pass, time] : later[i]) {
      blowUps[i].laterTime = blowUps[i].laterTime.value_or(0) + time;
      if (time > longest)
        std::tie(longest, blowUps[i].slowestLater) = std::pair(time, pass);
    }
  }
  return total;
}

} // namespace

bool losesSize(const Process& process, const Change& change) {
  return change.size == format::unknownSize && hasSize(process.unit(change.unit));
}

std::optional<uint32_t> sizeAt(const Process& process, UnitId unit, Moment moment) {
  const Change* last = hasSize(process.unit(unit)) ? process.changeAt(unit, moment) : nullptr;
  return last != nullptr ? sizeAfter(*last) : std::nullopt;
}

std::optional<Resize> resizeOf(const Process& process, const Change& change) {
  const Unit& unit = process.unit(change.unit);
  const auto before = static_cast<Moment>(&change - process.changes.data());
  const std::optional<uint32_t> from =
      change.kind == ChangeKind::Created ? 0 : sizeAt(process, change.unit, before);
  const std::optional<uint32_t> to = sizeAfter(change);
  if (!hasSize(unit) || !from || !to || (unit.level == Level::Mir && (from == 0 || to == 0)))
    return std::nullopt;
  return Resize{*from, *to};
}

void writeJson(Json& json, const BlowUp& blowUp) {
  const auto text = [](const std::string& value) {
    return value.empty() ? std::nullopt : std::optional(value);
  };
  json.beginObject()
      .field("pass", blowUp.pass)
      .field("unit", blowUp.unit)
      .field("unit_name", demangle(blowUp.unit))
      .field("file", text(blowUp.file.written))
      .field("level", nameOf(blowUp.level))
      .field("step", blowUp.step)
      .field("runs", blowUp.runs)
      .field("size_before", blowUp.from)
      .field("size", blowUp.to)
      .field("added", blowUp.added)
      .field("later_ns", blowUp.laterTime)
      .field("slowest_later_pass", text(blowUp.slowestLater))
      .endObject();
}

std::vector<BlowUp> findBlowUps(const Process& process) {
  std::vector<BlowUp> blowUps;
  std::vector<UnitId> units;
  for (size_t i = 1; i < process.units.size(); ++i)
    if (std::optional<BlowUp> blowUp = blowUpOf(process, static_cast<UnitId>(i))) {
      blowUps.push_back(std::move(*blowUp));
      units.push_back(static_cast<UnitId>(i));
    }
  if (blowUps.empty())
    return blowUps;
  const SourceFiles sources(process);
  for (size_t i = 0; i < units.size(); ++i)
    blowUps[i].file = fileNameIn(process, sources.fileOf(units[i]));
  const uint64_t total = measureVictims(process, units, blowUps);
  std::vector<BlowUp> costly;
  for (size_t i = 0; i < units.size(); ++i)
    if (100 * blowUps[i].laterTime.value_or(0) >= leastPercentOfTime * total ||
        (!blowUps[i].laterTime && sizeAt(process, units[i], process.lastMoment()) != 0))
      costly.push_back(std::move(blowUps[i]));
  return costly;
}

void keepCostliest(std::vector<BlowUp>& blowUps, size_t count) {
  std::ranges::stable_sort(blowUps, std::greater(), [](const BlowUp& blowUp) {
    return std::pair(blowUp.laterTime, blowUp.added);
  });
  blowUps.resize(std::min(count, blowUps.size()));
}

} // namespace passtrace
