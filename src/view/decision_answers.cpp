#include "view/decision_answers.h"

#include "analysis/decisions/notes.h"
#include "support/demangle.h"
#include "support/parallel.h"
#include "view/listing.h"
#include "view/session.h"

#include <fmt/core.h>

#include <set>

namespace passtrace::view {

std::string DecisionAnswers::search(const Request& request) {
  const std::string find = request.text("find");
  const SearchWords words(find);
  const std::string kind = request.text("kind");
  const std::vector<DecisionRow>& rows = all().rows;
  const auto makeTexts = [&] {
    std::vector<std::string> texts(rows.size());
    parallelFor(rows.size(), [&](size_t i) {
      const DecisionRow& row = rows[i];
      texts[i] = fmt::format("{} {} {} {} {} {} {} {} {} {}:{}", row.label(), row.name, row.pass,
                             row.pipelineName, row.category, row.text, row.message(), row.unit,
                             demangle(row.unit), row.file, row.line);
    });
    return texts;
  };
  const std::vector<std::string>* texts = find.empty() ? nullptr : &searched_.get(makeTexts);
  return list(listingLimit, [&](const DecisionRow& row) {
    return (kind.empty() || row.kind == kind) &&
           (texts == nullptr || words.areIn({(*texts)[&row - rows.data()]}));
  });
}

const DecisionReport& DecisionAnswers::all() {
  return all_.get([&] {
    DecisionReport found = findDecisions(session_.recording(), {});
    for (DecisionRow& row : found.rows)
      if (row.line != 0 && row.step)
        row.file = sourcePath(
            session_.catalog().processes[session_.recording().locate(*row.step).process].directory,
            row.file);
    return found;
  });
}

std::string DecisionAnswers::list(size_t limit,
                                  const std::function<bool(const DecisionRow&)>& matches) {
  const DecisionReport& report = all();
  std::set<std::string_view> kinds;
  for (const DecisionRow& row : report.rows)
    kinds.insert(row.kind);
  Json json;
  json.beginObject()
      .field("none", report.recorded ? std::nullopt
                                     : std::optional(explainNoDecisions(session_.recording())))
      .field("note", noteOnLocations(report))
      .field("kinds", std::vector(kinds.begin(), kinds.end()))
      .field("caveats", report.caveats);
  size_t others = 0;
  writeListing(json, report.rows, limit, [&](const DecisionRow& row) {
    if (!matches(row)) {
      ++others;
      return false;
    }
    allowSourceOf(row);
    return true;
  });
  // Only a saved page asks for all rows, and filters them by unit alone.
  return json.field("not_saved", limit == SIZE_MAX ? others : 0).endObject().take();
}

std::string DecisionAnswers::ofGroup(OpenProcess& open, const UnitGroup& group) {
  const Process& process = open.process;
  const auto& byUnit = open.decisions.get([&] {
    const Decisions decisions(session_.recording().file(process.index), process);
    if (decisions.all().empty())
      return std::map<std::string, std::vector<DecisionRow>>();
    DecisionReport report = findDecisions(
        decisions, {.grouping = DecisionGrouping::Step},
        atLinkTime_.get([&] { return findLinkTimeAchievements(session_.recording()); }));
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
  session_.sources().allow(
      {.path = row.file,
       .line = row.line,
       .compiledUnixNs = session_.catalog().processes[process].compiledUnixNs});
}

} // namespace passtrace::view
