#include "analysis/queries/report_text.h"
#include "cli/command.h"
#include "cli/kernel_printers.h"
#include "cli/output_format.h"
#include "cli/printers.h"
#include "cli/ranking_table.h"
#include "replay/check/verifier_problems.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace passtrace::cli {
namespace {

constexpr size_t rowsPerTable = 6;
constexpr size_t problemsShown = 10;
constexpr size_t caveatsShown = 20;
constexpr size_t blowUpsShown = 3;

void printSummary(const std::string& path, const Report& report) {
  printLine(fmt::format("{}: {}, {}, {}, {}", paint(Colour::Bold, printable(path)),
                        printable(describeProcesses(report)), plural(report.steps, "step"),
                        plural(report.versions, "IR version"), formatBytes(report.bytes)));
  for (const Total& total : describeTotals(report))
    printLine(fmt::format("{:8}{}", total.label + ":", printable(total.text)));
}

void printStatement(const Statement& statement, Colour colour) {
  printLine(paint(colour, statement.label + ": ") + printable(statement.text));
  for (const std::string& diagnostic : statement.diagnostics)
    for (const std::string_view line : splitLines(diagnostic))
      printLine("  " + printable(line));
  for (const std::string& note : statement.notes)
    printLine("  " + printable(note));
  for (const auto& [purpose, line] : statement.commands)
    printLine(fmt::format("  {}: {}", purpose, line));
}

void printTrouble(const Report& report) {
  if (!report.outcomes.empty() || !report.problems.empty() || !report.caveats.empty())
    printLine();
  for (const std::string& outcome : describeOutcomes(report))
    printLine(outcome);
  for (size_t i = 0; i < std::min(problemsShown, report.problems.size()); ++i)
    printStatement(report.problems[i].statement,
                   report.problems[i].kind == Problem::Running ? Colour::Yellow : Colour::Red);
  if (report.problems.size() > problemsShown)
    printLine(fmt::format("({} more with --json)", report.problems.size() - problemsShown));
  for (size_t i = 0; i < std::min(caveatsShown, report.caveats.size()); ++i)
    printCaveat(report.caveats[i]);
  if (report.caveats.size() > caveatsShown)
    printLine(fmt::format("({} more with --json)", report.caveats.size() - caveatsShown));
}

void printSection(const Ranking& ranking, RankBy by, std::string_view clock) {
  if (ranking.rows.empty())
    return;
  printLine();
  printRanking(
      ranking,
      {.by = by, .clock = clock, .nameWidth = holdsNestedTime(by) ? 76U : 60U, .details = 1});
}

/// A section that only some builds need, with just the rows that take a part of `whole`.
void printSectionIfCostly(Ranking ranking, RankBy by, std::optional<uint64_t> whole,
                          std::string_view clock) {
  constexpr size_t mostRows = 4;
  std::vector<RankRow>& rows = ranking.rows;
  if (rows.empty() || !isNotable(rows.front().cost.time, whole))
    return;
  for (; rows.size() > mostRows || rows.back().cost.time < *whole / 100; rows.pop_back()) {
    ranking.hidden += rows.back().cost;
    ++ranking.hiddenCount;
  }
  printSection(ranking, by, clock);
}

void printGrowth(const Report& report) {
  const std::vector<Statement> growth = describeGrowth(report);
  if (!growth.empty())
    printLine();
  for (const Statement& statement : std::span(growth).first(std::min(blowUpsShown, growth.size())))
    printStatement(statement, Colour::Yellow);
}

class ReportCommand : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    format_.declare(options);
  }

  int run() override {
    format_.start();
    const Recording recording(path_);
    Report report = makeReport(recording, rowsPerTable);
    // It asks no questions, and so replays only what was recorded here.
    blameWhatBrokeIr(recording, report.problems, [](const Words& /*command*/) { return false; });
    if (format_.isJson()) {
      printJsonRow(report);
      return Done;
    }
    const std::string clock = commonClock(report.clocks);
    printSummary(path_, report);
    printTrouble(report);
    printGrowth(report);
    printGpuKernels(report.kernels);
    printSection(report.phases, RankBy::Phase, clock);
    printSection(report.passes, RankBy::Pass, clock);
    printSection(report.units, RankBy::Unit, clock);
    if (report.files.rows.size() > 1)
      printSection(report.files, RankBy::File, clock);
    const std::optional<uint64_t> inSteps = report.passes.total.time;
    printSectionIfCostly(report.headers, RankBy::Header, inSteps, clock);
    printSectionIfCostly(report.templates, RankBy::TemplateSet, inSteps, clock);
    printSectionIfCostly(report.constants, RankBy::Constant, inSteps, clock);
    printSectionIfCostly(report.concepts, RankBy::Concept, inSteps, clock);
    printSectionIfCostly(report.generics, RankBy::Generic, inSteps, clock);
    if (report.hungryPasses.total.memory) {
      std::string hungry;
      for (const RankRow& row : std::span(report.hungryPasses.rows)
                                    .first(std::min<size_t>(3, report.hungryPasses.rows.size())))
        if (row.cost.memory)
          hungry +=
              fmt::format("{}{} ({})", hungry.empty() ? "" : ", ", printable(row.name),
                          lowerBoundCell(formatBytes(row.cost.memory->bytes), row.cost.atLeast));
      printLine("\nMost allocated: " + hungry);
    }
    return Done;
  }

private:
  std::string path_;
  OutputFormat format_;
};

const Registration<ReportCommand> registration({"report", "Sum up a recording on one screen",
                                                "passtrace report"});

} // namespace
} // namespace passtrace::cli
