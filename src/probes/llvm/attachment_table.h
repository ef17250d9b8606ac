#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class LLVMContext;
class MDNode;
class Value;
} // namespace llvm

namespace passtrace::llvm_probe {

struct StoredAttachment {
  unsigned kind;
  const llvm::MDNode* node;
};

/// The layout of the private table in which a context keeps each value's metadata. Knowing where an
/// instruction's entry is spares a look-up after every pass.
using AttachmentTable = llvm::DenseMap<const llvm::Value*, llvm::SmallVector<StoredAttachment, 1>>;

/// Fetches the bucket where a look-up of `value` starts. The value need not be alive.
inline void prefetchEntry(const AttachmentTable& table, const llvm::Value* value) {
  using Bucket = AttachmentTable::value_type;
  const size_t mask = table.getMemorySize() / sizeof(Bucket) - 1;
  const size_t index = llvm::DenseMapInfo<const llvm::Value*>::getHashValue(value) & mask;
  const auto buckets = reinterpret_cast<uintptr_t>(table.getPointerIntoBucketsArray());
  __builtin_prefetch(reinterpret_cast<const void*>(buckets + index * sizeof(Bucket)));
}

/// Null if this LLVM does not keep the table as we expect.
const AttachmentTable* attachmentTableOf(const llvm::LLVMContext& context);

} // namespace passtrace::llvm_probe
