#include "view/overview_answer.h"

#include "analysis/advice/advice.h"
#include "analysis/queries/cells.h"
#include "analysis/queries/ranking_columns.h"
#include "analysis/queries/report_text.h"
#include "replay/check/verifier_problems.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::view {
namespace {

constexpr size_t rowsPerRanking = 100;

/// Where a click on a row leads: `#/VIEW?PARAMETER=VALUE`.
struct RowLink {
  std::string_view view;
  std::string_view parameter;
  std::string value;
};

void writeJson(Json& json, const RowLink& link) {
  json.beginObject().field("view", link.view).key("params").beginObject();
  if (!link.parameter.empty())
    json.field(link.parameter, link.value);
  json.endObject().endObject();
}

/// Words that each instance of `vector<$>::size` holds.
std::string wordsOfGeneric(std::string name) {
  for (size_t at = 0; (at = name.find("<$>", at)) != std::string::npos;)
    name.replace(at, 3, " ");
  return name;
}

RowLink linkOf(const RankRow& row) {
  switch (row.by) {
  case RankBy::Phase: return {"timeline"};
  case RankBy::Unit: return {"pipeline", row.cost.copies ? "symbol" : "find", row.name};
  case RankBy::File: return {"pipeline", "find", std::filesystem::path(row.file).filename()};
  case RankBy::Generic: return {"pipeline", "find", wordsOfGeneric(row.name)};
  case RankBy::TemplateSet: return {"timeline", "find", wordsOfGeneric(row.name)};
  default: return {"timeline", "find", row.name};
  }
}

/// Leaves the row's object open.
template <typename Columns, typename Row>
Json& beginRow(Json& json, std::string_view name, const Columns& columns, const Row& row) {
  json.beginObject().field("name", name).key("cells").beginArray();
  for (const auto& column : columns)
    json.value(column.cell(row));
  return json.endArray();
}

template <typename Columns, typename Row>
Json& writeAmounts(Json& json, const Columns& columns, const Row& row) {
  json.key("amounts").beginArray();
  for (const auto& column : columns)
    json.value(column.amount(row));
  return json.endArray();
}

/// Leaves the table's object open.
template <typename Columns>
Json& beginTable(Json& json, std::string_view title, const Columns& columns) {
  json.beginObject().field("title", title).key("columns").beginArray();
  for (const auto& column : columns)
    json.value(column.title);
  return json.endArray();
}

struct RankingWriter {
  Json& json;
  std::string clock;
  bool isOfDispatches = false;

  void write(std::string_view title, const Ranking& ranking, RankOrder order) const {
    if (ranking.rows.empty())
      return;
    const RankBy by = ranking.rows[0].by;
    const std::vector<CostColumn> columns = costColumns(ranking.total, by, order, clock);
    const auto ranked = std::ranges::find(columns, true, &CostColumn::ranks);
    beginTable(json, title, columns)
        .field("ranked_by", amountOf(ranking.total, order) ? ranked->title : "runs")
        .key("rows")
        .beginArray();
    for (const RankRow& row : ranking.rows) {
      writeAmounts(beginRow(json, row.displayName, columns, row.cost), columns, row.cost)
          .field("link", isOfDispatches ? RowLink{"gpu"} : linkOf(row));
      if (!row.details.empty())
        json.field("detail", timeCell(row.details[0].time, clock) +
                                 (by == RankBy::Generic ? " in " : " ") +
                                 describeDetail(row, 0, 1));
      json.endObject();
    }
    if (ranking.hiddenCount != 0)
      beginRow(json, describeHidden(ranking), columns, hiddenCost(ranking, by)).endObject();
    json.endArray().endObject();
  }

  /// Without times, rows are in order of their runs.
  void writeCostliest(std::string_view what, const Ranking& ranking) const {
    write((ranking.total.time ? "Costliest " : "Most run ") + std::string(what), ranking,
          RankOrder::Time);
  }
};

void writeKernels(Json& json, const std::vector<GpuKernel>& kernels) {
  if (kernels.empty())
    return;
  const std::vector<KernelColumn> columns = kernelColumns();
  beginTable(json, "GPU kernels", columns).field("note", occupancyNote).key("rows").beginArray();
  for (const GpuKernel& kernel : kernels)
    writeAmounts(beginRow(json, describeKernel(kernel), columns, kernel), columns, kernel)
        .field("link", kernel.step ? RowLink{"pipeline", "step", std::to_string(*kernel.step)}
                                   : RowLink{"pipeline", "symbol", kernel.symbol})
        .endObject();
  json.endArray().endObject();
}

void writeRankings(Json& json, const Report& report) {
  const bool gpu = std::ranges::none_of(
      report.clocks, [](const std::string& clock) { return clock.empty() || clock == "none"; });
  const RankingWriter rankings{json, commonClock(report.clocks), gpu};
  json.key("tables").beginArray();
  writeKernels(json, report.kernels);
  rankings.writeCostliest(gpu ? "scopes" : "passes", report.passes);
  rankings.writeCostliest(gpu ? "kernels" : "functions", report.functions);
  if (report.files.rows.size() > 1)
    rankings.writeCostliest(gpu ? "dispatches" : "files", report.files);
  rankings.writeCostliest("headers", report.headers);
  rankings.writeCostliest("templates", report.templates);
  rankings.writeCostliest("generics", report.generics);
  if (report.hungryPasses.total.memory)
    rankings.write("Passes that allocate most", report.hungryPasses, RankOrder::Alloc);
  rankings.write("Passes that add most IR", report.growingPasses, RankOrder::Added);
  rankings.write("Phases", report.phases, RankOrder::Time);
  rankings.writeCostliest("modules and other units", report.modules);
  rankings.writeCostliest("constants", report.constants);
  rankings.writeCostliest("concepts", report.concepts);
  json.endArray();
}

void writeProblems(Json& json, const Report& report) {
  json.key("problems").beginArray();
  for (const Problem& problem : report.problems)
    json.value(problem.statement);
  json.endArray();
}

} // namespace

std::string reportAnswer(const Recording& recording) {
  const Report report = makeReport(recording, rowsPerRanking);
  std::vector<Total> totals = describeTotals(report);
  const auto addTotal = [&](const char* label, const std::string& value, const std::string& rest) {
    totals.push_back({label, value, value + ", " + rest});
  };
  addTotal("Steps", formatCount(report.steps), plural(report.versions, "IR version"));
  addTotal("Recording", formatBytes(report.bytes), describeProcesses(report));

  Json json;
  json.beginObject()
      .field("processes", report.processes)
      .field("totals", totals)
      .field("outcomes", describeOutcomes(report))
      .field("stopped_in_verifier", std::ranges::any_of(report.problems, isInVerifier))
      .field("caveats", report.caveats)
      .field("growth", describeGrowth(report))
      .field("has_instantiations", !report.templates.rows.empty())
      .field("has_compile_times", report.clocks.contains(""));
  writeProblems(json, report);
  writeRankings(json, report);
  return json.endObject().take();
}

std::string problemsAnswer(const Recording& recording, const AskToRun& ask) {
  Report report = makeReport(recording, 1);
  blameWhatBrokeIr(recording, report.problems, ask);
  Json json;
  writeProblems(json.beginObject(), report);
  return json.endObject().take();
}

std::string instantiationsAnswer(const Recording& recording) {
  Json json;
  json.beginObject().key("tables").beginArray();
  RankingWriter{json}.writeCostliest(
      "instantiations", rank(recording, RankBy::Template, RankOrder::Time, rowsPerRanking));
  return json.endArray().endObject().take();
}

std::string adviceAnswer(const Recording& recording) {
  const BuildAdvice advice = advise(recording);
  Json json;
  json.beginObject().key("rows").beginArray();
  for (const Advice& row : advice.rows)
    json.beginObject()
        .field("saving", describeSaving(row, advice.buildTime))
        .field("kind", nameOf(row.kind))
        .field("name", row.name)
        .field("symbol", row.symbol)
        .field("text", row.text)
        .field("lines", row.lines)
        .endObject();
  std::vector notes{advice.rows.empty() ? std::string(noAdvice) : describeEstimates(advice)};
  if (advice.leftOut != 0)
    notes.push_back(describeLeftOut(advice));
  return json.endArray().field("notes", notes).endObject().take();
}

} // namespace passtrace::view
