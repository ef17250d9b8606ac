#include "analysis/decisions/query.h"

#include "format/folds.h"
#include "support/parallel.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

namespace passtrace {
namespace {

struct Group {
  DecisionRow row;
  /// What a pattern rewrote.
  std::set<std::string> operations;
  /// It holds only a pattern's attempts so far, which say nothing of a location.
  bool onlyAttempts = false;
};

struct Findings {
  /// By all that the query's grouping keeps apart.
  std::unordered_map<std::string, Group> groups;
  DecisionReport report;
};

bool isFold(const Decision& decision) {
  return decision.kind == DecisionKind::Pattern && decision.name.starts_with(format::foldPrefix);
}

std::string_view kindOf(const Decision& decision) {
  return isFold(decision) ? foldKind : nameOf(decision.kind);
}

template <typename T> void keepIfSame(T& kept, const T& other) {
  if (kept != other)
    kept = {};
}

void addTo(std::optional<uint64_t>& sum, std::optional<uint64_t> part) {
  if (part)
    sum = sum.value_or(0) + *part;
}

/// The result does not depend on the order in which groups arrive.
void merge(Findings& findings, std::string key, Group&& group) {
  const auto [entry, isNew] = findings.groups.try_emplace(std::move(key));
  Group& kept = entry->second;
  if (isNew) {
    kept = std::move(group);
    return;
  }
  const auto rank = [](const Group& item) {
    return std::tie(item.onlyAttempts, item.row.step, item.row.text);
  };
  if (rank(group) < rank(kept))
    std::swap(kept, group);
  DecisionRow& row = kept.row;
  const DecisionRow& other = group.row;
  row.count += other.count;
  addTo(row.attempts, other.attempts);
  addTo(row.timeNs, other.timeNs);
  kept.operations.merge(group.operations);
  keepIfSame(row.name, other.name);
  keepIfSame(row.pass, other.pass);
  keepIfSame(row.pipelineName, other.pipelineName);
  if (group.onlyAttempts && !kept.onlyAttempts)
    return;
  keepIfSame(row.category, other.category);
  keepIfSame(row.unit, other.unit);
  if (row.file != other.file || row.line != other.line)
    row.line = row.column = 0;
  keepIfSame(row.file, other.file);
  keepIfSame(row.column, other.column);
}

/// Selects and groups one process's decisions.
class Collector {
public:
  Collector(const Decisions& decisions, const DecisionQuery& query, const Achievements& atLinkTime)
      : decisions_(decisions), process_(decisions.process()), query_(query),
        atLinkTime_(atLinkTime), source_(std::filesystem::path(query.source).lexically_normal()),
        paths_(process_) {}

  Findings collect() && {
    achievements_.add(decisions_, paths_);
    const std::vector<Decision>& all = decisions_.all();
    std::vector<bool> explains(all.size());
    for (size_t i = 0; i < all.size(); ++i)
      for (size_t back = countReasons(decisions_, i); back > 0; --back)
        explains[i - back] = true;
    for (size_t i = 0; i < all.size(); ++i)
      if (selects(kindOf(all[i]), all[i]))
        addDecision(i, explains[i]);
    if (!keepsRewritesApart())
      for (const PatternUse& use : decisions_.patterns())
        addAttempts(use);
    for (const FiringPattern& pattern : findFiringPatterns(decisions_))
      if (selects(keepsFiringKind, *pattern.rewrite))
        addFiring(pattern);

    DecisionReport& report = findings_.report;
    report.recorded = !all.empty() || !decisions_.patterns().empty();
    report.caveats = decisions_.caveats();
    if (std::ranges::none_of(all, [](const Decision& item) { return item.location.line != 0; }))
      report.withoutLineTables = std::ranges::count_if(all, [&](const Decision& item) {
        return passOf(item) != nullptr && passOf(item)->level == Level::Llvm;
      });
    return std::move(findings_);
  }

private:
  bool keepsRewritesApart() const {
    return !query_.source.empty() || query_.grouping == DecisionGrouping::Step ||
           query_.grouping == DecisionGrouping::File || !query_.files.selectsAll();
  }

  const Pass* passOf(const Decision& decision) const {
    return decision.step != noStep ? &process_.pass(process_.steps[decision.step].pass) : nullptr;
  }

  const std::string& fileOf(const Decision& decision) {
    if (!decision.location.file.empty())
      return paths_.resolve(decision.location.file);
    const UnitId unit = decision.step != noStep ? process_.steps[decision.step].unit : UnitId::None;
    return paths_.resolve(process_.fileOf(unit));
  }

  bool selectsPass(const Decision& decision) const {
    const Pass* pass = passOf(decision);
    return query_.passes.matches(decision.category) ||
           (pass != nullptr &&
            (query_.passes.matches(pass->name) || query_.passes.matches(pass->pipelineName)));
  }

  bool selectsUnit(std::string_view symbol) {
    // Demangling is slow.
    const auto [entry, isNew] = selectedSymbols_.try_emplace(symbol);
    if (isNew)
      entry->second = query_.units.matchesSymbol(symbol);
    return entry->second;
  }

  bool selectsStep(StepIndex step) const {
    if (!query_.step)
      return true;
    const uint64_t wanted = static_cast<uint64_t>(*query_.step) - process_.firstStepId;
    return wanted < process_.steps.size() && process_.isWithin(step, wanted);
  }

  bool selectsPlace(const Decision& decision) {
    const uint32_t line = decision.location.line;
    const std::string_view file = fileOf(decision);
    if (!source_.empty() && (line == 0 || (file != source_ && !file.ends_with("/" + source_))))
      return false;
    return query_.line.value_or(line) == line &&
           (query_.files.matches(file) || query_.files.matches(file.substr(file.rfind('/') + 1)));
  }

  bool selects(std::string_view kind, const Decision& decision) {
    return query_.kinds.matches(kind) && query_.names.matches(decision.name) &&
           selectsStep(decision.step) && selectsPass(decision) && selectsUnit(decision.symbol) &&
           selectsPlace(decision);
  }

  DecisionRow rowOf(const Decision& decision) {
    DecisionRow row{.kind = std::string(kindOf(decision)),
                    .name = std::string(decision.name),
                    .category = std::string(decision.category),
                    .unit = std::string(decision.symbol),
                    .file = fileOf(decision),
                    .line = decision.location.line,
                    .column = decision.location.column,
                    .count = decision.count,
                    .text = decisions_.messageOf(decision)};
    if (const Pass* pass = passOf(decision)) {
      row.pass = pass->name;
      row.pipelineName = pass->pipelineName;
      row.step = process_.idOf(decision.step);
    }
    for (const auto& [key, value, at] : decisions_.argumentsOf(decision))
      if (key != format::argument_key::words)
        row.arguments.push_back(
            {std::string(key), std::string(value), paths_.resolve(at.file), at.line, at.column});
    return row;
  }

  void addDecision(size_t index, bool explainsMiss) {
    const Decision& decision = decisions_.all()[index];
    Group group{rowOf(decision)};
    DecisionRow& row = group.row;
    row.explainsMiss = explainsMiss;
    for (size_t back = countReasons(decisions_, index); back > 0; --back)
      row.reasons.push_back(decisions_.messageOf(decisions_.all()[index - back]));
    for (const Achievements* later : {&atLinkTime_, &std::as_const(achievements_)})
      if (const DecisionRow::MadeGood* madeGood = later->find(decisions_, decision, paths_))
        row.madeGood = *madeGood;
    if (decision.kind == DecisionKind::Pattern && !row.text.empty())
      group.operations.insert(row.text);
    std::string key = keyOf(row, decision.kind == DecisionKind::Pattern && !keepsRewritesApart());
    merge(findings_, std::move(key), std::move(group));
  }

  void addAttempts(const PatternUse& use) {
    Decision attempt{.kind = DecisionKind::Pattern, .step = use.step, .name = use.name, .count = 0};
    if (use.step != noStep)
      attempt.symbol = process_.symbolOf(process_.steps[use.step]);
    if (!use.timeNs || !selects(kindOf(attempt), attempt))
      return;
    Group group{.row = rowOf(attempt), .onlyAttempts = true};
    group.row.attempts = use.attempts;
    group.row.timeNs = use.timeNs;
    std::string key = keyOf(group.row, true);
    merge(findings_, std::move(key), std::move(group));
  }

  void addFiring(const FiringPattern& pattern) {
    DecisionRow row = rowOf(*pattern.rewrite);
    row.kind = keepsFiringKind;
    row.count = pattern.successes;
    row.text =
        fmt::format("still {} {} when the pass {}",
                    isFold(*pattern.rewrite) ? "folding" : "rewriting", row.text,
                    pattern.reachedLimit                      ? "reached its iteration limit"
                    : process_.state == ProcessState::Running ? "was last seen; it is running"
                                                              : "was cut off");
    std::string key = keyOf(row, false);
    merge(findings_, std::move(key), {std::move(row)});
  }

  std::string keyOf(const DecisionRow& row, bool anywhere) const {
    std::string key = row.kind + (row.madeGood ? "+" : "");
    const auto add = [&](std::string_view part) { (key += '\0') += part; };
    switch (query_.grouping) {
    case DecisionGrouping::Unit: add(row.unit); break;
    case DecisionGrouping::File: add(row.file); break;
    case DecisionGrouping::Step:
      add(std::to_string(static_cast<uint64_t>(row.step.value_or(StepId{}))));
      add(row.unit);
      [[fallthrough]];
    case DecisionGrouping::Message:
      if (!anywhere) {
        add(row.text);
        add(row.line != 0 ? fmt::format("{}:{}:{}", row.file, row.line, row.column) : "");
        for (const std::string& reason : row.reasons)
          add(reason);
      }
      [[fallthrough]];
    case DecisionGrouping::Name: add(row.name); [[fallthrough]];
    case DecisionGrouping::Pass: add(row.pass);
    }
    return key;
  }

  const Decisions& decisions_;
  const Process& process_;
  const DecisionQuery& query_;
  const Achievements& atLinkTime_;
  std::string source_;
  SourcePaths paths_;
  Achievements achievements_;
  std::unordered_map<std::string_view, bool> selectedSymbols_;
  Findings findings_;
};

DecisionReport finish(Findings findings, DecisionGrouping grouping) {
  std::vector<std::pair<const std::string*, DecisionRow*>> order;
  for (auto& [key, group] : findings.groups) {
    // Drivers try to fold every operation, whether or not its kind has a folder.
    if (group.row.kind == foldKind && group.row.count == 0)
      continue;
    if (!group.operations.empty())
      group.row.text.clear();
    for (const std::string& operation : group.operations)
      group.row.text += (group.row.text.empty() ? "" : ", ") + operation;
    order.emplace_back(&key, &group.row);
  }
  std::ranges::sort(order, {}, [&](const auto& item) {
    const DecisionRow& row = *item.second;
    const uint64_t rarity = grouping == DecisionGrouping::Step ? 0 : ~row.count;
    return std::tuple(row.kind != keepsFiringKind, rarity, row.step, row.line, row.column,
                      std::string_view(*item.first));
  });
  for (const auto& [key, row] : order)
    findings.report.rows.push_back(std::move(*row));
  return std::move(findings.report);
}

/// Calls `visit` on several threads.
void visitDecisions(const Recording& recording,
                    const std::function<void(const Process&, const format::ProcessFile&)>& visit) {
  parallelFor(recording.processCount(), [&](size_t index) {
    if (recording.file(index).has(format::Lane::Decisions))
      visit(recording.load(index), recording.file(index));
  });
}

} // namespace

Achievements findLinkTimeAchievements(const Recording& recording) {
  Achievements achievements;
  std::mutex lock;
  if (recording.processCount() > 1)
    visitDecisions(recording, [&](const Process& process, const format::ProcessFile& file) {
      if (!process.tool.starts_with("ld") && !contains(process.tool, "lld") &&
          !process.tool.starts_with("llvm-lto"))
        return;
      const Decisions decisions(file, process);
      SourcePaths paths(process);
      const std::scoped_lock hold(lock);
      achievements.add(decisions, paths);
    });
  return achievements;
}

DecisionReport findDecisions(const Decisions& decisions, const DecisionQuery& query,
                             const Achievements& atLinkTime) {
  return finish(Collector(decisions, query, atLinkTime).collect(), query.grouping);
}

DecisionReport findDecisions(const Recording& recording, const DecisionQuery& query) {
  const Achievements atLinkTime = findLinkTimeAchievements(recording);
  Findings whole;
  std::mutex lock;
  visitDecisions(recording, [&](const Process& process, const format::ProcessFile& file) {
    const Decisions decisions(file, process);
    Findings part = Collector(decisions, query, atLinkTime).collect();
    const std::scoped_lock hold(lock);
    whole.groups.merge(part.groups);
    for (auto& [key, group] : part.groups)
      merge(whole, key, std::move(group));
    whole.report.recorded |= part.report.recorded;
    whole.report.withoutLineTables += part.report.withoutLineTables;
    for (const auto* caveats : {&file.caveats(), &std::as_const(part.report.caveats)})
      for (const Caveat& caveat : *caveats)
        addCaveat(whole.report.caveats, caveat);
  });
  return finish(std::move(whole), query.grouping);
}

} // namespace passtrace
