#include "gpu/simulate/machine/operations.h"
#include "gpu/simulate/machine/wave.h"

#include <fmt/core.h>

#include <cstring>

namespace passtrace::gpu::ops {
namespace {

constexpr size_t deepestCall = 256;

template <typename Lane> void mergeLanes(Register& to, Register& from, uint64_t lanes) {
  to.read<Lane>();
  Lane* values = to.write<Lane>();
  forEachLane(lanes, [&](unsigned lane) { values[lane] = from.lane<Lane>(lane); });
}

/// Copies some lanes and keeps the others.
void merge(Register& to, Register& from, bool isWide, uint64_t lanes) {
  if (to.isUniform() && from.isUniform() && to.uniform() == from.uniform())
    return;
  if (isWide)
    mergeLanes<uint64_t>(to, from, lanes);
  else
    mergeLanes<uint32_t>(to, from, lanes);
}

void copy(Register& to, Register& from, bool isWide) {
  if (from.isUniform())
    to.setUniform(from.uniform());
  else if (isWide)
    std::memcpy(to.write<uint64_t>(), from.read<uint64_t>(), mostLanes * sizeof(uint64_t));
  else
    std::memcpy(to.write<uint32_t>(), from.read<uint32_t>(), mostLanes * sizeof(uint32_t));
}

void copyAll(const Wave& wave, const Edge& edge) {
  for (const Move& move : edge.moves)
    copy(wave.registers[move.to], wave.registers[move.from], move.isWide);
}

/// Leaves lanes waiting at the end of an edge. Only lanes that wait there already can need the old
/// values of its phi nodes, since values leave a loop through phi nodes of their own.
void send(Wave& wave, const Edge& edge, uint64_t lanes) {
  std::vector<WaitingLanes>& waiting = wave.frame->waiting;
  auto place = waiting.end();
  while (place != waiting.begin() && place[-1].target < edge.target)
    --place;
  if (place == waiting.begin() || place[-1].target != edge.target) {
    waiting.insert(place, {edge.target, lanes});
    copyAll(wave, edge);
    return;
  }
  place[-1].lanes |= lanes;
  for (const Move& move : edge.moves)
    merge(wave.registers[move.to], wave.registers[move.from], move.isWide, lanes);
}

const Op* enterBlock(Wave& wave, const Op* from, uint32_t target) {
  wave.clock += from->tick;
  const Op* next = &wave.function->ops[target];
  if (wave.clock < wave.endOfTurn)
    return next;
  wave.resumeAt = next;
  return nullptr;
}

const Op* enterEarliestBlock(Wave& wave, const Op* from) {
  const WaitingLanes next = wave.frame->waiting.back();
  wave.frame->waiting.pop_back();
  wave.exec = next.lanes;
  return enterBlock(wave, from, next.target);
}

const Op* followTogether(Wave& wave, const Op* from, const Edge& edge) {
  const std::vector<WaitingLanes>& waiting = wave.frame->waiting;
  if (waiting.empty() || edge.target < waiting.back().target) {
    copyAll(wave, edge);
    return enterBlock(wave, from, edge.target);
  }
  send(wave, edge, wave.exec);
  return enterEarliestBlock(wave, from);
}

bool haveSameWidths(const std::vector<Part>& some, const std::vector<Part>& others) {
  return std::ranges::equal(some, others, {}, &Part::bits, &Part::bits);
}

/// Calls the function that the first of `lanes` points to, with the lanes that agree.
const Op* callWith(Wave& wave, const Op* op, uint64_t callingLanes, uint64_t lanes) {
  const Register& pointer = wave.input(op, 0);
  const unsigned first = std::countr_zero(lanes);
  const auto target = pointer.lane<uint64_t>(first);
  wave.exec = lanes;
  if (!pointer.isUniform())
    forEachLane(lanes, [&](unsigned lane) {
      if (pointer.lane<uint64_t>(lane) != target)
        wave.exec &= ~(uint64_t{1} << lane);
    });

  const std::vector<Function>& functions = wave.group->program->functions;
  const uint64_t index = target - functionAperture;
  if (index >= functions.size())
    stopLane(wave, op, first, fmt::format("call to {:#x}, which is no function", target));
  const Signature& given = wave.function->calls[op->detail];
  const Signature& wanted = functions[index].signature;
  if (!haveSameWidths(given.parameters, wanted.parameters) ||
      !haveSameWidths(given.results, wanted.results))
    stopLane(wave, op, first, fmt::format("call to {} with the wrong type", functions[index].name));
  if (wave.stack.size() == deepestCall)
    stopWave(wave, op, fmt::format("runaway recursion: calls are {} deep", deepestCall));

  Register* caller = wave.registers;
  const Op* entry = pushFrame(wave, index);
  for (size_t i = 0; i < given.parameters.size(); ++i)
    copy(wave.registers[wanted.parameters[i].id], caller[given.parameters[i].id],
         given.parameters[i].isWide());
  wave.frame->call = op;
  wave.frame->callingLanes = callingLanes;
  wave.frame->lanesLeftToCall = lanes & ~wave.exec;
  wave.clock += op->tick;
  return entry;
}

} // namespace

const Op* jump(Wave& wave, const Op* op) {
  return followTogether(wave, op, wave.function->edges[op->detail]);
}

const Op* branch(Wave& wave, const Op* op) {
  const Edge* edges = &wave.function->edges[op->detail];
  Register& condition = wave.input(op, 0);
  if (condition.isUniform())
    return followTogether(wave, op, edges[condition.uniform() != 0 ? 0 : 1]);
  const uint64_t taken = lanesWhere(wave, condition);
  if (taken == 0 || taken == wave.exec)
    return followTogether(wave, op, edges[taken != 0 ? 0 : 1]);
  // A back edge overwrites values that the other edge may read, so it goes last.
  const std::array<uint64_t, 2> lanes = {taken, wave.exec & ~taken};
  const size_t later = edges[0].target < edges[1].target ? 1 : 0;
  send(wave, edges[later], lanes[later]);
  send(wave, edges[1 - later], lanes[1 - later]);
  return enterEarliestBlock(wave, op);
}

const Op* call(Wave& wave, const Op* op) {
  return callWith(wave, op, wave.exec, wave.exec);
}

const Op* leave(Wave& wave, const Op* /*op*/) {
  const std::vector<Part>& returned = wave.function->signature.results;
  Frame& left = popFrame(wave);
  if (wave.stack.empty()) {
    wave.status = Wave::Status::Ended;
    return nullptr;
  }
  const std::vector<Part>& results = wave.function->calls[left.call->detail].results;
  for (size_t i = 0; i < results.size(); ++i) {
    Register& to = wave.registers[results[i].id];
    if (wave.exec == left.callingLanes)
      copy(to, left.registers[returned[i].id], results[i].isWide());
    else
      merge(to, left.registers[returned[i].id], results[i].isWide(), wave.exec);
  }
  wave.clock -= left.call->tick;
  if (left.lanesLeftToCall != 0)
    return callWith(wave, left.call, left.callingLanes, left.lanesLeftToCall);
  wave.exec = left.callingLanes;
  return left.call + 1;
}

const Op* stopIf(Wave& wave, const Op* op) {
  if (const uint64_t lanes = lanesWhere(wave, wave.input(op, 0)))
    stopLane(wave, op, std::countr_zero(lanes), wave.group->program->texts[op->detail]);
  return op + 1;
}

const Op* refuseIf(Wave& wave, const Op* op) {
  if (lanesWhere(wave, wave.input(op, 0)) != 0)
    fail("{}: {}", describeLocation(wave, op), wave.group->program->texts[op->detail]);
  return op + 1;
}

const Op* signalBarrier(Wave& wave, const Op* op) {
  Workgroup& group = *wave.group;
  wave.result(op).setUniform(group.wavesAtBarrier == 0 ? 1 : 0);
  if (group.wavesAtBarrier == 0)
    group.firstSignal = op;
  else if (group.firstSignal != op && group.firstDisagreement.first == nullptr)
    group.firstDisagreement = {group.firstSignal, op};
  group.latestArrival = std::max(group.latestArrival, wave.now(op));
  if (group.races)
    group.races->arriveAtBarrier(wave.index);
  if (++group.wavesAtBarrier == group.waveCount) {
    if (group.races)
      group.races->completeBarrier();
    group.wavesAtBarrier = 0;
    group.releaseTime = group.latestArrival;
    ++group.barriersCompleted;
  }
  return op + 1;
}

const Op* waitAtBarrier(Wave& wave, const Op* op) {
  Workgroup& group = *wave.group;
  if (group.barriersCompleted == wave.barriersPassed) {
    wave.status = Wave::Status::AtBarrier;
    wave.resumeAt = op;
    return nullptr;
  }
  ++wave.barriersPassed;
  if (group.races)
    group.races->passBarrier(wave.index);
  const uint64_t wait = std::max(group.releaseTime, wave.now(op)) - wave.now(op);
  wave.clock += wait;
  wave.waited += wait;
  wave.endOfTurn += wait;
  return op + 1;
}

const Op* giveWay(Wave& wave, const Op* op) {
  wave.group->printer.serveHostcalls(wave, op);
  wave.resumeAt = op + 1;
  return nullptr;
}

} // namespace passtrace::gpu::ops
