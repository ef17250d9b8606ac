#include "gpu/simulate/machine/operations.h"
#include "gpu/simulate/machine/wave.h"

#include <numeric>

namespace passtrace::gpu::ops {
namespace {

uint64_t uniformValue(const Wave& wave, const Op* op, WaveValue which) {
  const Placement& place = wave.placement;
  switch (which) {
  case WaveValue::WorkgroupX: return wave.group->id[0];
  case WaveValue::WorkgroupY: return wave.group->id[1];
  case WaveValue::WorkgroupZ: return wave.group->id[2];
  case WaveValue::WaveIndex: return wave.index;
  case WaveValue::M0: return wave.m0;
  case WaveValue::Saturates: return wave.saturates ? 1 : 0;
  case WaveValue::HardwareId: return place.slot | place.simd << 4 | place.computeUnit << 8;
  case WaveValue::HardwareId1: return place.slot | place.simd << 8 | place.computeUnit << 10;
  // A compute unit runs one workgroup at a time, in its first workgroup slot.
  case WaveValue::HardwareId2: return 0;
  default: return wave.now(op);
  }
}

template <typename Lane> const Op* readFirst(Wave& wave, const Op* op) {
  wave.result(op).setUniform(wave.input(op, 0).lane<Lane>(wave.firstLane()));
  return op + 1;
}

template <typename Lane> const Op* readOne(Wave& wave, const Op* op) {
  const unsigned lane = wave.input(op, 1).lane<uint32_t>(wave.firstLane()) & (wave.laneCount - 1);
  wave.result(op).setUniform(wave.input(op, 0).lane<Lane>(lane));
  return op + 1;
}

template <typename Lane> const Op* gather(Wave& wave, const Op* op) {
  const auto* values = wave.input(op, 0).read<Lane>();
  const auto* sources = wave.input(op, 1).read<uint32_t>();
  const auto* fallbacks = wave.input(op, 2).read<Lane>();
  const uint64_t readable = op->detail != 0 ? wave.allLanes() : wave.exec;
  auto* results = wave.result(op).write<Lane>();
  for (unsigned lane = 0; lane < wave.laneCount; ++lane) {
    const uint32_t source = sources[lane];
    const bool exists = source < mostLanes && (readable >> source & 1) != 0;
    results[lane] = exists ? values[source] : fallbacks[lane];
  }
  return op + 1;
}

template <typename Lane> const Op* copyToStage(Wave& wave, const Op* op) {
  std::copy_n(wave.input(op, 0).read<Lane>(), mostLanes, wave.group->stage[op->detail].begin());
  return op + 1;
}

template <typename Lane> const Op* copyFromStage(Wave& wave, const Op* op) {
  std::ranges::copy(wave.group->stage[op->detail], wave.result(op).write<Lane>());
  return op + 1;
}

} // namespace

const Op* readWaveValue(Wave& wave, const Op* op) {
  const auto which = static_cast<WaveValue>(op->detail);
  Register& result = wave.result(op);
  if (which == WaveValue::Lane) {
    auto* lanes = result.write<uint32_t>();
    std::iota(lanes, lanes + mostLanes, 0);
  } else if (which > WaveValue::WorkItemZ) {
    result.setUniform(uniformValue(wave, op, which));
  } else if (const auto& ids = wave.workItem[op->detail];
             std::ranges::count(ids, ids[0]) == mostLanes) {
    result.setUniform(ids[0]);
  } else {
    std::ranges::copy(ids, result.write<uint32_t>());
  }
  return op + 1;
}

const Op* writeM0(Wave& wave, const Op* op) {
  wave.m0 = wave.input(op, 0).lane<uint32_t>(wave.firstLane());
  return op + 1;
}

const Op* setSaturation(Wave& wave, const Op* op) {
  wave.saturates = (wave.input(op, 0).lane<uint32_t>(wave.firstLane()) & 1) != 0;
  return op + 1;
}

const Op* trace(Wave& wave, const Op* op) {
  if (op->inputs[1] != 0 && wave.input(op, 1).lane<uint32_t>(wave.firstLane()) == 0)
    return op + 1;
  wave.trace[wave.traced++] = {wave.now(op), wave.input(op, 0).lane<uint32_t>(wave.firstLane())};
  if (wave.traced == wave.trace.size())
    wave.flushTrace();
  return op + 1;
}

const Op* traceLanes(Wave& wave, const Op* op) {
  const size_t count = op->detail;
  if (wave.trace.size() - wave.traced <= count * wave.laneCount)
    wave.flushTrace();
  const uint64_t time = wave.now(op);
  for (size_t position = 0; position < count; ++position) {
    const auto* values = wave.input(op, position).read<uint32_t>();
    TraceRecord* records = &wave.trace[wave.traced + position];
    for (size_t lane = 0, laneCount = wave.laneCount; lane < laneCount; ++lane)
      records[lane * count] = {time, values[lane]};
  }
  wave.traced += count * wave.laneCount;
  return op + 1;
}

const Op* ballot(Wave& wave, const Op* op) {
  wave.result(op).setUniform(lanesWhere(wave, wave.input(op, 0)));
  return op + 1;
}

Handler readFirstLane(bool isWide) {
  return isWide ? readFirst<uint64_t> : readFirst<uint32_t>;
}

Handler readLane(bool isWide) {
  return isWide ? readOne<uint64_t> : readOne<uint32_t>;
}

Handler gatherLanes(bool isWide) {
  return isWide ? gather<uint64_t> : gather<uint32_t>;
}

const Op* scatterLanes(Wave& wave, const Op* op) {
  auto* results = wave.result(op).write<uint32_t>();
  std::fill_n(results, mostLanes, 0);
  forEachLane(wave.exec, [&](unsigned lane) {
    results[wave.input(op, 1).lane<uint32_t>(lane) % mostLanes] =
        wave.input(op, 0).lane<uint32_t>(lane);
  });
  return op + 1;
}

Handler stageInput(bool isWide) {
  return isWide ? copyToStage<uint64_t> : copyToStage<uint32_t>;
}

const Op* runStaged(Wave& wave, const Op* op) {
  const StagedOperation& operation = wave.group->program->stagedOperations[op->detail];
  const std::span stage(wave.group->stage);
  const std::span results = stage.subspan(operation.inputCount, operation.resultCount);
  std::ranges::fill(results, Lanes{});
  operation.run(wave, op, stage.first(operation.inputCount), results);
  return op + 1;
}

Handler stagedResult(bool isWide) {
  return isWide ? copyFromStage<uint64_t> : copyFromStage<uint32_t>;
}

} // namespace passtrace::gpu::ops
