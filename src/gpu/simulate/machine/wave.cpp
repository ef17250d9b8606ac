#include "gpu/simulate/machine/wave.h"

#include <cstring>

namespace passtrace::gpu {
namespace {

void selectInnermostFrame(Wave& wave) {
  wave.frame = wave.stack.back().get();
  wave.registers = wave.frame->registers.data();
  wave.function = &wave.group->program->functions[wave.frame->functionIndex];
}

[[noreturn]] void stop(const Wave& wave, const Op* op, std::string_view problem,
                       std::string_view who) {
  const Dimensions& group = wave.group->id;
  throw KernelFault(fmt::format("{}: {} ({} of workgroup {},{},{})", describeLocation(wave, op),
                                problem, who, group[0], group[1], group[2]));
}

} // namespace

void Wave::flushTrace() {
  group->takeTrace(*this, {trace.data(), traced});
  traced = 0;
}

uint64_t lanesOf(const std::array<uint8_t, mostLanes>& isSet) {
  uint64_t lanes = 0;
  for (unsigned first = 0; first < mostLanes; first += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, &isSet[first], 8);
    // The product gathers the low bit of each byte in the top byte.
    lanes |= eight * 0x0102040810204080 >> 56 << first;
  }
  return lanes;
}

uint64_t lanesWhere(const Wave& wave, Register& condition) {
  if (condition.isUniform())
    return condition.uniform() != 0 ? wave.exec : 0;
  const auto* values = condition.read<uint32_t>();
  std::array<uint8_t, mostLanes> isSet;
  for (unsigned lane = 0; lane < mostLanes; ++lane)
    isSet[lane] = values[lane] != 0 ? 1 : 0;
  return lanesOf(isSet) & wave.exec;
}

const Op* pushFrame(Wave& wave, uint32_t functionIndex) {
  auto& spare = wave.spareFrames[functionIndex];
  if (spare.empty()) {
    const Function& function = wave.group->program->functions[functionIndex];
    Frame& frame = *spare.emplace_back(std::make_unique<Frame>());
    frame.functionIndex = functionIndex;
    frame.registers.resize(function.registerCount);
    for (const ConstantRegister& constant : function.constants)
      frame.registers[constant.id].setUniform(constant.value);
  }
  wave.stack.push_back(std::move(spare.back()));
  spare.pop_back();
  selectInnermostFrame(wave);
  wave.frame->scratchAtEntry = wave.scratch.size();
  return wave.function->ops.data();
}

Frame& popFrame(Wave& wave) {
  Frame& left = *wave.frame;
  wave.scratch.resize(left.scratchAtEntry);
  wave.spareFrames[left.functionIndex].push_back(std::move(wave.stack.back()));
  wave.stack.pop_back();
  if (!wave.stack.empty())
    selectInnermostFrame(wave);
  return left;
}

std::string describeLocation(const Wave& wave, const Op* op) {
  constexpr size_t mostCallers = 4;
  const std::vector<std::string>& texts = wave.group->program->texts;
  std::string text = texts[op->location];
  for (size_t shown = 0; shown < mostCallers && shown + 1 < wave.stack.size(); ++shown)
    text += ", from " + texts[wave.stack[wave.stack.size() - 1 - shown]->call->location];
  return text;
}

void stopWave(const Wave& wave, const Op* op, std::string_view problem) {
  stop(wave, op, problem, fmt::format("wave {}", wave.index));
}

void stopLane(const Wave& wave, const Op* op, unsigned lane, std::string_view problem) {
  stop(wave, op, problem,
       fmt::format("work-item {},{},{}", wave.workItem[0][lane], wave.workItem[1][lane],
                   wave.workItem[2][lane]));
}

} // namespace passtrace::gpu
