#include "gpu/instrument/accesses.h"

#include "gpu/instrument/target.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

uint32_t constantOrZero(Value* value) {
  auto* constant = dyn_cast<ConstantInt>(value);
  return constant && constant->getValue().isIntN(32) ? constant->getZExtValue() : 0;
}

class AccessFinder {
public:
  AccessFinder(Instruction& instruction, PointerOrigins& origins)
      : instruction_(instruction), origins_(origins) {}

  MemoryAccesses find() {
    if (auto* load = dyn_cast<LoadInst>(&instruction_)) {
      addPointer(load->getPointerOperand(), Operation::Load, sizeOf(load));
    } else if (auto* store = dyn_cast<StoreInst>(&instruction_)) {
      addPointer(store->getPointerOperand(), Operation::Store, sizeOf(store->getValueOperand()));
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction_)) {
      addPointer(operand(0), Operation::Atomic, sizeOf(operand(1)));
    } else if (auto* fill = dyn_cast<MemIntrinsic>(&instruction_)) {
      const uint32_t bytes = constantOrZero(fill->getLength());
      if (auto* copy = dyn_cast<MemTransferInst>(fill))
        addPointer(copy->getRawSource(), Operation::Load, bytes);
      addPointer(fill->getRawDest(), Operation::Store, bytes);
    } else if (const StringRef name = amdgcnIntrinsicName(instruction_); !name.empty()) {
      addIntrinsic(name);
    }
    return std::move(accesses_);
  }

private:
  Value* operand(unsigned index) const { return instruction_.getOperand(index); }

  uint32_t sizeOf(Value* value) const {
    Type* type = value->getType();
    // A buffer load may return a status word beside its data.
    if (type->isStructTy() && isa<CallInst>(instruction_))
      type = type->getStructElementType(0);
    return type->isSized() ? instruction_.getModule()->getDataLayout().getTypeStoreSize(type) : 0;
  }

  void addPointer(Value* pointer, Operation operation, uint32_t bytes) {
    if (pointer->getType()->getPointerAddressSpace() == BufferPointerSpace) {
      accesses_.push_back({{Space::Buffer, operation, bytes}, pointer});
      return;
    }
    const unsigned origins = origins_.of(pointer);
    const bool needsCheck = !isPowerOf2_32(origins);
    if (origins & PointerOrigins::Global)
      accesses_.push_back({{Space::Global, operation, bytes}, pointer, needsCheck});
    if (origins & PointerOrigins::Lds)
      accesses_.push_back({{Space::Lds, operation, bytes}, pointer, needsCheck});
  }

  void addIntrinsic(StringRef name) {
    if ((name.starts_with("raw.") || name.starts_with("struct.")) && name.contains("buffer.")) {
      addBuffer(name);
    } else if (name.starts_with("ds.permute") || name.starts_with("ds.bpermute")) {
      const Operation operation = name.contains("bpermute") ? Operation::Load : Operation::Store;
      accesses_.push_back({{Space::Permute, operation, 4}, operand(0)});
    } else if (cast<CallInst>(instruction_).arg_empty() || !operand(0)->getType()->isPointerTy()) {
      return;
    } else if (name.starts_with("global.load.lds") || name.starts_with("load.to.lds")) {
      addPointer(operand(0), Operation::Load, constantOrZero(operand(2)));
      addStoreIntoLds(operand(3));
    } else if (name.starts_with("global.load.tr") || name.starts_with("ds.read.tr") ||
               name.starts_with("ds.load.tr")) {
      addPointer(operand(0), Operation::Load, sizeOf(&instruction_));
    } else if (name.contains("atomic.") || name.starts_with("ds.append") ||
               name.starts_with("ds.consume")) {
      addPointer(operand(0), Operation::Atomic, sizeOf(&instruction_));
    }
  }

  void addStoreIntoLds(Value* offset) {
    for (MemoryAccess& load : accesses_)
      load.fixedOffset = constantOrZero(offset);
    accesses_.push_back({{Space::Lds, Operation::Store, constantOrZero(operand(2))}});
  }

  /// The operands are [data, [expected]], descriptor, [LDS pointer, size], [index], offset,
  /// soffset.
  void addBuffer(StringRef name) {
    const bool isStruct = name.starts_with("struct.");
    const bool loadsIntoLds = name.contains("buffer.load") && name.contains(".lds");
    MemoryAccess buffer{{isStruct ? Space::StructBuffer : Space::Buffer}};
    unsigned next = 0;
    if (name.contains("buffer.load")) {
      buffer.access.bytes = loadsIntoLds ? constantOrZero(operand(2)) : sizeOf(&instruction_);
    } else {
      buffer.access.operation =
          name.contains("buffer.store") ? Operation::Store : Operation::Atomic;
      buffer.access.bytes = sizeOf(operand(0));
      next = name.contains("cmpswap") ? 2 : 1;
    }
    buffer.descriptor = operand(next++);
    next += loadsIntoLds ? 2 : 0;
    buffer.index = isStruct ? operand(next++) : nullptr;
    buffer.address = operand(next++);
    buffer.scalarOffset = operand(next);
    accesses_.push_back(buffer);
    if (loadsIntoLds)
      addStoreIntoLds(operand(next + 1));
  }

  Instruction& instruction_;
  PointerOrigins& origins_;
  MemoryAccesses accesses_;
};

} // namespace

MemoryAccesses accessesOf(Instruction& instruction, PointerOrigins& origins) {
  return AccessFinder(instruction, origins).find();
}

StringRef amdgcnIntrinsicName(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  StringRef name = call ? call->getCalledFunction()->getName() : "";
  return name.consume_front("llvm.amdgcn.") ? name : "";
}

} // namespace passtrace::gpu
