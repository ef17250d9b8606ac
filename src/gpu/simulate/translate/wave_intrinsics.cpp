#include "gpu/simulate/translate/context.h"

#include <unordered_map>

namespace passtrace::gpu {
namespace {

using ops::WaveValue;

const std::unordered_map<std::string_view, WaveValue> waveValues = {
    {"workitem.id.x", WaveValue::WorkItemX},   {"workitem.id.y", WaveValue::WorkItemY},
    {"workitem.id.z", WaveValue::WorkItemZ},   {"workgroup.id.x", WaveValue::WorkgroupX},
    {"workgroup.id.y", WaveValue::WorkgroupY}, {"workgroup.id.z", WaveValue::WorkgroupZ},
    {"wave.id", WaveValue::WaveIndex},         {"s.memtime", WaveValue::Clock},
    {"s.memrealtime", WaveValue::Clock},
};

Part readHardwareRegister(Emitter& out, uint64_t selector) {
  const Part whole = [&] {
    switch (const unsigned id = selector & 63) {
    case 4: return out.waveValue(WaveValue::HardwareId);
    case 23: return out.waveValue(WaveValue::HardwareId1);
    case 24: return out.waveValue(WaveValue::HardwareId2);
    case 20: return out.constant(0); // XCC_ID
    case 29: return out.resize(out.waveValue(WaveValue::Clock), 32);
    default: fail("unsupported hardware register {} in llvm.amdgcn.s.getreg", id);
    }
  }();
  return out.resize(out.extractBits({&whole, 1}, selector >> 6 & 31, (selector >> 11 & 31) + 1),
                    32);
}

Part ballot(Emitter& out, const llvm::CallInst& call, Part condition) {
  return out.resize(out.emit(ops::ballot, 64, {condition}), call.getType()->getIntegerBitWidth());
}

Part isBitSet(Emitter& out, Part mask, Part position) {
  return out.resize(out.integer("lshr", mask, out.resize(position, mask.bits)), 1);
}

/// The bits of a mask of 32 lanes that lie below the lane, plus a base.
Part countLanesBelow(Emitter& out, bool isHigh, Part mask, Part base) {
  const Part lane = out.resize(out.waveValue(WaveValue::Lane), 64);
  const Part below = out.integer("sub", out.integer("shl", out.constant(1, 64), lane), 1);
  const Part half = out.extractBits({&below, 1}, isHigh ? 32 : 0, 32);
  return out.integer("add", out.integer("ctpop", {out.integer("and", half, mask)}), base);
}

/// Each lane takes `values` from its source lane. Without `fallbacks`, a missing source gives zero.
Parts gather(Emitter& out, const Parts& values, Part source, bool readsInactive,
             const Parts& fallbacks = {}) {
  Parts results;
  for (const Part value : values)
    results.push_back(out.emit(
        ops::gatherLanes(value.isWide()), value.bits,
        {value, source, fallbacks.empty() ? out.like(value, 0) : fallbacks[results.size()]},
        readsInactive ? 1 : 0));
  return results;
}

/// The operands from `first` on are the value, the control, two masks and the bound control.
Parts moveWithDpp(Context& context, const llvm::CallInst& call, const Parts& old, unsigned first) {
  Emitter& out = context.out;
  const Part lane = out.waveValue(WaveValue::Lane);
  const Part source = out.integer("dpp.source", lane, context.scalar(call, first + 1));
  Parts results = gather(out, context.operand(call, first), source, false,
                         immediate(call, first + 4) != 0 ? Parts{} : old);
  const Part row = out.integer("lshr", lane, 4);
  const Part bank = out.integer("and", out.integer("lshr", lane, 2), 3);
  const Part isEnabled = out.integer("and", isBitSet(out, context.scalar(call, first + 2), row),
                                     isBitSet(out, context.scalar(call, first + 3), bank));
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = out.select(isEnabled, results[i], old[i]);
  return results;
}

Parts permuteInRows(Context& context, const llvm::CallInst& call, bool readsOtherRow) {
  Emitter& out = context.out;
  const Part lane = out.waveValue(WaveValue::Lane);
  const Part selectors =
      out.extractBits(Parts{context.scalar(call, 2), context.scalar(call, 3)}, 0, 64);
  const Part shift = out.resize(out.integer("shl", out.integer("and", lane, 15), 2), 64);
  const Part column = out.resize(out.resize(out.integer("lshr", selectors, shift), 4), 32);
  const Part row = out.integer("xor", out.integer("and", lane, 48), readsOtherRow ? 16 : 0);
  return gather(out, context.operand(call, 1), out.integer("or", row, column),
                immediate(call, 4) != 0,
                immediate(call, 5) != 0 ? Parts{} : context.operand(call, 0));
}

/// The lane that a byte offset names. RDNA permutes within each 32 lanes, even in wave64.
Part permuteLane(Context& context, const llvm::CallInst& call) {
  Emitter& out = context.out;
  const Part index = out.integer("lshr", context.scalar(call, 0), 2);
  const std::string_view target = targetName(call);
  const bool isInHalves = target.starts_with("gfx10") || target.starts_with("gfx11");
  if (!isInHalves)
    return out.integer("and", index, context.layout.program().waveSize - 1);
  return out.integer("or", out.integer("and", index, 31),
                     out.integer("and", out.waveValue(WaveValue::Lane), 32));
}

/// Swaps each odd group of lanes in the first value with the even group before it in the second.
Parts swapGroups(Context& context, const llvm::CallInst& call, unsigned groupSize) {
  Emitter& out = context.out;
  const Part lane = out.waveValue(WaveValue::Lane);
  const Part isOdd = out.integer("and", lane, groupSize);
  const Parts own = {context.scalar(call, 0), context.scalar(call, 1)};
  const Parts swapped = gather(out, {own[1], own[0]}, out.integer("xor", lane, groupSize),
                               immediate(call, 2) != 0, immediate(call, 3) != 0 ? Parts{} : own);
  return {out.select(isOdd, swapped[0], own[0]), out.select(isOdd, own[1], swapped[1])};
}

std::optional<Parts> translatePermute(Context& context, const llvm::CallInst& call,
                                      std::string_view name) {
  Emitter& out = context.out;
  const auto lane = [&] { return out.waveValue(WaveValue::Lane); };
  if (name == "ds.bpermute" || name == "ds.bpermute.fi.b32")
    return gather(out, context.operand(call, 1), permuteLane(context, call), name != "ds.bpermute");
  if (name == "ds.permute")
    return Parts{
        out.emit(ops::scatterLanes, 32, {context.scalar(call, 1), permuteLane(context, call)})};
  if (name == "ds.swizzle") {
    if (immediate(call, 1) >= 0xc000)
      fail("unsupported mode of llvm.amdgcn.ds.swizzle: rotation or FFT");
    return gather(out, context.operand(call, 0),
                  out.integer("swizzle.source", lane(), context.scalar(call, 1)), false);
  }
  if (name == "update.dpp")
    return moveWithDpp(context, call, context.operand(call, 0), 1);
  if (name == "mov.dpp")
    return moveWithDpp(context, call, context.operand(call, 0), 0);
  if (name == "mov.dpp8") {
    const Part shift = out.integer("mul", out.integer("and", lane(), 7), 3);
    const Part column = out.integer("and", out.integer("lshr", context.scalar(call, 1), shift), 7);
    return gather(out, context.operand(call, 0),
                  out.integer("or", out.integer("and", lane(), 56), column), false);
  }
  if (name == "permlane16" || name == "permlanex16")
    return permuteInRows(context, call, name == "permlanex16");
  if (name == "permlane16.swap" || name == "permlane32.swap")
    return swapGroups(context, call, name == "permlane16.swap" ? 16 : 32);
  if (name == "wave.shuffle")
    return gather(out, context.operand(call, 0), context.scalar(call, 1), false);
  if (name == "permlane64")
    return gather(out, context.operand(call, 0),
                  out.integer("xor", lane(), context.layout.program().waveSize & 64 ? 32 : 0),
                  true);
  return std::nullopt;
}

std::optional<Parts> translateCrossLane(Context& context, const llvm::CallInst& call,
                                        std::string_view name) {
  Emitter& out = context.out;
  if (name == "readfirstlane" || name == "readlane") {
    Parts results = context.operand(call, 0);
    for (Part& part : results)
      part = name == "readlane" ? out.emit(ops::readLane(part.isWide()), part.bits,
                                           {part, context.scalar(call, 1)})
                                : out.emit(ops::readFirstLane(part.isWide()), part.bits, {part});
    return results;
  }
  if (name == "writelane") {
    const Part lane =
        out.integer("and", context.scalar(call, 1), context.layout.program().waveSize - 1);
    const Part isChosen = out.compare("eq", out.waveValue(WaveValue::Lane), lane);
    Parts results = context.operand(call, 2);
    for (size_t i = 0; const Part value : context.operand(call, 0)) {
      results[i] = out.select(isChosen, value, results[i]);
      ++i;
    }
    return results;
  }
  if (name == "ballot")
    return Parts{ballot(out, call, context.scalar(call, 0))};
  if (name == "inverse.ballot")
    return Parts{isBitSet(out, context.scalar(call, 0), out.waveValue(WaveValue::Lane))};
  if (name == "icmp" || name == "fcmp") {
    const auto predicate = static_cast<llvm::CmpInst::Predicate>(immediate(call, 2));
    if (name == "icmp" ? !llvm::CmpInst::isIntPredicate(predicate)
                       : !llvm::CmpInst::isFPPredicate(predicate))
      return std::nullopt;
    const Part a = context.scalar(call, 0);
    const Part b = context.scalar(call, 1);
    return Parts{ballot(out, call,
                        name == "icmp"
                            ? out.compare(llvm::CmpInst::getPredicateName(predicate), a, b)
                            : compareFloats(out, predicate, call.getOperand(0)->getType(), a, b))};
  }
  if (name == "mbcnt.lo" || name == "mbcnt.hi")
    return Parts{
        countLanesBelow(out, name == "mbcnt.hi", context.scalar(call, 0), context.scalar(call, 1))};
  if (constexpr std::string_view prefix = "wave.reduce."; name.starts_with(prefix)) {
    const std::optional<ops::Atomic> kind = atomicNamed(name.substr(prefix.size()));
    const Part value = context.scalar(call, 0);
    if (!kind || name.ends_with("sub") || (value.bits != 32 && value.bits != 64))
      return std::nullopt;
    return Parts{out.emit(ops::reduceLanes(value.isWide()), value.bits, {value},
                          static_cast<uint32_t>(*kind))};
  }
  return translatePermute(context, call, name);
}

std::optional<Parts> translateBarrier(Emitter& out, const llvm::CallInst& call,
                                      std::string_view name) {
  if (name == "s.barrier") {
    emitBarrier(out);
    return Parts{};
  }
  // Barrier -1 is the workgroup's. The others are named barriers.
  if (!isOneOf(name, {"s.barrier.signal", "s.barrier.signal.isfirst", "s.barrier.wait"}) ||
      !llvm::cast<llvm::ConstantInt>(call.getOperand(0))->isMinusOne())
    return std::nullopt;
  if (name == "s.barrier.wait") {
    out.emit(ops::waitAtBarrier, 0);
    return Parts{};
  }
  const Part isFirst = out.emit(ops::signalBarrier, 1);
  return call.getType()->isVoidTy() ? Parts{} : Parts{isFirst};
}

} // namespace

void emitBarrier(Emitter& out) {
  out.emit(ops::signalBarrier, 1);
  out.emit(ops::waitAtBarrier, 0);
}

std::optional<Parts> translateWaveIntrinsic(Context& context, const llvm::CallInst& call,
                                            std::string_view name) {
  Emitter& out = context.out;
  if (isOneOf(name, {"readcyclecounter", "readsteadycounter"}))
    return Parts{out.waveValue(WaveValue::Clock)};
  constexpr std::string_view prefix = "amdgcn.";
  if (!name.starts_with(prefix))
    return std::nullopt;
  name.remove_prefix(prefix.size());

  if (const auto found = waveValues.find(name); found != waveValues.end())
    return Parts{out.waveValue(found->second)};
  if (name == "wavefrontsize")
    return Parts{out.constant(context.layout.program().waveSize)};
  if (name == "dispatch.ptr")
    return Parts{out.constant(globalAddress(DispatchPacket), 64)};
  if (name == "implicitarg.ptr")
    return Parts{out.constant(globalAddress(ImplicitArguments), 64)};
  if (name == "s.getreg")
    return Parts{readHardwareRegister(out, immediate(call, 0))};
  if (constexpr uint64_t overflowBitOfMode = 1 | 23 << 6;
      name == "s.setreg" && immediate(call, 0) == overflowBitOfMode) {
    out.emit(ops::setSaturation, 0, {context.scalar(call, 1)});
    return Parts{};
  }
  if (name == "s.ttracedata" || name == "s.ttracedata.imm") {
    out.emit(ops::trace, 0, {out.resize(context.scalar(call, 0), name == "s.ttracedata" ? 32 : 8)});
    return Parts{};
  }
  if (name == "s.sleep") {
    out.emit(ops::giveWay, 0);
    return Parts{};
  }
  if (name.starts_with("s.barrier"))
    return translateBarrier(out, call, name);
  return translateCrossLane(context, call, name);
}

} // namespace passtrace::gpu
