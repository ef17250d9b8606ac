#include "view/decision_answers.h"

#include "view/listing.h"
#include "view/session.h"

#include <fmt/core.h>

#include <set>

namespace passtrace::view {

std::string DecisionAnswers::search(const Request& request) {
  const SearchWords words(request.text("find"));
  const std::string kind = request.text("kind");
  return list(listingLimit, [&](const DecisionRow& row) {
    return (kind.empty() || row.kind == kind) &&
           words.areIn(
               {row.name, row.pass, row.text, row.unit, fmt::format("{}:{}", row.file, row.line)});
  });
}

std::string DecisionAnswers::list(size_t limit,
                                  const std::function<bool(const DecisionRow&)>& matches) {
  const DecisionReport& report = all_.get([&] {
    DecisionReport found = findDecisions(session_.recording(), {});
    for (DecisionRow& row : found.rows)
      if (row.line != 0 && row.step)
        row.file = sourcePath(
            session_.catalog().processes[session_.recording().locate(*row.step).process].directory,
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

std::string DecisionAnswers::ofGroup(OpenProcess& open, const UnitGroup& group) {
  const Process& process = open.process;
  const auto& byUnit = open.decisions.get([&] {
    const Decisions decisions(session_.recording().file(process.index), process);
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

void DecisionAnswers::allowSourceOf(const DecisionRow& row) {
  if (row.line == 0 || !row.step)
    return;
  const size_t process = session_.recording().locate(*row.step).process;
  const bool isImported = session_.catalog().processes[process].directory.empty();
  session_.sources().allow(
      {.path = row.file,
       .line = row.line,
       .compiledUnixNs = isImported ? 0 : session_.recording().file(process).startUnixNs()});
}

} // namespace passtrace::view
