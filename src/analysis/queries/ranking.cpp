#include "analysis/queries/ranking.h"

#include "analysis/queries/generic_names.h"
#include "analysis/queries/totals.h"
#include "format/checksum.h"
#include "support/demangle.h"

#include <algorithm>

namespace passtrace {
namespace {

constexpr uint32_t leftOut = UINT32_MAX;

/// The field that holds a row's name as the compiler writes it.
std::string_view nameFieldOf(RankBy by) {
  return by == RankBy::TemplateSet ? "template"
                                   : std::string_view(rankByNames()[static_cast<size_t>(by)]);
}

bool isOfFunction(const Cost& cost) {
  return cost.copies.has_value();
}

} // namespace

const std::vector<std::string>& rankByNames() {
  static const std::vector<std::string> names{"pass",    "unit",     "file",         "phase",
                                              "header",  "template", "template-set", "constant",
                                              "concept", "generic"};
  return names;
}

const std::vector<std::string>& rankOrderNames() {
  static const std::vector<std::string> names{"time",  "alloc",  "growth",   "self",   "code",
                                              "added", "waited", "frontend", "backend"};
  return names;
}

std::optional<int64_t> amountOf(const Cost& cost, RankOrder order) {
  switch (order) {
  case RankOrder::Time: return cost.time;
  case RankOrder::Self: return cost.self;
  case RankOrder::Code: return cost.codeSize;
  case RankOrder::Added: return cost.added;
  case RankOrder::Waited: return cost.waited;
  case RankOrder::Frontend: return cost.frontend;
  case RankOrder::BackEnd: return cost.backEnd();
  default: break;
  }
  if (!cost.memory)
    return std::nullopt;
  return order == RankOrder::Alloc ? static_cast<int64_t>(cost.memory->bytes) : cost.memory->growth;
}

void writeJson(Json& json, const RankDetail& detail) {
  json.beginObject()
      .field("name", detail.name)
      .field("runs", detail.runs)
      .field("time_ns", detail.time)
      .endObject();
}

void writeJson(Json& json, const RankRow& row) {
  const Cost& cost = row.cost;
  const MemoryUse memory = cost.memory.value_or(MemoryUse{});
  const auto measured = [&](auto value) {
    return cost.memory ? std::optional(value) : std::nullopt;
  };
  const auto text = [](const std::string& value) {
    return value.empty() ? std::nullopt : std::optional(value);
  };
  json.beginObject().field("name", row.displayName);
  if (row.by != RankBy::File)
    json.field(nameFieldOf(row.by), row.name);
  json.field("file", text(row.file))
      .field("runs", cost.runs)
      .field("changed", cost.changed)
      .field("time_ns", cost.time)
      .field("self_ns", cost.self)
      .field("waited_ns", cost.waited)
      .field("alloc_bytes", measured(memory.bytes))
      .field("alloc_count", measured(memory.allocations))
      .field("growth_bytes", measured(memory.growth))
      .field("peak_bytes", measured(memory.peak))
      .field("code_bytes", cost.codeSize)
      .field("added", cost.added)
      .field("removed", cost.removed)
      .field("at_least", cost.atLeast)
      .field("partial_time", cost.partialTime)
      .field("partial_memory", cost.partialMemory);
  if (row.by == RankBy::Unit)
    json.field("is_function", isOfFunction(cost));
  if (row.by == RankBy::File)
    json.field("frontend_ns", cost.frontend).field("backend_ns", cost.backEnd());
  if (row.by == RankBy::Header)
    json.field("within", text(row.within));
  if (holdsNestedTime(row.by))
    json.field("places", row.details);
  if (row.by == RankBy::Generic)
    json.field("copies", cost.copies).field("instances", row.details);
  json.endObject();
}

std::vector<uint32_t> Ranker::addFiles(std::span<const FileName> files) {
  std::vector<uint32_t> numbers;
  for (const FileName& file : files) {
    const uint32_t number =
        file.path.empty() ? 0 : fileNumbers_.add(format::hashBytes(file.path)) + 1;
    if (number == files_.size())
      files_.push_back(file);
    // So that the name does not depend on which process came first.
    if (file.written < files_[number].written)
      files_[number].written = file.written;
    numbers.push_back(!wantedFile_ || file.matches(*wantedFile_) ? number : leftOut);
  }
  return numbers;
}

void Ranker::add(const Shares& shares) {
  std::vector<uint64_t> hashes;
  hashes.reserve(shares.rows.size());
  for (const Share& share : shares.rows)
    hashes.push_back(format::hashBytes(share.name));
  std::vector<uint32_t> entryOfRow(shares.rows.size(), leftOut);

  const std::scoped_lock guard(lock_);
  const std::vector<uint32_t> files = addFiles(shares.files);
  for (uint32_t i = 0; i < shares.rows.size(); ++i) {
    const Share& share = shares.rows[i];
    const uint32_t file = files[share.file];
    // The frontend's units outlive their steps where a chunk was lost.
    if (file == leftOut || (share.cost.runs == 0 && holdsNestedTime(by_)))
      continue;
    const uint32_t number = entryOfRow[i] = entryNumbers_.add(hashes[i]);
    if (number == entries_.size())
      entries_.push_back({std::string(share.name), {}, file});
    Entry& entry = entries_[number];
    if (entry.file != file)
      entry.file = 0;
    entry.isSymbol |= share.isSymbol;
    entry.place = std::min(entry.place, by_ == RankBy::Phase ? i : 0);
    entry.cost += share.cost;
  }

  std::vector<uint32_t> texts;
  for (const std::string_view text : shares.texts)
    if (texts.emplace_back(textNumbers_.add(format::hashBytes(text))) == texts_.size())
      texts_.emplace_back(text);
  for (const ShareDetail& part : shares.details) {
    const uint32_t entry = entryOfRow[part.share];
    if (entry == leftOut)
      continue;
    const uint32_t number = detailNumbers_.add(keyOfDetail(part.kind, entry, texts[part.text]));
    if (number == details_.size())
      details_.push_back({part.kind, entry, texts[part.text]});
    ShareDetail& detail = details_[number];
    detail.runs += part.runs;
    if (part.time)
      detail.time = detail.time.value_or(0) + *part.time;
  }
}

void Ranker::addToAll(std::initializer_list<Ranker*> rankers, const Process& process) {
  const ShareMaker maker(process);
  for (Ranker* ranker : rankers)
    ranker->add(maker.sharesBy(ranker->by_));
}

std::vector<const std::string*> Ranker::findOuterHeaders() const {
  constexpr double nearlyAll = 0.9;
  std::vector<const std::string*> outer(entries_.size());
  for (const ShareDetail& detail : details_)
    if (detail.kind == ShareDetail::Includer && detail.time &&
        static_cast<double>(*detail.time) >=
            nearlyAll * static_cast<double>(entries_[detail.share].cost.time.value_or(0)))
      outer[detail.share] = &texts_[detail.text];
  return outer;
}

Ranking Ranker::rank(RankOrder order, size_t limit, Nested nested) const {
  return by_ == RankBy::Generic ? rankGenerics(order, limit) : rankEntries(order, limit, nested);
}

Ranking Ranker::rankFunctions(size_t limit) const {
  return rankEntries(RankOrder::Time, limit, Nested::Keep, isOfFunction);
}

Ranking Ranker::rankModules(size_t limit) const {
  return rankEntries(RankOrder::Time, limit, Nested::Keep,
                     [](const Cost& cost) { return !isOfFunction(cost); });
}

Ranking Ranker::rankEntries(RankOrder order, size_t limit, Nested nested,
                            bool (*wants)(const Cost&)) const {
  const auto isWanted = [&](size_t entry) {
    return wants == nullptr || wants(entries_[entry].cost);
  };
  const std::vector<const std::string*> outer = findOuterHeaders();
  std::vector<uint32_t> items;
  for (uint32_t i = 0; i < entries_.size(); ++i)
    if (isWanted(i) && (nested == Nested::Keep || outer[i] == nullptr))
      items.push_back(i);
  const size_t shown = limit == 0 ? items.size() : std::min(limit, items.size());
  const auto key = [&](const Entry& entry) {
    return std::pair(amountOf(entry.cost, order), entry.cost.runs);
  };
  std::ranges::partial_sort(
      items, items.begin() + shown,
      [&](const Entry& a, const Entry& b) {
        return key(a) != key(b) ? key(a) > key(b)
                                : std::tie(a.place, a.name) < std::tie(b.place, b.name);
      },
      [&](uint32_t item) -> const Entry& { return entries_[item]; });

  Ranking ranking;
  const std::vector<std::string> fileNames = distinctNames(files_);
  std::vector<uint32_t> rowOfEntry(entries_.size(), leftOut);
  for (const uint32_t item : std::span(items).first(shown)) {
    const Entry& entry = entries_[item];
    std::string name = entry.name;
    if (by_ == RankBy::File && name.starts_with(files_[entry.file].path))
      name.replace(0, files_[entry.file].path.size(), fileNames[entry.file]);
    rowOfEntry[item] = ranking.rows.size();
    ranking.rows.push_back({.by = by_,
                            .name = name,
                            .displayName = entry.isSymbol ? demangle(name) : name,
                            .file = fileNames[entry.file],
                            .cost = entry.cost,
                            .within = outer[item] != nullptr ? *outer[item] : ""});
  }
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (!isWanted(i))
      continue;
    ranking.total += entries_[i].cost;
    if (rowOfEntry[i] == leftOut) {
      ranking.hidden += entries_[i].cost;
      ++ranking.hiddenCount;
    }
  }
  for (const ShareDetail& detail : details_)
    if (const uint32_t row = rowOfEntry[detail.share];
        row != leftOut && detail.kind != ShareDetail::Includer && by_ != RankBy::Unit)
      ranking.rows[row].details.push_back({texts_[detail.text], detail.runs, detail.time});
  for (RankRow& row : ranking.rows)
    std::ranges::sort(row.details, [](const RankDetail& a, const RankDetail& b) {
      return std::tie(b.time, b.runs, a.name) < std::tie(a.time, a.runs, b.name);
    });
  return ranking;
}

Ranking Ranker::rankGenerics(RankOrder order, size_t limit) const {
  std::vector<GenericName> names(entries_.size());
  for (size_t i = 0; i < entries_.size(); ++i)
    if (entries_[i].isSymbol)
      names[i] = genericNameOf(entries_[i].name);
  for (const ShareDetail& detail : details_)
    if (detail.kind == ShareDetail::Instance)
      names[detail.share].instance = texts_[detail.text];
  // Where symbols show no arguments, it takes two of them to tell that a function is generic.
  std::unordered_map<std::string_view, std::string_view> firstSymbols;
  std::unordered_map<std::string_view, bool> isGeneric;
  for (size_t i = 0; i < entries_.size(); ++i) {
    const std::string_view symbol = originalSymbol(entries_[i].name);
    const bool differs = firstSymbols.emplace(names[i].definition, symbol).first->second != symbol;
    isGeneric[names[i].definition] |=
        !names[i].instance.empty() || (differs && hidesTypeArguments(symbol));
  }

  SharesBuilder builder;
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (!isGeneric[names[i].definition])
      continue;
    const Cost& cost = entries_[i].cost;
    const uint32_t row = builder.addRow(names[i].definition, entries_[i].file);
    builder.row(row).cost += cost;
    if (!names[i].instance.empty())
      builder.addDetail(ShareDetail::Instance, row, names[i].instance,
                        {.runs = cost.copies.value_or(0), .time = cost.time});
  }
  Shares shares = builder.take();
  shares.files = files_;
  Ranker definitions(RankBy::Generic);
  definitions.add(shares);
  return definitions.rankEntries(order, limit, Nested::Keep);
}

std::string Ranker::nameOf(const FileName& file) const {
  const uint32_t number = fileNumbers_.find(format::hashBytes(file.path));
  return number != KeyNumbers::absent ? distinctNames(files_)[number + 1] : file.written;
}

Ranking rank(const Recording& recording, RankBy by, RankOrder order, size_t limit) {
  Ranker ranker(by);
  visitTotals(recording, [&](ProcessTotals& totals) { ranker.add(totals.sharesBy(by)); });
  return ranker.rank(order, limit);
}

} // namespace passtrace
