#include "gpu/instrument/simd_lock.h"

#include <llvm/IR/Module.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

constexpr uint32_t unlocked = 0, locked = 1;

GlobalVariable* flagArray(Module& module, uint64_t count) {
  constexpr StringRef name = "__passtrace_lds_locks";
  if (GlobalVariable* existing = module.getNamedGlobal(name))
    return existing;
  // Weak, so that modules that are linked together share one array.
  Type* type = ArrayType::get(Type::getInt32Ty(module.getContext()), count);
  auto* flags = new GlobalVariable(module, type, false, GlobalValue::WeakAnyLinkage,
                                   Constant::getNullValue(type), name, nullptr,
                                   GlobalValue::NotThreadLocal, GlobalSpace);
  flags->setVisibility(GlobalValue::HiddenVisibility);
  // Dies do not see each other's caches, so they must not share a line.
  flags->setAlignment(Align(256));
  return flags;
}

SyncScope::ID deviceScope(TraceBuilder& builder) {
  return builder.getContext().getOrInsertSyncScopeID("agent");
}

} // namespace

SimdLock::SimdLock(TraceBuilder& builder) : builder_(builder) {
  Value* index = nullptr;
  unsigned bits = 0;
  for (const RegisterField field : builder.target().simdIdentity()) {
    Value* part = builder.readRegister(field);
    index = index ? builder.CreateOr(builder.CreateShl(part, bits), index) : part;
    bits += field.width;
  }
  flag_ = builder.CreateInBoundsGEP(
      builder.getInt32Ty(), flagArray(*builder.GetInsertBlock()->getModule(), uint64_t{1} << bits),
      builder.CreateZExt(index, builder.getInt64Ty()));
}

Value* SimdLock::scalarCompareAndSwap(uint32_t expected, uint32_t replacement) {
  Type* pair = builder_.getInt64Ty();
  return builder_.lowWord(builder_.assembly(
      pair, "; passtrace cas\ns_atomic_cmpswap $0, $1, 0x0 glc\ns_waitcnt lgkmcnt(0)",
      "=s,s,0,~{memory}",
      {builder_.CreatePtrToInt(flag_, pair),
       builder_.getInt64(uint64_t{expected} << 32 | replacement)}));
}

void SimdLock::acquire() {
  if (builder_.target().hasScalarAtomics()) {
    builder_.repeatUntil([&] {
      return builder_.CreateICmpEQ(scalarCompareAndSwap(unlocked, locked),
                                   builder_.getInt32(unlocked));
    });
  } else {
    // One lane takes the lock for the wave. If all tried, the winner would wait for the others.
    Value* lane = builder_.laneNumber();
    builder_.when(builder_.CreateICmpEQ(lane, builder_.readFirstLane(lane)), [&] {
      builder_.repeatUntil([&] {
        Value* attempt = builder_.CreateAtomicCmpXchg(
            flag_, builder_.getInt32(unlocked), builder_.getInt32(locked), Align(4),
            AtomicOrdering::Monotonic, AtomicOrdering::Monotonic, deviceScope(builder_));
        return builder_.CreateExtractValue(attempt, 1);
      });
    });
  }
  builder_.fenceLds();
}

void SimdLock::release() {
  builder_.fenceLds();
  if (builder_.target().hasScalarAtomics())
    scalarCompareAndSwap(locked, unlocked);
  else
    builder_.CreateAlignedStore(builder_.getInt32(unlocked), flag_, Align(4))
        ->setAtomic(AtomicOrdering::Monotonic, deviceScope(builder_));
}

} // namespace passtrace::gpu
