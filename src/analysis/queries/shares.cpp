#include "analysis/queries/shares.h"

#include "analysis/queries/growth.h"
#include "analysis/queries/selection.h"
#include "format/checksum.h"
#include "format/waits.h"
#include "support/text.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace passtrace {
namespace {

/// Modules have symbols too, in MLIR and XLA.
bool ranksAsFunction(const Unit& unit) {
  if (unit.level == Level::Mlir || unit.level == Level::Hlo)
    return contains(unit.kind, "func") || contains(unit.kind, "computation");
  return unit.isSymbol && !contains(unit.kind, "module");
}

} // namespace

uint32_t SharesBuilder::addFile(const Process& process, std::string_view written) {
  if (written.empty())
    return 0;
  const uint32_t index = files_.add(format::hashBytes(written)) + 1;
  if (index == shares_.files.size())
    shares_.files.push_back(fileNameIn(process, written));
  return index;
}

uint32_t SharesBuilder::addRow(std::string_view name, uint32_t file) {
  const uint32_t index = rows_.add(format::hashBytes(name) + file);
  if (index == shares_.rows.size())
    shares_.rows.push_back({name, file});
  return index;
}

void SharesBuilder::addDetail(ShareDetail::Kind kind, uint32_t row, std::string_view text,
                              const Cost& cost) {
  const uint32_t textIndex = texts_.add(format::hashBytes(text));
  if (textIndex == shares_.texts.size())
    shares_.texts.push_back(text);
  const uint32_t index = details_.add(keyOfDetail(kind, row, textIndex));
  if (index == shares_.details.size())
    shares_.details.push_back({kind, row, textIndex});
  ShareDetail& detail = shares_.details[index];
  detail.runs += cost.runs;
  if (cost.time)
    detail.time = detail.time.value_or(0) + *cost.time;
}

ShareMaker::ShareMaker(const Process& process)
    : process_(process), sources_(process), waitsMeasured_(measuresWaits(process)),
      passTallies_(process.passes.size()), passGrowth_(process.passes.size()),
      unitTallies_(process.units.size()), unitGrowth_(process.units.size()),
      codeSizes_(process.units.size()) {
  for (const Step& step : process.steps) {
    const Tally tally = Tally::of(step);
    passTallies_[static_cast<size_t>(step.pass)] += tally;
    unitTallies_[static_cast<size_t>(step.unit)] += tally;
    if (process.pass(step.pass).level == Level::Frontend)
      frontendEnd_ = &step - process.steps.data() + 1;
    if (process.threads.size() > 1 && step.parent != noStep)
      nestsAcrossThreads_ |= process.steps[step.parent].thread != step.thread;
  }
  for (size_t i = unitTallies_.size(); i-- > 1;)
    if (const Unit& unit = process.units[i]; unit.isPart)
      unitTallies_[static_cast<size_t>(unit.parent)] += std::exchange(unitTallies_[i], {});

  for (const Change& change : process.changes) {
    sizesKnown_ &= !losesSize(process, change);
    const std::optional<Resize> resize =
        change.step != noStep ? resizeOf(process, change) : std::nullopt;
    if (!resize)
      continue;
    for (Growth* growth : {&passGrowth_[static_cast<size_t>(process.steps[change.step].pass)],
                           &unitGrowth_[static_cast<size_t>(change.unit)]})
      (resize->change() > 0 ? growth->added : growth->removed) += std::abs(resize->change());
  }
  for (const Counter& counter : process.counters)
    if (std::optional<uint64_t>& size = codeSizes_[static_cast<size_t>(counter.unit)];
        counter.name == format::counter::codeSize)
      size = size.value_or(0) + counter.value;
}

Shares ShareMaker::sharesBy(RankBy by) const {
  switch (by) {
  case RankBy::Pass: return byPass();
  case RankBy::Unit:
  case RankBy::Generic: return byUnit();
  case RankBy::File: return byFile();
  case RankBy::Phase: return byPhase();
  default: return frontendShares(process_, by, frontendEnd_);
  }
}

Shares ShareMaker::byPass() const {
  SharesBuilder shares;
  for (size_t i = 0; i < passTallies_.size(); ++i) {
    if (passTallies_[i].runs == 0)
      continue;
    Cost cost = passTallies_[i].cost(waitsMeasured_);
    if (cost.changed && sizesKnown_)
      cost += {.added = passGrowth_[i].added, .removed = passGrowth_[i].removed};
    shares.row(shares.addRow(process_.passes[i].name)).cost += cost;
  }
  return shares.take();
}

Cost ShareMaker::costOfUnit(size_t unit) const {
  Cost cost = unitTallies_[unit].cost(waitsMeasured_);
  if (sizesKnown_ && sizeAt(process_, static_cast<UnitId>(unit), process_.lastMoment()))
    cost += {.added = unitGrowth_[unit].added, .removed = unitGrowth_[unit].removed};
  return cost;
}

Shares ShareMaker::byUnit() const {
  SharesBuilder shares;
  std::unordered_set<std::string_view> symbols;
  for (size_t i = 1; i < unitTallies_.size(); ++i) {
    const Unit& unit = process_.units[i];
    const Growth& growth = unitGrowth_[i];
    // A pass on the whole module may be the only one to touch a function.
    if ((unitTallies_[i].runs == 0 && growth.added == 0 && !(unit.isSymbol && codeSizes_[i])) ||
        unit.level == Level::Frontend)
      continue;
    const auto id = static_cast<UnitId>(i);
    Cost cost = costOfUnit(i);
    const bool isNewCopy = unit.isSymbol && symbols.insert(originalSymbol(unit.name)).second;
    if (unit.isSymbol)
      cost += {.codeSize = codeSizes_[i]};
    if (ranksAsFunction(unit))
      cost.copies = isNewCopy ? 1 : 0;
    const std::string& name = settledName(process_, id);
    const uint32_t row = shares.addRow(name.empty() ? unit.kind : name,
                                       shares.addFile(process_, sources_.fileOf(id)));
    shares.row(row).isSymbol |= unit.isSymbol;
    shares.row(row).cost += cost;
    if (const std::string_view instance = sources_.instanceOf(id); !instance.empty())
      shares.addDetail(ShareDetail::Instance, row, instance,
                       {.runs = isNewCopy ? 1U : 0U, .time = cost.time});
  }
  return shares.take();
}

Shares ShareMaker::byFile() const {
  std::map<std::string_view, Cost> files;
  for (size_t i = 0; i < unitTallies_.size(); ++i) {
    const auto id = static_cast<UnitId>(i);
    const Unit& unit = process_.unit(id);
    if (unitTallies_[i].runs != 0 || !unit.changes.empty())
      files[sources_.fileOf(id)] += costOfUnit(i);
    if (!codeSizes_[i])
      continue;
    if (!unit.isSymbol) {
      files[process_.fileOf(id)] += {.codeSize = codeSizes_[i]};
    } else if (sources_.fileOf(id) != process_.fileOf(id)) {
      // A Rust function's code moves from its module's row to its source file's.
      files[sources_.fileOf(id)] += {.codeSize = codeSizes_[i]};
      std::optional<uint64_t>& ofModule = files[process_.fileOf(id)].codeSize;
      if (ofModule)
        *ofModule -= std::min(*ofModule, *codeSizes_[i]);
    }
  }
  std::erase_if(files, [](const auto& file) { return file.second.runs == 0; });
  if (files.size() == 1 && !process_.phases.empty())
    chargeWithWholeProcess(files.begin()->second);

  SharesBuilder shares;
  const std::string device(process_.property(format::property::device));
  for (const auto& [file, cost] : files) {
    std::string label = file.empty() ? "(" + process_.tool + ")" : fileNameIn(process_, file).path;
    label += device.empty() ? "" : " [" + device + "]";
    shares.row(shares.addRow(shares.keep(label), shares.addFile(process_, file))).cost += cost;
  }
  return shares.take();
}

/// A process that compiles one file owes it all, the time between steps included.
void ShareMaker::chargeWithWholeProcess(Cost& cost) const {
  if (cost.time) {
    cost.waited = waitOf(process_);
    cost.self = cost.time = std::max(*cost.time, process_.end - cost.waited.value_or(0));
  }
  if (process_.memory)
    cost.memory = process_.memory;
  cost.atLeast |= process_.state != ProcessState::Finished;
  for (const Share& phase : byPhase().rows)
    if (phase.name == "frontend")
      cost.frontend = phase.cost.time;
}

/// A phase whose thread may be waiting for other threads to do its work keeps its whole span.
bool ShareMaker::waitsOnlyForCpu(std::string_view phase) const {
  if (!waitsMeasured_ || process_.state != ProcessState::Finished)
    return false;
  const auto isOnMainThread = [&](const Phase& one) {
    return one.name == phase && process_.threads[one.thread].systemId == process_.pid;
  };
  return process_.threads.size() == 1 ||
         (!nestsAcrossThreads_ && std::ranges::none_of(process_.phases, isOnMainThread));
}

Shares ShareMaker::byPhase() const {
  const bool timed = process_.property(format::property::clock) != "none";
  SharesBuilder builder;
  std::map<std::pair<uint32_t, std::string_view>, uint64_t> busyUntil;
  for (const Phase& phase : process_.phases) {
    Cost& cost = builder.row(builder.addRow(phase.name)).cost;
    // A phase that re-enters itself is already counted by the outer one.
    if (uint64_t& until = busyUntil[{phase.thread, phase.name}]; phase.start >= until) {
      until = phase.end;
      cost += {.time = timed ? std::optional(phase.end - phase.start) : std::nullopt,
               .memory = phase.memory};
    }
    ++cost.runs;
    cost.atLeast |= !phase.finished;
  }
  Shares shares = builder.take();
  for (Share& share : shares.rows)
    if (Cost& cost = share.cost; cost.time && waitsOnlyForCpu(share.name)) {
      const std::string counter = std::string(format::counter::waitedInPhase).append(share.name);
      cost.waited = std::min(*cost.time, counterOf(process_, counter).value_or(0));
      *cost.time -= *cost.waited;
    }
  return shares;
}

} // namespace passtrace
