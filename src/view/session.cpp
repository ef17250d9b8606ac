#include "view/session.h"

#include "analysis/compare/compare.h"
#include "analysis/queries/report.h"
#include "gpu/report/dispatch.h"
#include "support/error.h"
#include "support/text.h"
#include "view/listing.h"

#include <algorithm>
#include <set>

namespace passtrace::view {
namespace {

constexpr size_t keptProcesses = 4;
constexpr size_t reportRows = 100;
constexpr size_t comparedDiffs = 500;

} // namespace

std::string Session::answer(const Request& request) {
  const std::string& name = request.name;
  const Words words(request.text("find"));
  if (name == "session")
    return describe(false);
  if (name == "report")
    return report_.get([&] { return Json().value(makeReport(recording_, reportRows)).take(); });
  if (name == "processes")
    return Json().beginObject().field("rows", catalog().processes).endObject().take();
  if (name == "units") {
    const std::string symbol = request.text("symbol");
    return listUnits(listingLimit, [&](const UnitRow& row) {
      return (symbol.empty() || row.symbol == symbol) &&
             words.areIn({row.symbol, row.name, row.file});
    });
  }
  if (name == "decisions") {
    const std::string kind = request.text("kind");
    return listDecisions(listingLimit, [&](const DecisionRow& row) {
      return (kind.empty() || row.kind == kind) &&
             words.areIn({row.name, row.pass, row.text, row.unit,
                          fmt::format("{}:{}", row.file, row.line)});
    });
  }
  if (name == "compare" && other_ != nullptr)
    return comparison_.get([&] { return compare([](const std::string&) { return true; }); });
  if (name == "source")
    return sources_.answer(request.text("path"), SourceExtent::WholeFile);
  if (name == "pipeline" || name == "diff" || name == "history" || name == "unit_decisions")
    return answerForUnit(request);
  if (name == "timeline" || name == "gpu")
    return answerForProcess(request);
  if (name == "changes") {
    const StepLocation location = recording_.locate(static_cast<StepId>(request.number("step")));
    const std::shared_ptr<OpenProcess> held = open(location.process);
    requireStep(held->process, location.step);
    return changesAnswer(held->process, held->groups, location.step);
  }
  fail("the viewer has no answer called '{}'", printable(name));
}

std::string Session::answerForProcess(const Request& request) {
  const std::shared_ptr<OpenProcess> held = open(request.number("process"));
  if (request.name == "timeline")
    return timelineAnswer(held->process, held->groups);
  const std::optional<gpu::Dispatch> dispatch = gpu::loadDispatch(recording_, held->process);
  if (!dispatch)
    fail("process {} is not a GPU dispatch", held->process.index);
  return Json().value(*dispatch).take();
}

std::string Session::answerForUnit(const Request& request) {
  const std::string key = request.text("unit");
  const std::vector<std::string_view> parts = split(key, '.');
  const std::optional<uint64_t> index = parts.size() == 2 ? parseUnsigned(parts[0]) : std::nullopt;
  const std::shared_ptr<OpenProcess> held = index ? open(*index) : nullptr;
  const uint64_t unit = held ? parseUnsigned(parts[1]).value_or(0) : 0;
  const UnitGroup* group = unit != 0 && unit < held->process.units.size()
                               ? held->groups.of(static_cast<UnitId>(unit))
                               : nullptr;
  if (group == nullptr)
    fail("this recording has no unit '{}'; the address may be of another one", printable(key));

  const Process& process = held->process;
  if (request.name == "pipeline")
    return pipelineAnswer(process, held->groups, *group);
  if (request.name == "unit_decisions")
    return decisionsOf(*held, *group);
  const auto newStore = [&] { return IrStore(recording_.file(process.index), process); };
  if (request.name == "history") {
    IrStore store = newStore();
    return historyAnswer(store, *group, sources_);
  }
  const uint64_t wanted = request.number("version");
  for (const Version& version : versionsOf(process, *group))
    if (static_cast<uint64_t>(version.moment) == wanted) {
      const std::scoped_lock guard(held->storeLock);
      return diffAnswer(held->store.get(newStore), version,
                        request.text("debug").empty() ? DebugInfo::Hide : DebugInfo::Show)
          .json;
    }
  fail("this unit has no version {}", wanted);
}

std::shared_ptr<OpenProcess> Session::open(size_t process) {
  if (process >= recording_.processCount())
    fail("this recording has no process {}; the address may be of another one", process);
  std::unique_lock guard(openLock_);
  const auto kept = std::ranges::find(open_, process, [](auto& it) { return it->process.index; });
  if (kept != open_.end()) {
    std::rotate(open_.begin(), kept, kept + 1);
  } else {
    open_.push_front(std::make_shared<OpenProcess>(recording_, process));
    open_.resize(std::min(open_.size(), keptProcesses));
  }
  return open_.front();
}

const Catalog& Session::catalog() {
  return catalog_.get([&] { return makeCatalog(recording_); });
}

std::string Session::describe(bool isSaved) const {
  Json json;
  json.beginObject()
      .field("recording", recording_.path().native())
      .field("other", other_ != nullptr ? std::optional(other_->path().native()) : std::nullopt)
      .field("saved", isSaved);
  return json.endObject().take();
}

std::string Session::compare(const std::function<bool(const std::string&)>& wantsUnit) const {
  Comparison comparison = compareRecordings(recording_, *other_, {.diffs = comparedDiffs});
  std::erase_if(comparison.divergences, [&](const Divergence& it) { return !wantsUnit(it.unit); });
  std::erase_if(comparison.functions,
                [&](const ComparedFunction& it) { return !wantsUnit(it.unit[0]); });
  return Json().value(comparison).take();
}

std::string Session::listUnits(size_t limit, const std::function<bool(const UnitRow&)>& matches) {
  Json json;
  writeListing(json.beginObject(), catalog().units, limit, matches);
  return json.endObject().take();
}

std::string Session::listDecisions(size_t limit,
                                   const std::function<bool(const DecisionRow&)>& matches) {
  const DecisionReport& report = decisions_.get([&] {
    DecisionReport found = findDecisions(recording_, {});
    for (DecisionRow& row : found.rows)
      if (row.line != 0 && row.step)
        row.file = sourcePath(catalog().processes[recording_.locate(*row.step).process].directory,
                              row.file);
    return found;
  });
  std::set<std::string_view> kinds;
  for (const DecisionRow& row : report.rows)
    kinds.insert(row.kind);
  Json json;
  json.beginObject()
      .field("recorded", report.recorded || report.noneWereMade)
      .field("kinds", std::vector(kinds.begin(), kinds.end()))
      .field("caveats", report.caveats);
  writeListing(json, report.rows, limit, [&](const DecisionRow& row) {
    if (!matches(row))
      return false;
    allowSourceOf(row);
    return true;
  });
  return json.endObject().take();
}

std::string Session::decisionsOf(OpenProcess& open, const UnitGroup& group) {
  const Process& process = open.process;
  const auto& byUnit = open.decisions.get([&] {
    const Decisions decisions(recording_.file(process.index), process);
    DecisionReport report = findDecisions(decisions, {.grouping = DecisionGrouping::Step});
    std::map<std::string, std::vector<DecisionRow>> rows;
    for (DecisionRow& row : report.rows) {
      if (row.line != 0)
        row.file = sourcePath(process.directory, row.file);
      rows[row.unit].push_back(std::move(row));
    }
    return rows;
  });
  const auto found = byUnit.find(symbolOf(process, group));
  Json json;
  json.beginObject().key("rows").beginArray();
  if (found != byUnit.end())
    for (const DecisionRow& row : found->second) {
      allowSourceOf(row);
      json.value(row);
    }
  return json.endArray().endObject().take();
}

void Session::allowSourceOf(const DecisionRow& row) {
  if (row.line == 0 || !row.step)
    return;
  const size_t process = recording_.locate(*row.step).process;
  const bool isImported = catalog().processes[process].directory.empty();
  sources_.allow({.path = row.file,
                  .line = row.line,
                  .compiledUnixNs = isImported ? 0 : recording_.file(process).startUnixNs()});
}

} // namespace passtrace::view
