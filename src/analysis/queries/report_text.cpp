#include "analysis/queries/report_text.h"

#include "analysis/queries/cells.h"
#include "analysis/queries/command_line.h"
#include "support/demangle.h"
#include "support/terminal.h"
#include "support/text.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace passtrace {
namespace {

/// Nothing if a total covers every process.
std::string describeCoverage(const Report& report, const Coverage& coverage) {
  if (coverage.processes == report.processes)
    return {};
  return fmt::format(" (in {} of {}: {})", formatCount(coverage.processes),
                     plural(report.processes, "process"), fmt::join(coverage.tools, ", "));
}

std::string describeRestOfTime(const Report& report) {
  std::string text = report.processes > 1 && report.timeCoverage.processes == report.processes
                         ? " over all processes"
                         : describeCoverage(report, report.timeCoverage);
  if (report.recorderTime)
    text += ", of which recording took " + formatDuration(*report.recorderTime);
  if (isNotable(report.waited, report.time))
    text += fmt::format("; {} was spent off the CPU{}", formatDuration(*report.waited),
                        describeCoverage(report, report.waitCoverage));
  return text;
}

std::string inBrackets(const std::string& text) {
  return text.empty() ? "" : " (" + text + ")";
}

std::string describeWhereItStopped(const Problem& problem, const std::string& unitName) {
  const std::string where = inBrackets(problem.file);
  if (problem.exitStatus)
    return fmt::format("{}{} exited with status {}", problem.tool, where, *problem.exitStatus);
  if (problem.recorderPart == RecorderPart::Cause)
    return fmt::format(
        "{}{} stopped inside passtrace's own code{}; no pass is to blame", problem.tool, where,
        problem.openStep ? fmt::format(", while it recorded step {}", *problem.openStep) : "");
  if (problem.step)
    return fmt::format("step {}, {} on {}{}", *problem.step, problem.pass, unitName, where);
  return fmt::format("{}{} {} outside any pass{}", problem.tool, where,
                     problem.kind == Problem::Running ? "is" : "stopped",
                     problem.phase.empty() ? "" : ", in phase " + problem.phase);
}

std::vector<std::string> notesOn(const Problem& problem) {
  const bool running = problem.kind == Problem::Running;
  std::vector<std::string> notes;
  for (const int signal : {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV})
    if (problem.exitStatus == 128 + signal)
      notes.push_back(fmt::format("That status stands for a crash with signal {} ({}).", signal,
                                  strsignal(signal)));
  if (problem.noticedBy)
    notes.push_back(
        fmt::format("It left invalid IR. The verifier noticed at step {}, and stopped the compile.",
                    *problem.noticedBy));
  if (problem.timeSoFar)
    notes.push_back(fmt::format("It {} run for at least {}.", running ? "has" : "had",
                                formatDuration(*problem.timeSoFar)));
  if (problem.recorderPart == RecorderPart::Interrupted)
    notes.emplace_back("At that moment passtrace's own code was running, to record it.");
  if (problem.heapGrowth.value_or(0) > 0 && problem.heapAtEnd)
    notes.push_back(fmt::format("The heap grew by {} in this step, to {}.",
                                formatBytes(*problem.heapGrowth), formatBytes(*problem.heapAtEnd)));
  return notes;
}

Statement describeBlowUp(const Report& report, const BlowUp& blowUp) {
  const bool isLlvm = blowUp.level == Level::Llvm || blowUp.level == Level::Mir;
  Statement statement{.label = "Growth", .step = blowUp.step, .unitName = demangle(blowUp.unit)};
  statement.text = fmt::format(
      "{} grew {}{} {:.0f}-fold, from {} to {} {}, {} step {}.", blowUp.pass,
      elideMiddle(printable(statement.unitName), 100), inBrackets(blowUp.file.written),
      static_cast<double>(blowUp.to) / blowUp.from, formatCount(blowUp.from),
      formatCount(blowUp.to), isLlvm ? "instructions" : "lines",
      blowUp.runs == 1 ? "at" : fmt::format("in {}, most at", plural(blowUp.runs, "run")),
      blowUp.step);
  if (!blowUp.slowestLater.empty())
    statement.notes.push_back(
        fmt::format("Later passes took {} on it, {} of all steps' time. The slowest was {}.",
                    timeCell(blowUp.laterTime, commonClock(report.clocks)),
                    shareCell(blowUp.laterTime, report.passes.total.time), blowUp.slowestLater));
  return statement;
}

} // namespace

std::string describeProcesses(const Report& report) {
  std::string tools;
  for (const auto& [tool, count] : report.tools)
    tools += (tools.empty() ? "" : ", ") + tool;
  return plural(report.processes, "process") + inBrackets(tools);
}

std::vector<Total> describeTotals(const Report& report) {
  std::vector<Total> totals;
  const auto add = [&](const char* label, const std::string& value, const std::string& rest) {
    totals.push_back({label, value, value + rest});
  };
  if (report.time)
    add("Time", lowerBoundCell(timeCell(report.time, commonClock(report.clocks)), report.atLeast),
        describeRestOfTime(report));
  if (report.peakHeap)
    add("Memory", lowerBoundCell(formatBytes(*report.peakHeap), report.atLeast),
        report.memory ? fmt::format(" at the peak; {} in {}{}", formatBytes(report.memory->bytes),
                                    plural(report.memory->allocations, "allocation"),
                                    describeCoverage(report, report.memoryCoverage))
                      : " at the peak");
  if (report.codeSize)
    add("Code", formatBytes(*report.codeSize), describeCoverage(report, report.codeCoverage));
  return totals;
}

std::vector<std::string> describeOutcomes(const Report& report) {
  std::vector<std::string> sentences;
  sentences.reserve(report.outcomes.size());
  for (const std::string& outcome : report.outcomes)
    sentences.push_back("The command " + outcome + ".");
  return sentences;
}

Statement describeProblem(const Recording& recording, const Problem& problem) {
  Statement statement{.label = problem.kind == Problem::Failed    ? "Failed"
                               : problem.kind == Problem::Running ? "Running"
                                                                  : "Unfinished",
                      .diagnostics = problem.diagnostics,
                      .notes = notesOn(problem),
                      .unitName =
                          problem.unit.empty() ? problem.breadcrumb : demangle(problem.unit)};
  statement.text = describeWhereItStopped(problem, statement.unitName);
  if (problem.hasInputIr) {
    const std::string step = std::to_string(*problem.step);
    statement.step = problem.step;
    statement.commands = {
        {"Its input IR", commandFor("show", recording, {"--step", step, "--before"})},
        {"A reproducer", commandFor("repro", recording, {"--step", step, "-o", "repro"})}};
  }
  return statement;
}

std::vector<Statement> describeGrowth(const Report& report) {
  std::vector<Statement> statements;
  statements.reserve(report.blowUps.size());
  for (const BlowUp& blowUp : report.blowUps)
    statements.push_back(describeBlowUp(report, blowUp));
  return statements;
}

std::vector<KernelColumn> kernelColumns() {
  const auto figure = [](const char* title, std::string_view name) {
    const auto amount = [name](const GpuKernel& kernel) { return kernel.figure(name); };
    const auto cell = [name](const GpuKernel& kernel) {
      const uint64_t atLaunch = name == "lds_bytes" ? kernel.dynamicLdsBytes.value_or(0) : 0;
      return (kernel.figure(name) ? formatCount(*kernel.figure(name)) : "-") +
             (atLaunch != 0 ? " + " + formatCount(atLaunch) : "");
    };
    return KernelColumn{title, amount, cell};
  };
  return {figure("VGPRs", "vgprs"),
          figure("AGPRs", "agprs"),
          figure("SGPRs", "sgprs"),
          figure("V spills", "vgpr_spills"),
          figure("S spills", "sgpr_spills"),
          figure("scratch", "scratch_bytes"),
          figure("LDS", "lds_bytes"),
          figure("occupancy", "occupancy"),
          {"step", std::mem_fn(&GpuKernel::step), [](const GpuKernel& kernel) {
             return kernel.step ? std::to_string(*kernel.step) : "-";
           }}};
}

std::string describeKernel(const GpuKernel& kernel) {
  return demangleName(kernel.symbol) + inBrackets(kernel.device);
}

void writeJson(Json& json, const Total& total) {
  json.beginObject()
      .field("label", total.label)
      .field("value", total.value)
      .field("text", total.text)
      .endObject();
}

void writeJson(Json& json, const Statement::Command& command) {
  json.beginObject().field("purpose", command.purpose).field("line", command.line).endObject();
}

void writeJson(Json& json, const Statement& statement) {
  json.beginObject()
      .field("label", statement.label)
      .field("text", statement.text)
      .field("diagnostics", statement.diagnostics)
      .field("notes", statement.notes)
      .field("commands", statement.commands)
      .field("step", statement.step)
      .field("unit_name",
             statement.unitName.empty() ? std::nullopt : std::optional(statement.unitName))
      .endObject();
}

} // namespace passtrace
