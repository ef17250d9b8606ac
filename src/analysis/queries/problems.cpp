#include "analysis/queries/report.h"

#include "analysis/queries/report_text.h"
#include "analysis/queries/step_ir.h"
#include "format/exit_status.h"
#include "format/replay_records.h"
#include "format/severities.h"

#include <algorithm>

namespace passtrace {
namespace {

Problem problemOfProcess(const Process& process) {
  Problem problem{.kind = process.state == ProcessState::Running ? Problem::Running
                                                                 : Problem::Unfinished,
                  .file = std::string(process.fileOf(UnitId::None)),
                  .tool = process.tool};
  for (const Phase& phase : process.phases)
    if (!phase.finished)
      problem.phase = phase.name;
  if (!process.heap.empty())
    problem.heapAtEnd = process.heap.back().liveBytes;
  return problem;
}

std::optional<Problem> problemOfRecorder(const Process& process) {
  const auto thread =
      std::ranges::find(process.threads, RecorderPart::Cause, &ThreadInfo::recorderPart);
  if (thread == process.threads.end())
    return std::nullopt;
  Problem problem = problemOfProcess(process);
  problem.recorderPart = RecorderPart::Cause;
  for (const StepIndex index : thread->steps)
    if (process.steps[index].atLeast)
      problem.openStep = static_cast<uint64_t>(process.idOf(index));
  return problem;
}

} // namespace

Problem problemOfStep(const Process& process, StepIndex index) {
  const Step& step = process.steps[index];
  Problem problem = problemOfProcess(process);
  problem.step = static_cast<uint64_t>(process.idOf(index));
  problem.pass = process.pass(step.pass).name;
  problem.unit = process.symbolOf(step);
  problem.breadcrumb = process.breadcrumbAt(step.unit, step.before);
  problem.file = process.fileOf(step.unit);
  problem.hasInputIr =
      (process.property(format::property::ir) == format::irAwaitsReplay &&
       process.pass(step.pass).level != Level::Frontend) ||
      ((step.irWatched || step.inputKnown) && !unitsToShow(process, index, Side::Before).empty());
  for (const Diagnostic& diagnostic : process.diagnostics)
    if (diagnostic.step == index)
      problem.diagnostics.push_back(diagnostic.severity + ": " + diagnostic.text);
  if (step.status != StepStatus::Unfinished) {
    problem.kind = Problem::Failed;
    problem.heapAtEnd.reset();
    return problem;
  }
  problem.recorderPart = process.threads[step.thread].recorderPart;
  if (process.property(format::property::clock).empty())
    problem.timeSoFar = step.duration();
  if (problem.heapAtEnd) {
    const auto later = std::ranges::upper_bound(process.heap, step.start, {}, &HeapSample::time);
    const uint64_t atStart = later == process.heap.begin() ? 0 : std::prev(later)->liveBytes;
    // The curve is coarse, and may have no point before the step.
    problem.heapGrowth =
        step.hasMemory ? step.memory.growth : static_cast<int64_t>(*problem.heapAtEnd - atStart);
  }
  return problem;
}

std::vector<Problem> findProblems(const Process& process) {
  std::vector<Problem> problems;
  // A parent shares the fate of its child, and is no news.
  std::vector<bool> explained(process.steps.size());
  bool anyUnfinished = false;
  const std::optional<Problem> ofRecorder = problemOfRecorder(process);
  for (StepIndex i = process.steps.size(); i-- > 0;) {
    const Step& step = process.steps[i];
    if (step.status == StepStatus::Ok || (ofRecorder && step.status == StepStatus::Unfinished))
      continue;
    anyUnfinished |= step.status == StepStatus::Unfinished;
    if (step.parent != noStep && process.steps[step.parent].status == step.status)
      explained[step.parent] = true;
    if (!explained[i])
      problems.push_back(problemOfStep(process, i));
  }
  std::ranges::reverse(problems);
  const auto fatal =
      std::ranges::find_if(process.diagnostics, format::severity::isFatal, &Diagnostic::severity);
  const bool hasFatal = fatal != process.diagnostics.end();
  if (ofRecorder) {
    problems.push_back(*ofRecorder);
  } else if (hasFatal ? fatal->step == noStep
                      : process.state != ProcessState::Finished && !anyUnfinished) {
    problems.push_back(problemOfProcess(process));
    if (hasFatal)
      problems.back().diagnostics.push_back(fatal->severity + ": " + fatal->text);
  }
  return problems;
}

std::vector<Problem> reportProblems(const Recording& recording, const Process& process) {
  std::vector<Problem> problems = findProblems(process);
  if (const std::optional<uint64_t> status = counterOf(process, format::counter::exitStatus);
      status && problems.empty())
    problems.push_back({.kind = Problem::Failed,
                        .file = std::string(process.fileOf(UnitId::None)),
                        .tool = process.tool,
                        .exitStatus = status});
  for (Problem& problem : problems)
    problem.statement = describeProblem(recording, problem);
  return problems;
}

void writeJson(Json& json, const Problem& problem) {
  const auto text = [](const std::string& value) {
    return value.empty() ? std::nullopt : std::optional(value);
  };
  json.beginObject()
      .field("status", problem.kind == Problem::Failed ? "failed" : "unfinished")
      .field("running", problem.kind == Problem::Running)
      .field("step", problem.step)
      .field("pass", text(problem.pass))
      .field("unit", text(problem.unit))
      .field("breadcrumb", text(problem.breadcrumb))
      .field("file", text(problem.file))
      .field("tool", problem.tool)
      .field("phase", text(problem.phase))
      .field("has_input_ir", problem.hasInputIr)
      .field("in_recorder", problem.recorderPart != RecorderPart::None)
      .field("open_step", problem.openStep)
      .field("duration_ns", problem.timeSoFar)
      .field("heap_growth_bytes", problem.heapGrowth)
      .field("heap_bytes", problem.heapAtEnd)
      .field("diagnostics", problem.diagnostics)
      .field("noticed_by", problem.noticedBy)
      .field("exit_status", problem.exitStatus)
      .field("statement", problem.statement)
      .endObject();
}

} // namespace passtrace
