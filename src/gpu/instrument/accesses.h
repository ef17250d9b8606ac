#pragma once

#include "format/gpu_access.h"
#include "gpu/instrument/pointer_origins.h"

#include <llvm/IR/Instruction.h>

namespace passtrace::gpu {

/// One thing that an instruction does to memory, and the operands that say where.
struct MemoryAccess {
  Access access;
  /// A pointer; for a buffer intrinsic or a permute, a byte offset. Null where the lanes' addresses
  /// are not an operand, as in a load straight into LDS.
  llvm::Value* address = nullptr;
  /// The address is a flat pointer, and only those lanes count in which it points into the space.
  bool needsSpaceCheck = false;

  // Buffer intrinsics only.
  llvm::Value* descriptor = nullptr;
  llvm::Value* scalarOffset = nullptr;
  llvm::Value* index = nullptr;

  /// What a load straight into LDS adds to its address.
  int32_t fixedOffset = 0;

  bool isVectorMemory() const { return access.space == Space::Global || isBuffer(access.space); }
};

using MemoryAccesses = llvm::SmallVector<MemoryAccess, 2>;

/// Leaves out scratch and constant memory. A copy is a load and a store, and a flat pointer of
/// unknown origin gives an access to global memory and one to LDS.
MemoryAccesses accessesOf(llvm::Instruction& instruction, PointerOrigins& origins);

/// "s.barrier" for a call of `llvm.amdgcn.s.barrier`, and empty for all but such intrinsics. Names
/// let one source serve LLVM versions that have different intrinsics.
llvm::StringRef amdgcnIntrinsicName(const llvm::Instruction& instruction);

} // namespace passtrace::gpu
