#include "gpu/simulate/machine/workgroup_runner.h"

#include "support/text.h"

#include <fmt/core.h>

namespace passtrace::gpu {
namespace {

/// Short enough that a wave which spins on another's flag soon lets that one run.
constexpr uint64_t instructionsPerTurn = 50'000;
constexpr unsigned simdCount = 4;

Dimensions coordinates(uint64_t index, const Dimensions& size) {
  return {static_cast<uint32_t>(index % size[0]), static_cast<uint32_t>(index / size[0] % size[1]),
          static_cast<uint32_t>(index / size[0] / size[1])};
}

bool canRun(const Wave& wave) {
  return wave.status == Wave::Status::Ready ||
         (wave.status == Wave::Status::AtBarrier &&
          wave.barriersPassed < wave.group->barriersCompleted);
}

bool isAtBarrier(const Wave& wave) {
  return wave.status == Wave::Status::AtBarrier;
}

/// Returns the number of instructions that ran.
uint64_t takeTurn(Wave& wave) {
  const uint64_t before = wave.clock - wave.waited;
  wave.status = Wave::Status::Ready;
  wave.endOfTurn = wave.clock + instructionsPerTurn;
  for (const Op* op = wave.resumeAt; op != nullptr;)
    op = op->run(wave, op);
  if (wave.status == Wave::Status::Ended)
    wave.flushTrace();
  return wave.clock - wave.waited - before;
}

} // namespace

WorkgroupRunner::WorkgroupRunner(Program& program, const Launch& launch, TakeTrace takeTrace)
    : launch_(launch), lds_(program.lds),
      waves_((launch.workgroupSize() + program.waveSize - 1) / program.waveSize) {
  group_.program = &program;
  group_.waveCount = waves_.size();
  group_.takeTrace = std::move(takeTrace);
  ownGlobals_.reserve(program.globals.size());
  for (Allocation& global : program.globals)
    group_.globals.push_back(
        regionOf(global.isPerThread ? ownGlobals_.emplace_back(global) : global));
  for (Allocation& variable : lds_)
    group_.lds.push_back(regionOf(variable));
  if (!program.ldsAccesses.empty())
    group_.races.emplace(program, group_.lds, waves_.size());
  for (const StagedOperation& operation : program.stagedOperations)
    group_.stage.resize(
        std::max(group_.stage.size(), operation.inputCount + operation.resultCount));

  for (unsigned index = 0; index < waves_.size(); ++index) {
    Wave& wave = waves_[index];
    wave.group = &group_;
    wave.index = index;
    wave.laneCount = program.waveSize;
    wave.spareFrames.resize(program.functions.size());
    for (unsigned lane = 0; lane < mostLanes; ++lane) {
      // Lanes that do not exist repeat the last one, so that they spoil no uniform value.
      const uint64_t item = std::min<uint64_t>(
          index * wave.laneCount + std::min(lane, wave.laneCount - 1), launch.workgroupSize() - 1);
      const Dimensions id = coordinates(item, launch.block);
      for (size_t axis = 0; axis < id.size(); ++axis)
        wave.workItem[axis][lane] = id[axis];
    }
  }
}

void WorkgroupRunner::prepare(uint64_t workgroup) {
  group_.id = coordinates(workgroup, launch_.grid);
  group_.wavesAtBarrier = 0;
  group_.firstDisagreement = {};
  group_.barriersCompleted = group_.latestArrival = 0;
  for (Allocation& variable : lds_)
    std::ranges::fill(variable.bytes, group_.program->ldsFill);
  if (group_.races)
    group_.races->startWorkgroup();
  for (Wave& wave : waves_) {
    const uint64_t items = launch_.workgroupSize() - wave.index * wave.laneCount;
    wave.exec = items < wave.laneCount ? (uint64_t{1} << items) - 1 : wave.allLanes();
    wave.placement = {static_cast<unsigned>(workgroup % computeUnitCount), wave.index % simdCount,
                      wave.index / simdCount};
    wave.clock = wave.waited = wave.barriersPassed = wave.m0 = 0;
    wave.saturates = false;
    wave.status = Wave::Status::Ready;
    wave.resumeAt = pushFrame(wave, 0);
  }
}

void WorkgroupRunner::run(const std::function<bool()>& isCancelled) {
  uint64_t instructions = 0;
  for (bool anyRan = true; anyRan;) {
    if (isCancelled())
      return;
    anyRan = false;
    for (Wave& wave : waves_) {
      if (!canRun(wave))
        continue;
      anyRan = true;
      instructions += takeTurn(wave);
      if (instructions > launch_.instructionLimit && wave.status != Wave::Status::Ended)
        stopWave(wave, wave.resumeAt,
                 fmt::format("runaway loop: the workgroup has run {} instructions; if it needs "
                             "more, raise --max-instructions",
                             formatCount(launch_.instructionLimit)));
    }
  }
  if (std::ranges::any_of(waves_, isAtBarrier))
    stopAtBarrier();
}

std::vector<Race> WorkgroupRunner::races() const {
  return group_.races ? group_.races->races() : std::vector<Race>();
}

void WorkgroupRunner::stopAtBarrier() const {
  const Wave& waiting = *std::ranges::find_if(waves_, isAtBarrier);
  const auto absent = std::ranges::find_if_not(waves_, isAtBarrier);
  if (absent == waves_.end())
    stopWave(waiting, waiting.resumeAt, "every wave waits at a barrier that some did not signal");
  std::string problem =
      fmt::format("not all waves reach this barrier: {} of {} wait here, and wave {} has ended",
                  std::ranges::count_if(waves_, isAtBarrier), waves_.size(), absent->index);
  if (const auto& [one, other] = group_.firstDisagreement; one != nullptr)
    problem +=
        fmt::format("; earlier, a wave at {} met one at {}", group_.program->texts[one->location],
                    group_.program->texts[other->location]);
  stopWave(waiting, waiting.resumeAt, problem);
}

} // namespace passtrace::gpu
