#include "analysis/queries/totals.h"

#include "analysis/queries/report.h"
#include "analysis/queries/step_ir.h"
#include "analysis/queries/totals_encoding.h"
#include "format/kernel_counters.h"
#include "format/process_writer.h"
#include "format/replay_records.h"
#include "format/totals_lane.h"
#include "support/parallel.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {
namespace {

using format::ProcessFile;

/// The summary, and then the shares of each ranking that has any. Each is a stream of one chunk.
constexpr size_t chunkCount = 1 + static_cast<size_t>(RankBy::Generic);
constexpr size_t blowUpsKept = 6;
/// Loading more could take `record` past a limit on memory that the compiler kept to.
constexpr uint64_t mostStepsSummed = 4'000'000;

std::vector<Caveat> caveatsOf(const Process& process) {
  std::vector<Caveat> caveats = process.caveats;
  for (const auto& [key, value] : process.properties) {
    if (key.starts_with(format::property::filterPrefix))
      caveats.push_back(
          {"filter", "a filter limited which IR was kept: " + filterOption(key, value)});
    else if (key == format::property::ir && value == "none")
      caveats.push_back({"no_ir", "no IR was kept (--ir none)"});
    else if (key == format::property::ir && value == format::irAwaitsReplay)
      caveats.push_back(
          {"awaits_replay", "the IR is made by a replay when a query first needs it"});
    else if (key == format::property::clock && value != "none")
      caveats.push_back({"clock", fmt::format("times count {}, not nanoseconds", value)});
  }
  return caveats;
}

ProcessSummary summarise(const Recording& recording, const Process& process) {
  const std::string_view clock = process.property(format::property::clock);
  ProcessSummary summary{
      .tool = process.tool,
      .clock = std::string(clock),
      .steps = process.steps.size(),
      .versions = static_cast<uint64_t>(std::ranges::count_if(process.changes, &Change::version)),
      .cost = {.time = clock != "none" ? std::optional(process.end) : std::nullopt,
               .memory = process.memory,
               .codeSize = codeSizeOf(process),
               .atLeast = process.state != ProcessState::Finished,
               .waited = waitOf(process)},
      .recorderTime = counterOf(process, format::counter::recorderTime),
      .hasProblems = !reportProblems(recording, process).empty(),
      .hasGpuKernels = counterOf(process, format::kernelCounters.back().name).has_value(),
      .caveats = caveatsOf(process),
      .blowUps = findBlowUps(process)};
  keepCostliest(summary.blowUps, blowUpsKept);
  return summary;
}

/// Empty if the events may still grow, or are damaged.
std::optional<uint64_t> fingerprintOfEvents(const ProcessFile& file,
                                            const format::LaneReader& reader) {
  if (!file.caveats().empty())
    return std::nullopt;
  std::string headers = std::to_string(totalsVersion);
  for (const ProcessFile::Entry& chunk : file.chunksOf(format::Lane::Events)) {
    if (!chunk.tail.empty() || !reader.isIntact(chunk))
      return std::nullopt;
    headers += format::bytesOf(chunk.header);
  }
  return format::hashBytes(headers);
}

void appendTotals(const Recording& recording, size_t index) {
  const ProcessFile& file = recording.file(index);
  if (file.has(format::totalsLane) || file.stepCount() > mostStepsSummed)
    return;
  const std::optional<uint64_t> fingerprint =
      fingerprintOfEvents(file, format::LaneReader(file, format::totalsLane));
  if (!fingerprint)
    return;
  const Process process = recording.load(index);
  if (process.state != ProcessState::Finished)
    return;

  std::string chunks;
  uint32_t stream = 0;
  const auto addChunk = [&](std::string bytes, const auto& totals) {
    encodeTotals(bytes, totals);
    const std::string chunk = format::makeChunk({.lane = format::totalsLane, .stream = ++stream},
                                                bytes, /*compressionLevel=*/1);
    if (chunk.empty() || bytes.size() > format::maxChunkSize)
      throw std::bad_alloc();
    chunks += chunk;
  };
  std::string start;
  format::appendVarint(start, *fingerprint);
  addChunk(start, summarise(recording, process));
  const ShareMaker maker(process);
  while (stream < chunkCount)
    addChunk({}, maker.sharesBy(static_cast<RankBy>(stream - 1)));
  // Half a chunk would make the file look damaged.
  const uint64_t size = std::filesystem::file_size(file.path());
  if (format::appendToFile(file.path(), chunks) != 0)
    std::filesystem::resize_file(file.path(), size);
}

} // namespace

ProcessTotals::ProcessTotals(const Recording& recording, size_t index)
    : recording_(recording), index_(index) {
  if (readSummary())
    return;
  kept_.reset();
  summary_ = summarise(recording, process());
}

bool ProcessTotals::readSummary() try {
  const ProcessFile& file = recording_.file(index_);
  if (file.chunksOf(format::totalsLane).size() != chunkCount)
    return false;
  const format::LaneReader& reader = kept_.emplace(file, format::totalsLane);
  std::string buffer;
  format::Cursor in(reader.read(reader.chunks().front(), buffer).value_or(""));
  if (in.varint() != fingerprintOfEvents(file, reader))
    return false;
  decodeTotals(in, summary_);
  return true;
} catch (const format::Malformed&) {
  return false;
}

Shares ProcessTotals::sharesBy(RankBy by) {
  if (kept_) {
    try {
      const size_t chunk = 1 + static_cast<size_t>(by == RankBy::Generic ? RankBy::Unit : by);
      Shares shares;
      format::Cursor in(
          kept_->read(kept_->chunks()[chunk], shares.storage.emplace_back()).value_or(""));
      decodeTotals(in, shares);
      return shares;
    } catch (const format::Malformed&) {
      kept_.reset();
    }
  }
  if (!maker_)
    maker_.emplace(process());
  return maker_->sharesBy(by);
}

const Process& ProcessTotals::process() {
  if (!process_)
    process_ = recording_.load(index_);
  return *process_;
}

void visitTotals(const Recording& recording, const std::function<void(ProcessTotals&)>& visit) {
  parallelFor(recording.processCount(), [&](size_t index) {
    ProcessTotals totals(recording, index);
    visit(totals);
  });
}

void keepTotals(const Recording& recording) {
  parallelFor(recording.processCount(), [&](size_t index) {
    try {
      appendTotals(recording, index);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
      // Queries then read its steps.
    }
  });
}

} // namespace passtrace
