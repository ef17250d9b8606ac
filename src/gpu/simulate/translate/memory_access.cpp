#include "gpu/simulate/translate/context.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

#include <unordered_map>

namespace passtrace::gpu {
namespace {

using llvm::dyn_cast;
using ops::Atomic;

const std::unordered_map<std::string_view, Atomic> atomicNames = {
    {"xchg", Atomic::Exchange},
    {"swap", Atomic::Exchange},
    {"cmpswap", Atomic::CompareExchange},
    {"add", Atomic::Add},
    {"sub", Atomic::Subtract},
    {"and", Atomic::And},
    {"nand", Atomic::Nand},
    {"or", Atomic::Or},
    {"xor", Atomic::Xor},
    {"max", Atomic::SignedMax},
    {"smax", Atomic::SignedMax},
    {"min", Atomic::SignedMin},
    {"smin", Atomic::SignedMin},
    {"umax", Atomic::UnsignedMax},
    {"umin", Atomic::UnsignedMin},
    {"uinc_wrap", Atomic::IncrementWrap},
    {"inc", Atomic::IncrementWrap},
    {"udec_wrap", Atomic::DecrementWrap},
    {"dec", Atomic::DecrementWrap},
    {"usub_cond", Atomic::SubtractIfEnough},
    {"usub_sat", Atomic::SubtractSaturating},
    {"fadd", Atomic::FloatAdd},
    {"fsub", Atomic::FloatSubtract},
    {"fmax", Atomic::FloatMax},
    {"fmin", Atomic::FloatMin},
};

/// What an access goes to: an address, or a place in a buffer.
struct Target {
  Part address;
  bool isLds = false;
  /// For a buffer: the offset that is checked against its size, or whether the index is inside.
  std::optional<Part> offset;
  Part size;
  std::optional<Part> isIndexInside;
};

Target bufferTarget(Emitter& out, const Parts& descriptor, std::optional<Part> index, Part offset,
                    Part scalarOffset) {
  const auto field = [&](int64_t position, unsigned bits) {
    return out.resize(out.extractBits(descriptor, position, bits), 64);
  };
  out.refuseIf(out.extractBits(descriptor, 63, 1), "unsupported buffer descriptor: it is swizzled");
  Target target{.offset = out.resize(offset, 64), .size = field(64, 32)};
  target.address = out.integer("add", out.integer("add", field(0, 48), *target.offset),
                               out.resize(scalarOffset, 64));
  if (index) {
    const Part wide = out.resize(*index, 64);
    target.address = out.integer("add", target.address, out.integer("mul", wide, field(48, 14)));
    target.isIndexInside = out.compare("ult", wide, target.size);
  }
  return target;
}

Target targetOf(Context& context, const llvm::Value* pointer, bool needsFlat = false) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  if (space == BufferPointerSpace) {
    const Parts parts = context.parts(pointer);
    return bufferTarget(context.out, parts, std::nullopt, parts.back(), context.out.constant(0));
  }
  if (space == LdsSpace && !needsFlat)
    return {.address = context.part(pointer), .isLds = true};
  return {.address = context.out.flatAddress(context.part(pointer), space)};
}

Part isInsideBuffer(Emitter& out, const Target& target, uint64_t end) {
  if (target.isIndexInside)
    return *target.isIndexInside;
  return out.compare("ule", out.integer("add", *target.offset, end), target.size);
}

/// The address of some bytes of a buffer, or `outside` where its descriptor does not cover them.
Part bufferAddress(Emitter& out, const Target& target, uint64_t offset, unsigned bytes,
                   FixedAllocation outside) {
  return out.select(isInsideBuffer(out, target, offset + bytes),
                    out.integer("add", target.address, offset),
                    out.constant(globalAddress(outside), 64));
}

/// The sizes in bytes of the accesses that cover a field.
std::vector<unsigned> pieceSizes(const Field& field) {
  std::vector<unsigned> sizes;
  for (unsigned left = (field.bits + 7) / 8; left != 0; left -= sizes.back())
    sizes.push_back(std::bit_floor(left));
  return sizes;
}

/// A vector whose elements are not whole bytes lies in memory as one integer does.
llvm::Type* typeInMemory(llvm::Type* type) {
  if (!llvm::isa<llvm::FixedVectorType>(type) || !type->isIntOrIntVectorTy() ||
      type->getScalarSizeInBits() % 8 == 0)
    return type;
  return llvm::Type::getIntNTy(type->getContext(), type->getPrimitiveSizeInBits());
}

Parts emitLoad(Context& context, const Target& target, llvm::Type* type) {
  Emitter& out = context.out;
  if (llvm::Type* stored = typeInMemory(type); stored != type)
    return out.repack(emitLoad(context, target, stored), context.layout.shapeOf(type));
  Parts result;
  for (const Field& field : context.layout.fieldsOf(type)) {
    Parts pieces;
    for (uint64_t offset = field.offset; const unsigned bytes : pieceSizes(field)) {
      const Handler load = ops::load(bytes, target.isLds);
      pieces.push_back(target.offset ? out.emit(load, bytes * 8,
                                                {bufferAddress(out, target, offset, bytes, Zeros)})
                                     : out.emit(load, bytes * 8, {target.address}, offset));
      offset += bytes;
    }
    result.push_back(out.extractBits(pieces, 0, field.bits));
  }
  return result;
}

Parts emitStore(Context& context, const Target& target, const llvm::Value* value) {
  Emitter& out = context.out;
  llvm::Type* type = typeInMemory(value->getType());
  Parts parts = context.parts(value);
  if (type != value->getType())
    parts = out.repack(parts, context.layout.shapeOf(type));
  for (size_t index = 0; const Field& field : context.layout.fieldsOf(type)) {
    const std::span part(&parts[index++], 1);
    for (uint64_t offset = field.offset; const unsigned bytes : pieceSizes(field)) {
      const Handler store = ops::store(bytes, target.isLds);
      const Part piece = out.extractBits(part, (offset - field.offset) * 8, bytes * 8);
      if (target.offset)
        out.emit(store, 0, {bufferAddress(out, target, offset, bytes, Discarded), piece});
      else
        out.emit(store, 0, {target.address, piece}, offset);
      offset += bytes;
    }
  }
  return {};
}

Parts atomicAt(Emitter& out, Atomic kind, const Target& target, const Parts& values,
               const Parts& expected) {
  Parts olds;
  for (const Part value : values) {
    const unsigned bytes = value.bits / 8;
    if (ops::atomic(bytes) == nullptr || (value.bits == 64 && values.size() > 1))
      fail("unsupported atomic operation on {} bits", value.bits * values.size());
    const uint64_t offset = olds.size() * bytes;
    const Part address = target.offset ? bufferAddress(out, target, offset, bytes, Discarded)
                                       : out.integer("add", target.address, offset);
    const Part old = out.emit(ops::atomic(bytes), value.bits,
                              {address, value, expected.empty() ? value : expected[olds.size()]},
                              static_cast<uint32_t>(kind));
    olds.push_back(target.offset ? out.select(isInsideBuffer(out, target, offset + bytes), old,
                                              out.like(old, 0))
                                 : old);
  }
  return olds;
}

Atomic atomicFor(std::string_view name, const llvm::Type* type) {
  const std::optional<Atomic> kind = atomicNamed(name);
  const bool isBFloat = type->getScalarType()->isBFloatTy();
  if (!kind || (isBFloat && kind != Atomic::FloatAdd && kind != Atomic::Exchange))
    fail("unsupported atomic operation {} on {}", name, describe(*type));
  return isBFloat && kind == Atomic::FloatAdd ? Atomic::BFloatAdd : *kind;
}

Parts translateElementAddress(Context& context, const llvm::GetElementPtrInst& instruction) {
  Emitter& out = context.out;
  const llvm::DataLayout& data = context.layout.data();
  const auto advance = [&](Part address, const Part* indices) {
    uint64_t fixed = 0;
    for (auto step = llvm::gep_type_begin(instruction); step != llvm::gep_type_end(instruction);
         ++step, ++indices) {
      const auto* constant = dyn_cast<llvm::ConstantInt>(step.getOperand());
      if (llvm::StructType* structure = step.getStructTypeOrNull()) {
        const llvm::APInt& member =
            llvm::cast<llvm::Constant>(step.getOperand())->getUniqueInteger();
        fixed += data.getStructLayout(structure)->getElementOffset(member.getZExtValue());
        continue;
      }
      const uint64_t stride = step.getSequentialElementStride(data);
      if (constant != nullptr) {
        fixed += constant->getSExtValue() * stride;
        continue;
      }
      const Part index = out.resize(*indices, address.bits, true);
      address = std::has_single_bit(stride)
                    ? out.integer("shifted.add",
                                  {address, index, out.like(index, std::countr_zero(stride))})
                    : out.integer("add", address, out.integer("mul", index, stride));
    }
    return fixed == 0 ? address : out.integer("add", address, fixed);
  };
  if (instruction.getAddressSpace() != BufferPointerSpace)
    return context.eachElement(instruction, instruction.getNumOperands(),
                               [&](const Parts& in) { return advance(in[0], in.data() + 1); });
  const std::vector<Parts> bases = context.splitVector(instruction.getPointerOperand());
  const size_t partCount = context.layout.shapeOf(instruction.getType()).size();
  Parts pointers;
  for (size_t element = 0; pointers.size() < partCount; ++element) {
    Parts indices;
    for (const llvm::Value* index : instruction.indices()) {
      const Parts all = context.elements(index);
      indices.push_back(all[element % all.size()]);
    }
    std::ranges::copy(bases[element % bases.size()], std::back_inserter(pointers));
    pointers.back() = advance(pointers.back(), indices.data());
  }
  return pointers;
}

Parts translateAddressCast(Context& context, const llvm::AddrSpaceCastInst& cast) {
  Emitter& out = context.out;
  const unsigned from = cast.getSrcAddressSpace();
  const unsigned to = cast.getDestAddressSpace();
  if (from == DescriptorSpace && to == BufferPointerSpace && !cast.getType()->isVectorTy()) {
    Parts pointer = context.operand(cast, 0);
    pointer.push_back(out.constant(0));
    return pointer;
  }
  return context.eachElement(cast, 1, [&](const Parts& in) {
    Part flat = out.flatAddress(in[0], from);
    if (!in[0].isWide())
      flat =
          out.select(out.compare("eq", in[0], out.constant(segmentNull)), out.like(flat, 0), flat);
    if (to != LdsSpace && to != ScratchSpace)
      return out.flatAddress(flat, to);
    return out.select(out.compare("eq", flat, out.like(flat, 0)), out.constant(segmentNull),
                      out.resize(flat, 32));
  });
}

Part translateAllocation(Context& context, const llvm::AllocaInst& instruction) {
  Emitter& out = context.out;
  const uint64_t elementSize =
      context.layout.data().getTypeAllocSize(instruction.getAllocatedType());
  const Part size = out.integer("mul", out.resize(context.scalar(instruction, 0), 64), elementSize);
  const Part address = out.emit(
      ops::allocate, 32, {size},
      out.addText(fmt::format("a local {} of {}", describe(*instruction.getAllocatedType()),
                              context.function.name)));
  return instruction.getAddressSpace() == ScratchSpace ? address
                                                       : out.flatAddress(address, ScratchSpace);
}

/// Operand 1 is the wave's place in LDS, and operand 2 the size. `offset` moves both ends.
Parts loadIntoLds(Context& context, const llvm::CallInst& call, Target source, uint64_t offset) {
  Emitter& out = context.out;
  const uint64_t bytes = immediate(call, 2);
  if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 12 && bytes != 16)
    fail("unsupported load of {} bytes into LDS", bytes);
  source.address = out.integer("add", source.address, offset);
  if (source.offset)
    source.offset = out.integer("add", *source.offset, offset);
  llvm::Type* word = llvm::Type::getIntNTy(call.getContext(), 8 * std::min<uint64_t>(bytes, 4));
  const Parts words = emitLoad(context, source, llvm::FixedVectorType::get(word, (bytes + 3) / 4));
  // Each lane has 4 or 16 bytes, and fills whole words of them.
  const Part base = out.emit(ops::readFirstLane(false), 32, {context.scalar(call, 1)});
  const Part address = out.integer("shifted.add", {out.integer("add", base, offset),
                                                   out.waveValue(ops::WaveValue::Lane),
                                                   out.constant(bytes > 4 ? 4 : 2)});
  for (size_t index = 0; index < words.size(); ++index)
    out.emit(ops::store(4, true), 0, {address, words[index]}, 4 * index);
  emitRaceCheck(context, {Operation::Store}, address, out.constant(4 * words.size()));
  return {};
}

/// Each 16 lanes read a matrix with 16 columns, row by row, and each gets one column.
Parts readTransposed(Context& context, const llvm::CallInst& call, unsigned elementBits) {
  Emitter& out = context.out;
  const Part address = context.scalar(call, 0);
  const Part loaded = out.emit(ops::load(8, true), 64, {address});
  emitRaceCheck(context, {.needsValue = true}, address, out.constant(8));
  const unsigned perLane = 64 / elementBits;
  const Part lane = out.waveValue(ops::WaveValue::Lane);
  const Part column = out.integer("and", lane, 15);
  const Part firstSource = out.integer("or", out.integer("and", lane, 48),
                                       out.integer("lshr", column, std::countr_zero(perLane)));
  const Part shift =
      out.resize(out.integer("mul", out.integer("and", column, perLane - 1), elementBits), 64);
  Parts elements;
  for (unsigned row = 0; row < perLane; ++row) {
    const Part source = out.integer("add", firstSource, row * 16 / perLane);
    const Part words = out.emit(ops::gatherLanes(true), 64, {loaded, source, out.constant(0, 64)});
    elements.push_back(out.resize(out.integer("lshr", words, shift), elementBits));
  }
  return out.repack(elements, context.layout.shapeOf(call.getType()));
}

/// `name` is what follows "buffer." in the intrinsic's name.
std::optional<Parts> translateBufferAccess(Context& context, const llvm::CallInst& call,
                                           std::string_view name, bool hasIndex) {
  constexpr std::string_view atomicPrefix = "atomic.";
  const bool intoLds = name == "load.lds";
  if (name != "load" && name != "store" && !intoLds && !name.starts_with(atomicPrefix))
    return std::nullopt;
  const bool compares = name == "atomic.cmpswap";
  unsigned next = name.starts_with("load") ? 0 : compares ? 2 : 1;
  const Parts descriptor = context.operand(call, next);
  next += intoLds ? 3 : 1;
  const std::optional<Part> index =
      hasIndex ? std::optional(context.scalar(call, next++)) : std::nullopt;
  const Target target = bufferTarget(context.out, descriptor, index, context.scalar(call, next),
                                     context.scalar(call, next + 1));
  if (intoLds)
    return loadIntoLds(context, call, target, immediate(call, next + 2));
  if (name == "load")
    return emitLoad(context, target, call.getType());
  if (name == "store")
    return emitStore(context, target, call.getOperand(0));
  return atomicAt(context.out, atomicFor(name.substr(atomicPrefix.size()), call.getType()), target,
                  context.operand(call, 0), compares ? context.operand(call, 1) : Parts{});
}

Parts makeDescriptor(Context& context, const llvm::CallInst& call) {
  Emitter& out = context.out;
  const Parts fields = {out.resize(context.scalar(call, 0), 48), context.scalar(call, 1),
                        out.resize(context.scalar(call, 2), 32), context.scalar(call, 3)};
  return out.repack(fields, context.layout.shapeOf(call.getType()));
}

} // namespace

std::optional<Atomic> atomicNamed(std::string_view name) {
  const auto found = atomicNames.find(name);
  return found == atomicNames.end() ? std::nullopt : std::optional(found->second);
}

Parts emitAtomic(Context& context, Atomic kind, const llvm::Value* pointer, const Parts& values,
                 const Parts& expected, llvm::AtomicOrdering ordering) {
  Parts olds = atomicAt(context.out, kind, targetOf(context, pointer, true), values, expected);
  checkAtomicUpdate(context, pointer, values.size() * values[0].bits / 8,
                    kind != Atomic::Exchange || !context.instruction->use_empty(), ordering);
  return olds;
}

std::optional<Parts> translateMemory(Context& context, const llvm::Instruction& instruction) {
  if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction))
    return emitLoad(context, targetOf(context, load->getPointerOperand()), load->getType());
  if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction))
    return emitStore(context, targetOf(context, store->getPointerOperand()), store->getOperand(0));
  if (const auto* element = dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return translateElementAddress(context, *element);
  if (const auto* cast = dyn_cast<llvm::AddrSpaceCastInst>(&instruction))
    return translateAddressCast(context, *cast);
  if (const auto* allocation = dyn_cast<llvm::AllocaInst>(&instruction))
    return Parts{translateAllocation(context, *allocation)};
  if (const auto* update = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    const std::string_view name = llvm::AtomicRMWInst::getOperationName(update->getOperation());
    return emitAtomic(context, atomicFor(name, update->getType()), update->getPointerOperand(),
                      context.parts(update->getValOperand()), {}, update->getOrdering());
  }
  if (const auto* swap = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    const Part expected = context.part(swap->getCompareOperand());
    const Part old = emitAtomic(context, Atomic::CompareExchange, swap->getPointerOperand(),
                                {context.part(swap->getNewValOperand())}, {expected},
                                swap->getMergedOrdering())[0];
    return Parts{old, context.out.compare("eq", old, expected)};
  }
  if (const auto* fence = dyn_cast<llvm::FenceInst>(&instruction)) {
    // A workgroup stays on one CPU thread, which sees its own accesses in order.
    llvm::SmallVector<llvm::StringRef> scopes;
    fence->getContext().getSyncScopeNames(scopes);
    const llvm::StringRef scope = scopes[fence->getSyncScopeID()];
    if (!scope.starts_with("workgroup") && !scope.starts_with("wavefront"))
      context.out.emit(ops::fence, 0);
    if (!scope.starts_with("wavefront") && !scope.starts_with("singlethread"))
      checkFence(context, fence->getOrdering());
    return Parts{};
  }
  return std::nullopt;
}

std::optional<Parts> translateMemoryIntrinsic(Context& context, const llvm::CallInst& call,
                                              std::string_view name) {
  Emitter& out = context.out;
  const auto address = [&](unsigned index) {
    const llvm::Value* pointer = call.getOperand(index);
    return out.flatAddress(context.part(pointer), pointer->getType()->getPointerAddressSpace());
  };
  const auto length = [&] { return out.resize(context.scalar(call, 2), 64); };
  if (isOneOf(name, {"memcpy", "memcpy.inline", "memmove"})) {
    out.emit(ops::copyMemory, 0, {address(0), address(1), length()});
    return Parts{};
  }
  if (isOneOf(name, {"memset", "memset.inline"})) {
    out.emit(ops::fillMemory, 0, {address(0), context.scalar(call, 1), length()});
    return Parts{};
  }
  if (name == "stacksave")
    return Parts{
        out.resize(out.emit(ops::saveStack, 32), context.layout.shapeOf(call.getType())[0])};
  if (name == "stackrestore") {
    out.emit(ops::restoreStack, 0, {out.resize(context.scalar(call, 0), 32)});
    return Parts{};
  }
  if (name == "ptrmask")
    return context.eachElement(call, 2,
                               [&](const Parts& in) { return out.integer("and", in[0], in[1]); });
  if (isOneOf(name, {"amdgcn.is.shared", "amdgcn.is.private"})) {
    const uint64_t aperture = name == "amdgcn.is.shared" ? ldsAperture : scratchAperture;
    return Parts{out.isInAperture(context.scalar(call, 0), aperture)};
  }
  if (name == "amdgcn.global.load.lds" || name == "amdgcn.load.to.lds")
    return loadIntoLds(context, call, targetOf(context, call.getOperand(0), true),
                       static_cast<int32_t>(immediate(call, 3)));
  for (const unsigned bits : {4, 8, 16})
    if (name == fmt::format("amdgcn.ds.read.tr{}.b64", bits))
      return readTransposed(context, call, bits);
  if (name == "amdgcn.make.buffer.rsrc")
    return makeDescriptor(context, call);
  if (name == "amdgcn.s.buffer.load")
    return emitLoad(context,
                    bufferTarget(out, context.operand(call, 0), std::nullopt,
                                 context.scalar(call, 1), out.constant(0)),
                    call.getType());
  constexpr std::string_view buffer = ".buffer.";
  const bool hasIndex = name.starts_with("amdgcn.struct.");
  if (const size_t found = name.find(buffer);
      found != std::string_view::npos && (hasIndex || name.starts_with("amdgcn.raw.")))
    return translateBufferAccess(context, call, name.substr(found + buffer.size()), hasIndex);
  return std::nullopt;
}

} // namespace passtrace::gpu
