#include "analysis/queries/report.h"

#include "analysis/queries/cells.h"
#include "analysis/queries/report_text.h"
#include "analysis/queries/totals.h"
#include "analysis/queries/unrecorded.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace passtrace {
namespace {

void addSummary(Report& report, Cost& sum, const ProcessSummary& summary) {
  ++report.tools[summary.tool];
  report.steps += summary.steps;
  report.versions += summary.versions;
  report.clocks.insert(summary.clock);
  sum += summary.cost;
  if (summary.recorderTime)
    report.recorderTime = report.recorderTime.value_or(0) + *summary.recorderTime;
  const auto cover = [&](Coverage& coverage, const auto& measurement) {
    if (!measurement)
      return;
    ++coverage.processes;
    coverage.tools.insert(summary.tool);
  };
  cover(report.timeCoverage, summary.cost.time);
  cover(report.waitCoverage, summary.cost.waited);
  cover(report.memoryCoverage, summary.cost.memory);
  cover(report.codeCoverage, summary.cost.codeSize);
}

std::optional<uint64_t> peakHeapOf(ProcessTotals& totals) {
  const Cost& cost = totals.summary().cost;
  if (cost.memory)
    return cost.memory->peak;
  if (!cost.atLeast || totals.process().heap.empty())
    return std::nullopt;
  return std::ranges::max(totals.process().heap, {}, &HeapSample::liveBytes).liveBytes;
}

/// Takes those of each process, and gives their steps the ids that they have in the recording.
std::vector<BlowUp> joinBlowUps(const Recording& recording, std::span<std::vector<BlowUp>> found) {
  std::vector<BlowUp> all;
  uint64_t firstStepId = 1;
  for (size_t i = 0; i < found.size(); ++i) {
    for (BlowUp& blowUp : found[i])
      all.emplace_back(std::move(blowUp)).step += firstStepId;
    firstStepId += recording.file(i).stepCount();
  }
  return all;
}

std::vector<std::string> outcomesOf(const Recording& recording) {
  std::vector<std::string> outcomes;
  for (const format::RunFile& run : recording.runs()) {
    if (run.keptEarlier)
      continue;
    if (run.running)
      outcomes.emplace_back("is still running");
    else if (run.signal)
      outcomes.push_back(fmt::format("was killed by signal {} ({})", *run.signal,
                                     strsignal(static_cast<int>(*run.signal))));
    else if (run.exitStatus.value_or(0) != 0)
      outcomes.push_back(fmt::format("exited with status {}", *run.exitStatus));
  }
  return outcomes;
}

} // namespace

Report makeReport(const Recording& recording, size_t rowsPerTable) {
  Report report{.processes = recording.processCount(),
                .bytes = recording.size(),
                .outcomes = outcomesOf(recording),
                .caveats = recording.caveats()};
  Ranker phases(RankBy::Phase);
  Ranker passes(RankBy::Pass);
  Ranker units(RankBy::Unit);
  Ranker files(RankBy::File);
  Ranker headers(RankBy::Header);
  Ranker templates(RankBy::TemplateSet);
  Ranker constants(RankBy::Constant);
  Ranker concepts(RankBy::Concept);
  Cost sum;
  std::mutex lock;
  // By process, so that the order does not depend on which thread was faster.
  std::vector<std::vector<Problem>> problems(recording.processCount());
  std::vector<std::vector<Caveat>> caveats(recording.processCount());
  std::vector<std::vector<BlowUp>> blowUps(recording.processCount());
  visitTotals(recording, [&](ProcessTotals& totals) {
    for (Ranker* ranker :
         {&phases, &passes, &units, &files, &headers, &templates, &constants, &concepts})
      ranker->add(totals.sharesBy(ranker->by()));
    const ProcessSummary& summary = totals.summary();
    const size_t index = totals.index();
    if (summary.hasProblems)
      problems[index] = reportProblems(recording, totals.process());
    blowUps[index] = summary.blowUps;
    caveats[index] = summary.caveats;
    for (const Caveat& caveat : recording.file(index).verifyBeyondEvents())
      addCaveat(caveats[index], caveat);
    std::vector<GpuKernel> kernels;
    if (summary.hasGpuKernels)
      kernels = findGpuKernels(recording, totals.process());
    const std::optional<uint64_t> peakHeap = peakHeapOf(totals);
    const std::scoped_lock guard(lock);
    report.peakHeap = std::max(report.peakHeap, peakHeap);
    std::ranges::move(kernels, std::back_inserter(report.kernels));
    addSummary(report, sum, summary);
  });

  sortWorstFirst(report.kernels);
  report.time = sum.time;
  report.waited = sum.waited;
  report.memory = sum.memory;
  report.codeSize = sum.codeSize;
  report.atLeast = sum.atLeast;
  report.phases = phases.rank(RankOrder::Time, 2 * rowsPerTable);
  report.passes = passes.rank(RankOrder::Time, rowsPerTable);
  report.units = units.rank(RankOrder::Time, rowsPerTable);
  report.functions = units.rankFunctions(rowsPerTable);
  report.modules = units.rankModules(rowsPerTable);
  report.functions.total = report.modules.total = report.units.total;
  report.files = files.rank(RankOrder::Time, rowsPerTable);
  report.hungryPasses = passes.rank(RankOrder::Alloc, rowsPerTable);
  if (report.passes.total.added.value_or(0) != 0)
    report.growingPasses = passes.rank(RankOrder::Added, rowsPerTable);
  report.headers = headers.rank(RankOrder::Time, rowsPerTable, Nested::Fold);
  report.templates = templates.rank(RankOrder::Time, rowsPerTable);
  report.constants = constants.rank(RankOrder::Time, rowsPerTable);
  report.concepts = concepts.rank(RankOrder::Time, rowsPerTable);
  if (report.tools.contains("rustc"))
    report.generics = units.rankGenerics(RankOrder::Time, rowsPerTable);
  report.blowUps = joinBlowUps(recording, blowUps);
  keepCostliest(report.blowUps, rowsPerTable);
  for (BlowUp& blowUp : report.blowUps)
    blowUp.file.written = files.nameOf(blowUp.file);
  for (std::vector<Problem>& some : problems)
    std::ranges::move(some, std::back_inserter(report.problems));
  for (const std::vector<Caveat>& some : caveats)
    for (const Caveat& caveat : some)
      addCaveat(report.caveats, caveat);
  std::ranges::move(explainUnrecorded(recording, report.tools), std::back_inserter(report.caveats));
  return report;
}

void writeJson(Json& json, const Caveat& caveat) {
  json.beginObject()
      .field("name", caveat.name)
      .field("explanation", caveat.explanation)
      .field("count", caveat.count)
      .endObject();
}

void writeJson(Json& json, const Report& report) {
  const MemoryUse memory = report.memory.value_or(MemoryUse{});
  const auto measured = [&](uint64_t value) {
    return report.memory ? std::optional(value) : std::nullopt;
  };
  const std::string clock = commonClock(report.clocks);
  json.beginObject()
      .field("processes", report.processes)
      .field("steps", report.steps)
      .field("versions", report.versions)
      .field("recording_bytes", report.bytes)
      .field("clock", clock.empty() ? std::nullopt : std::optional(clock))
      .field("time_ns", report.time)
      .field("recorder_ns", report.recorderTime)
      .field("waited_ns", report.waited)
      .field("alloc_bytes", measured(memory.bytes))
      .field("alloc_count", measured(memory.allocations))
      .field("peak_bytes", report.peakHeap)
      .field("code_bytes", report.codeSize)
      .field("at_least", report.atLeast);
  json.key("measured_processes")
      .beginObject()
      .field("time", report.timeCoverage.processes)
      .field("waited", report.waitCoverage.processes)
      .field("memory", report.memoryCoverage.processes)
      .field("code", report.codeCoverage.processes)
      .endObject();
  json.key("tools").beginObject();
  for (const auto& [tool, count] : report.tools)
    json.field(tool, count);
  json.endObject()
      .field("totals", describeTotals(report))
      .field("outcomes", report.outcomes)
      .field("problems", report.problems)
      .field("caveats", report.caveats)
      .field("kernels", report.kernels)
      .field("phases", report.phases.rows)
      .field("passes", report.passes.rows)
      .field("units", report.units.rows)
      .field("functions", report.functions.rows)
      .field("modules", report.modules.rows)
      .field("files", report.files.rows)
      .field("passes_by_alloc", report.hungryPasses.rows)
      .field("passes_by_added", report.growingPasses.rows)
      .field("headers", report.headers.rows)
      .field("templates", report.templates.rows)
      .field("constants", report.constants.rows)
      .field("concepts", report.concepts.rows)
      .field("generics", report.generics.rows)
      .field("blow_ups", report.blowUps)
      .field("growth", describeGrowth(report))
      .endObject();
}

} // namespace passtrace
