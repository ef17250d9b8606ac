#include "analysis/queries/report.h"
#include "cli/command.h"
#include "cli/kernel_printers.h"
#include "cli/output_format.h"
#include "cli/printers.h"
#include "cli/ranking_table.h"
#include "cli/replaying.h"
#include "cli/table.h"
#include "replay/check/valid_ir.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace passtrace::cli {
namespace {

constexpr size_t rowsPerTable = 6;
constexpr size_t problemsShown = 10;
constexpr size_t caveatsShown = 20;
constexpr size_t blowUpsShown = 3;

/// Nothing if a total covers every process.
std::string describeCoverage(const Report& report, const Coverage& coverage) {
  if (coverage.processes == report.processes)
    return {};
  return fmt::format(" (in {} of {}: {})", formatCount(coverage.processes),
                     plural(report.processes, "process"),
                     printable(fmt::to_string(fmt::join(coverage.tools, ", "))));
}

void printSummary(const std::string& path, const Report& report, std::string_view clock) {
  std::string tools;
  for (const auto& [tool, count] : report.tools)
    tools += (tools.empty() ? " (" : ", ") + printable(tool);
  printLine(fmt::format("{}: {}{}, {}, {}, {}", paint(Colour::Bold, printable(path)),
                        plural(report.processes, "process"), tools.empty() ? "" : tools + ")",
                        plural(report.steps, "step"), plural(report.versions, "IR version"),
                        formatBytes(report.bytes)));
  if (report.time)
    printLine("Time:   " + lowerBoundCell(timeCell(report.time, clock), report.atLeast) +
              (report.processes > 1 && report.timeCoverage.processes == report.processes
                   ? " over all processes"
                   : describeCoverage(report, report.timeCoverage)) +
              (report.recorderTime
                   ? ", of which recording took " + formatDuration(*report.recorderTime)
                   : "") +
              (isNotable(report.waited, report.time)
                   ? fmt::format("; {} was spent off the CPU{}", formatDuration(*report.waited),
                                 describeCoverage(report, report.waitCoverage))
                   : ""));
  if (report.memory)
    printLine(fmt::format("Memory: {} at the peak; {} in {}{}",
                          lowerBoundCell(formatBytes(report.memory->peak), report.atLeast),
                          formatBytes(report.memory->bytes),
                          plural(report.memory->allocations, "allocation"),
                          describeCoverage(report, report.memoryCoverage)));
  if (report.codeSize)
    printLine("Code:   " + formatBytes(*report.codeSize) +
              describeCoverage(report, report.codeCoverage));
}

void printProblem(const std::string& path, const Problem& problem) {
  const bool running = problem.kind == Problem::Running;
  const std::string label = problem.kind == Problem::Failed ? "Failed: "
                            : running                       ? "Running: "
                                                            : "Unfinished: ";
  const std::string where = problem.file.empty() ? "" : " (" + printable(problem.file) + ")";
  print(paint(running ? Colour::Yellow : Colour::Red, label));
  if (problem.recorderPart == RecorderPart::Cause)
    printLine(fmt::format(
        "{}{} stopped inside passtrace's own code{}; no pass is to blame", printable(problem.tool),
        where,
        problem.openStep ? fmt::format(", while it recorded step {}", *problem.openStep) : ""));
  else if (problem.step)
    printLine(fmt::format(
        "step {}, {} on {}{}", *problem.step, printable(problem.pass),
        printable(problem.unit.empty() ? problem.breadcrumb : demangle(problem.unit)), where));
  else
    printLine(fmt::format("{}{} {} outside any pass{}", printable(problem.tool), where,
                          running ? "is" : "stopped",
                          problem.phase.empty() ? "" : ", in phase " + printable(problem.phase)));
  for (const std::string& diagnostic : problem.diagnostics)
    for (const std::string_view line : splitLines(diagnostic))
      printLine("  " + printable(line));
  if (problem.noticedBy)
    printLine(fmt::format(
        "  It left invalid IR. The verifier noticed at step {}, and stopped the compile.",
        *problem.noticedBy));
  if (problem.timeSoFar)
    printLine(fmt::format("  It {} run for at least {}.", running ? "has" : "had",
                          formatDuration(*problem.timeSoFar)));
  if (problem.recorderPart == RecorderPart::Interrupted)
    printLine("  At that moment passtrace's own code was running, to record it.");
  if (problem.heapGrowth.value_or(0) > 0)
    printLine(fmt::format("  The heap grew by {} in this step, to {}.",
                          formatBytes(*problem.heapGrowth), formatBytes(*problem.heapAtEnd)));
  if (problem.hasInputIr)
    printLine(fmt::format("  Its input IR: passtrace show {} --step {} --before", shellQuote(path),
                          *problem.step));
}

void printTrouble(const std::string& path, const Report& report) {
  if (!report.outcomes.empty() || !report.problems.empty() || !report.caveats.empty())
    printLine();
  for (const std::string& outcome : report.outcomes)
    printLine("The command " + outcome + ".");
  for (size_t i = 0; i < std::min(problemsShown, report.problems.size()); ++i)
    printProblem(path, report.problems[i]);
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

void printBlowUps(const Report& report, std::string_view clock) {
  if (!report.blowUps.empty())
    printLine();
  for (const BlowUp& blowUp :
       std::span(report.blowUps).first(std::min(blowUpsShown, report.blowUps.size()))) {
    const bool isLlvm = blowUp.level == Level::Llvm || blowUp.level == Level::Mir;
    printLine(fmt::format(
        "{}{} grew {}{} {:.0f}-fold, from {} to {} {}, {} step {}.",
        paint(Colour::Yellow, "Growth: "), printable(blowUp.pass),
        elideMiddle(printable(demangle(blowUp.unit)), 100),
        blowUp.file.written.empty() ? "" : " (" + printable(blowUp.file.written) + ")",
        static_cast<double>(blowUp.to) / blowUp.from, formatCount(blowUp.from),
        formatCount(blowUp.to), isLlvm ? "instructions" : "lines",
        blowUp.runs == 1 ? "at" : fmt::format("in {}, most at", plural(blowUp.runs, "run")),
        blowUp.step));
    if (!blowUp.slowestLater.empty())
      printLine(fmt::format(
          "  Later passes took {} on it, {} of all steps' time. The slowest was {}.",
          timeCell(blowUp.laterTime, clock), shareCell(blowUp.laterTime, report.passes.total.time),
          printable(blowUp.slowestLater)));
  }
}

/// A verifier only notices what an earlier step did, so that step takes its place.
void blameWhatBrokeIr(const Recording& recording, Problem& problem, const AskToRun& ask) {
  const auto [index, verifier] = recording.locate(static_cast<StepId>(*problem.step));
  const Process process = recording.load(index);
  if (!stoppedInVerifier(process, verifier))
    return;
  try {
    const std::optional<InvalidIr> invalid = findStepThatBrokeIr(recording, process, verifier, ask);
    if (invalid && invalid->step == noStep) {
      problem.diagnostics.emplace_back("note: the input was invalid; no pass is to blame");
    } else if (invalid) {
      const std::optional<uint64_t> noticedBy = problem.step;
      problem = problemOfStep(process, invalid->step);
      problem.kind = Problem::Failed;
      problem.noticedBy = noticedBy;
      problem.diagnostics.push_back("verifier error: " + invalid->message);
    }
  } catch (const Error& obstacle) {
    problem.diagnostics.push_back(fmt::format(
        "note: the verifier only notices invalid IR. The pass that left it was not looked for: {}\n"
        "To find it: passtrace check {} --valid-ir",
        obstacle.what(), shellQuote(recording.path().string())));
  }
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
    for (Problem& problem : report.problems)
      if (problem.step && isVerifier(problem.pass))
        blameWhatBrokeIr(recording, problem, [](const Words& /*command*/) { return false; });
    if (format_.isJson()) {
      printJsonRow(report);
      return Done;
    }
    const std::string clock = commonClock(report.clocks);
    printSummary(path_, report, clock);
    printTrouble(path_, report);
    printBlowUps(report, clock);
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
