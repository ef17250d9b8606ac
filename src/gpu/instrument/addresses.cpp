#include "gpu/instrument/addresses.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// What a block says beside EXEC.
struct BlockValues {
  SmallVector<Value*, 3> uniformWords;
  /// Each is an i32 or an i64 for every lane.
  SmallVector<Value*, 2> series;
};

BlockValues bufferValues(TraceBuilder& builder, const MemoryAccess& access) {
  if (!access.descriptor) {
    // A buffer pointer is a descriptor above a 32-bit offset.
    Value* bits = builder.CreatePtrToInt(access.address, builder.getIntNTy(160));
    Value* descriptor = builder.CreateLShr(bits, 32);
    return {{builder.lowWord(descriptor), builder.highWord(descriptor), builder.getInt32(0)},
            {builder.lowWord(bits)}};
  }
  Type* wide = builder.getInt128Ty();
  Value* descriptor = builder.CreateBitOrPointerCast(access.descriptor, wide);
  BlockValues values{
      {builder.lowWord(descriptor), builder.highWord(descriptor), access.scalarOffset},
      {access.address}};
  if (access.index)
    values.series.push_back(access.index);
  return values;
}

BlockValues blockValues(TraceBuilder& builder, const MemoryAccess& access) {
  switch (access.access.space) {
  case Space::Global: return {{}, {builder.CreatePtrToInt(access.address, builder.getInt64Ty())}};
  case Space::Lds: {
    Value* pointer = builder.CreateAddrSpaceCast(access.address, builder.getPtrTy(LdsSpace));
    return {{}, {builder.CreatePtrToInt(pointer, builder.getInt32Ty())}};
  }
  case Space::Permute: return {{}, {access.address}};
  default: return bufferValues(builder, access);
  }
}

SmallVector<Value*, 2> wordsOf(TraceBuilder& builder, Value* value) {
  if (value->getType()->isIntegerTy(32))
    return {value};
  return {builder.lowWord(value), builder.highWord(value)};
}

/// Guesses base and stride from the first two active lanes, and checks all lanes against them.
class StrideFitter {
public:
  StrideFitter(TraceBuilder& builder, Value* exec) : builder_(builder) {
    const auto lowestLane = [&](Value* mask) {
      return builder.lowWord(
          builder.CreateBinaryIntrinsic(Intrinsic::cttz, mask, builder.getFalse()));
    };
    first_ = lowestLane(exec);
    Value* others = builder.CreateAnd(exec, builder.CreateSub(exec, builder.getInt64(1)));
    Value* isAlone = builder.CreateIsNull(others);
    second_ = builder.CreateSelect(isAlone, first_, lowestLane(others));
    distance_ =
        builder.CreateSelect(isAlone, builder.getInt32(1), builder.CreateSub(second_, first_));
    lane_ = builder.laneNumber();
  }

  void fit(Value* series) {
    Type* type = series->getType();
    Value* low = builder_.lowWord(series);
    Value* atFirst = readLane(low, first_);
    Value* stride =
        builder_.CreateSDiv(builder_.CreateSub(readLane(low, second_), atFirst), distance_);
    const auto strides = [&](Value* lane) {
      return builder_.CreateMul(builder_.CreateZExt(lane, type), builder_.CreateSExt(stride, type));
    };
    // Each lane works out what lane 0 would have, and they all have to agree.
    Value* base = builder_.CreateSub(series, strides(lane_));
    for (Value* word : wordsOf(builder_, base)) {
      words.push_back(builder_.readFirstLane(word));
      Value* differs = builder_.CreateICmpNE(word, words.back());
      misses_ = misses_ ? builder_.CreateOr(misses_, differs) : differs;
    }
    words.push_back(stride);
  }

  Value* allLanesFit() { return builder_.CreateIsNull(builder_.ballot(misses_)); }

  /// The base and the stride of each series.
  SmallVector<Value*, 4> words;

private:
  Value* readLane(Value* word, Value* lane) {
    return builder_.CreateIntrinsic(builder_.getInt32Ty(), Intrinsic::amdgcn_readlane,
                                    {word, lane});
  }

  TraceBuilder& builder_;
  Value *first_, *second_, *distance_, *lane_;
  Value* misses_ = nullptr;
};

} // namespace

Value* checkSpace(TraceBuilder& builder, const MemoryAccess& access) {
  if (!access.needsSpaceCheck)
    return nullptr;
  const auto ask = [&](Intrinsic::ID question) {
    return builder.CreateIntrinsic(builder.getInt1Ty(), question, {access.address});
  };
  Value* isLds = ask(Intrinsic::amdgcn_is_shared);
  if (access.access.space == Space::Lds)
    return isLds;
  return builder.CreateNot(builder.CreateOr(isLds, ask(Intrinsic::amdgcn_is_private)));
}

void traceAddresses(TraceBuilder& builder, const MemoryAccess& access, uint32_t fullId,
                    std::optional<uint32_t> compactId) {
  const BlockValues values = blockValues(builder, access);
  Value* exec = builder.ballot(builder.getTrue());
  const auto traceStart = [&](uint32_t id) {
    builder.traceMarker({id});
    for (Value* word : wordsOf(builder, exec))
      builder.traceWord(word);
    for (Value* word : values.uniformWords)
      builder.traceWord(word);
  };
  const auto traceFull = [&] {
    traceStart(fullId);
    for (Value* series : values.series)
      builder.traceLanes(wordsOf(builder, series));
  };
  if (!compactId) {
    traceFull();
    return;
  }

  StrideFitter fitter(builder, exec);
  for (Value* series : values.series)
    fitter.fit(series);
  const auto traceCompact = [&] {
    traceStart(*compactId);
    for (Value* word : fitter.words)
      builder.traceWord(word);
  };
  builder.eitherOr(fitter.allLanesFit(), traceCompact, traceFull);
}

} // namespace passtrace::gpu
