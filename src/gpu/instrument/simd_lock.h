#pragma once

#include "gpu/instrument/trace_builder.h"

namespace passtrace::gpu {

/// A lock that a whole wave takes, and that all waves on its SIMD share.
class SimdLock {
public:
  /// Adds the code that finds this SIMD's flag in the module's array.
  explicit SimdLock(TraceBuilder& builder);

  void acquire();
  void release();

private:
  /// Returns the old value.
  llvm::Value* scalarCompareAndSwap(uint32_t expected, uint32_t replacement);

  TraceBuilder& builder_;
  llvm::Value* flag_;
};

} // namespace passtrace::gpu
