#include "queries/ranking.h"

#include "support/demangle.h"

#include <algorithm>

namespace passtrace {
namespace {

/// One process's part of a row.
struct Share {
  std::string name;
  std::string_view file;
  bool isSymbol = false;
  Cost cost;
};

template <typename T> void addTo(std::optional<T>& sum, const std::optional<T>& part) {
  if (part)
    sum = sum.value_or(0) + *part;
}

Cost costOf(const Step& step) {
  const std::optional<bool> changed = step.changed();
  return {1, changed ? std::optional<uint64_t>(*changed) : std::nullopt, step.selfTime(),
          step.memoryUse()};
}

std::vector<Cost> costsByOwner(const Process& process) {
  std::vector<Cost> costs(process.units.size());
  for (const Step& step : process.steps)
    costs[static_cast<size_t>(process.ownerOf(step.unit))] += costOf(step);
  return costs;
}

bool isObjectSize(const Process& process, const Counter& counter) {
  return counter.name == format::counter::codeSize && !process.unit(counter.unit).isSymbol;
}

std::vector<Share> sharesByPass(const Process& process) {
  std::vector<Share> shares(process.passes.size());
  for (const Step& step : process.steps)
    shares[static_cast<size_t>(step.pass)].cost += costOf(step);
  for (size_t i = 0; i < shares.size(); ++i)
    shares[i].name = process.passes[i].name;
  return shares;
}

std::vector<Share> sharesByUnit(const Process& process) {
  std::vector<Cost> costs = costsByOwner(process);
  for (const Counter& counter : process.counters)
    if (counter.name == format::counter::codeSize && process.unit(counter.unit).isSymbol)
      costs[static_cast<size_t>(counter.unit)] += {.codeSize = counter.value};
  std::vector<Share> shares;
  for (size_t i = 1; i < costs.size(); ++i) {
    const auto id = static_cast<UnitId>(i);
    const Unit& unit = process.unit(id);
    if (costs[i].runs != 0 && unit.level != Level::Frontend)
      shares.push_back(
          {unit.name.empty() ? unit.kind : unit.name, process.fileOf(id), unit.isSymbol, costs[i]});
  }
  return shares;
}

std::string fileLabel(const Process& process, UnitId unit) {
  const std::string_view file = process.fileOf(unit);
  const std::string_view device = process.property(format::property::device);
  std::string label = file.empty() ? "(" + process.tool + ")" : std::string(file);
  return device.empty() ? label : label + " [" + std::string(device) + "]";
}

std::vector<Share> sharesByFile(const Process& process) {
  std::map<std::string_view, std::pair<UnitId, Cost>> files;
  const auto add = [&](UnitId unit, const Cost& cost) {
    files.try_emplace(process.fileOf(unit), unit, Cost{}).first->second.second += cost;
  };
  const std::vector<Cost> costs = costsByOwner(process);
  for (size_t i = 0; i < costs.size(); ++i)
    if (costs[i].runs != 0)
      add(static_cast<UnitId>(i), costs[i]);
  for (const Counter& counter : process.counters)
    if (isObjectSize(process, counter))
      add(counter.unit, {.codeSize = counter.value});

  std::vector<Share> shares;
  shares.reserve(files.size());
  for (const auto& [file, entry] : files)
    shares.push_back({fileLabel(process, entry.first), file, false, entry.second});
  // A process that compiles one file owes it all, the time between steps included.
  if (shares.size() == 1 && !process.phases.empty()) {
    Cost& cost = shares[0].cost;
    if (cost.time)
      cost.time = std::max(*cost.time, process.end);
    if (process.memory)
      cost.memory = process.memory;
  }
  return shares;
}

std::vector<Share> sharesByPhase(const Process& process) {
  const bool timed = process.property(format::property::clock) != "none";
  std::vector<Share> shares;
  std::map<std::pair<uint32_t, std::string_view>, uint64_t> busyUntil;
  for (const Phase& phase : process.phases) {
    Cost cost{.runs = 1};
    // A phase that re-enters itself is already counted by the outer one.
    if (uint64_t& until = busyUntil[{phase.thread, phase.name}]; phase.start >= until) {
      until = phase.end;
      cost.time = timed ? std::optional(phase.end - phase.start) : std::nullopt;
      cost.memory = phase.memory;
    }
    shares.push_back({phase.name, {}, false, cost});
  }
  return shares;
}

std::string withoutTemplateArguments(const std::string& name) {
  std::string bare;
  int depth = 0;
  for (const char letter : name) {
    const bool inOperator =
        depth == 0 && (bare.ends_with("operator") || bare.ends_with("operator<"));
    if (letter == '<' && !inOperator && depth++ == 0)
      bare += "<$>";
    else if (letter == '>' && depth > 0)
      --depth;
    else if (depth == 0)
      bare += letter;
  }
  return bare;
}

/// Each unit of one kind, with all that is nested in its steps.
std::vector<Share> sharesWithNested(const Process& process, RankBy by) {
  const std::string_view kind =
      by == RankBy::Header ? format::unit_kind::header : format::unit_kind::instantiation;
  constexpr uint32_t none = UINT32_MAX;
  std::vector<Share> shares;
  std::unordered_map<std::string, uint32_t> shareOfName;
  std::vector<uint32_t> shareOfUnit(process.units.size(), none);
  for (size_t i = 0; i < process.units.size(); ++i) {
    const Unit& unit = process.units[i];
    if (unit.level != Level::Frontend || unit.kind != kind)
      continue;
    std::string name = by == RankBy::TemplateSet ? withoutTemplateArguments(unit.name) : unit.name;
    shareOfUnit[i] = shareOfName.emplace(name, shares.size()).first->second;
    if (shareOfUnit[i] == shares.size())
      shares.push_back({std::move(name), process.fileOf(UnitId::None)});
  }
  std::vector<uint32_t> counted;
  for (const Step& step : process.steps) {
    if (process.pass(step.pass).level != Level::Frontend)
      continue;
    // A step counts once for each distinct row among its ancestors, so recursion adds nothing.
    Cost cost = costOf(step);
    cost.changed.reset();
    counted.clear();
    for (const Step* at = &step; at != nullptr;
         at = at->parent == noStep ? nullptr : &process.steps[at->parent], cost.runs = 0) {
      const uint32_t share = shareOfUnit[static_cast<size_t>(at->unit)];
      if (share != none && std::ranges::find(counted, share) == counted.end()) {
        shares[share].cost += cost;
        counted.push_back(share);
      }
    }
  }
  return shares;
}

std::vector<Share> sharesOf(const Process& process, RankBy by) {
  switch (by) {
  case RankBy::Pass: return sharesByPass(process);
  case RankBy::Unit: return sharesByUnit(process);
  case RankBy::File: return sharesByFile(process);
  case RankBy::Phase: return sharesByPhase(process);
  default: return sharesWithNested(process, by);
  }
}

std::optional<int64_t> sortKey(const Cost& cost, RankOrder order) {
  if (order == RankOrder::Time)
    return cost.time;
  if (!cost.memory)
    return std::nullopt;
  return order == RankOrder::Alloc ? static_cast<int64_t>(cost.memory->bytes) : cost.memory->growth;
}

} // namespace

const std::vector<std::string>& rankByNames() {
  static const std::vector<std::string> names{"pass",   "unit",     "file",        "phase",
                                              "header", "template", "template-set"};
  return names;
}

const std::vector<std::string>& rankOrderNames() {
  static const std::vector<std::string> names{"time", "alloc", "growth"};
  return names;
}

Cost& Cost::operator+=(const Cost& other) {
  runs += other.runs;
  addTo(changed, other.changed);
  addTo(time, other.time);
  addTo(codeSize, other.codeSize);
  if (other.memory) {
    MemoryUse& sum = memory ? *memory : memory.emplace();
    sum.allocations += other.memory->allocations;
    sum.bytes += other.memory->bytes;
    // Unsigned, as a damaged recording could overflow it.
    sum.growth = static_cast<int64_t>(static_cast<uint64_t>(sum.growth) + other.memory->growth);
    sum.peak = std::max(sum.peak, other.memory->peak);
  }
  return *this;
}

void writeJson(Json& json, const RankRow& row) {
  const Cost& cost = row.cost;
  const MemoryUse memory = cost.memory.value_or(MemoryUse{});
  const auto measured = [&](auto value) {
    return cost.memory ? std::optional(value) : std::nullopt;
  };
  json.beginObject().field("name", row.displayName);
  if (row.by != RankBy::File)
    json.field(row.by == RankBy::TemplateSet ? "template"
                                             : rankByNames()[static_cast<size_t>(row.by)],
               row.name);
  json.field("file", row.file.empty() ? std::nullopt : std::optional(row.file))
      .field("runs", cost.runs)
      .field("changed", cost.changed)
      .field("time_ns", cost.time)
      .field("alloc_bytes", measured(memory.bytes))
      .field("alloc_count", measured(memory.allocations))
      .field("growth_bytes", measured(memory.growth))
      .field("peak_bytes", measured(memory.peak))
      .field("code_bytes", cost.codeSize)
      .endObject();
}

void Ranker::add(const Process& process) {
  std::vector<Share> shares = sharesOf(process, by_);
  const std::scoped_lock guard(lock_);
  for (Share& share : shares) {
    if (share.cost.runs == 0)
      continue;
    const auto [place, isNew] = entries_.try_emplace(std::move(share.name));
    Entry& entry = place->second;
    if (isNew) {
      if (files_.back() != share.file)
        files_.emplace_back(share.file);
      entry.file = files_.size() - 1;
    } else if (files_[entry.file] != share.file) {
      entry.file = 0;
    }
    entry.isSymbol |= share.isSymbol;
    entry.cost += share.cost;
  }
}

Ranking Ranker::rank(RankOrder order, size_t limit) const {
  using Item = const std::pair<const std::string, Entry>*;
  std::vector<Item> items;
  items.reserve(entries_.size());
  for (const auto& item : entries_)
    items.push_back(&item);
  const size_t shown = limit == 0 ? items.size() : std::min(limit, items.size());
  std::partial_sort(items.begin(), items.begin() + shown, items.end(), [&](Item a, Item b) {
    const auto key = [&](Item item) {
      return std::pair(sortKey(item->second.cost, order), item->second.cost.runs);
    };
    return key(a) != key(b) ? key(a) > key(b) : a->first < b->first;
  });

  Ranking ranking{.hiddenCount = items.size() - shown};
  for (const Item item : items) {
    const auto& [name, entry] = *item;
    ranking.total += entry.cost;
    if (ranking.rows.size() == shown)
      ranking.hidden += entry.cost;
    else
      ranking.rows.push_back(
          {by_, name, entry.isSymbol ? demangle(name) : name, files_[entry.file], entry.cost});
  }
  return ranking;
}

Ranking rank(const Recording& recording, RankBy by, RankOrder order, size_t limit) {
  Ranker ranker(by);
  recording.visitInParallel([&](const Process& process) { ranker.add(process); });
  return ranker.rank(order, limit);
}

std::optional<uint64_t> codeSizeOf(const Process& process) {
  std::optional<uint64_t> size;
  for (const Counter& counter : process.counters)
    if (isObjectSize(process, counter))
      addTo(size, std::optional<uint64_t>(counter.value));
  return size;
}

} // namespace passtrace
