#include "gpu/simulate/translate/module_layout.h"

#include "gpu/simulate/translate/emitter.h"
#include "support/demangle.h"
#include "support/error.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <cstring>

namespace passtrace::gpu {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr size_t mostFields = 4096;

bool isSegment(unsigned space) {
  return space == LdsSpace || space == ScratchSpace;
}

uint64_t castAddress(uint64_t address, unsigned from, unsigned to) {
  if (isSegment(from))
    return address == segmentNull ? 0
                                  : address + (from == LdsSpace ? ldsAperture : scratchAperture);
  return isSegment(to) && address == 0 ? segmentNull : address;
}

unsigned elementCount(const llvm::Type* type) {
  if (const auto* vector = dyn_cast<llvm::FixedVectorType>(type))
    return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

bool hasElements(const llvm::Type* type) {
  return type->isAggregateType() || isa<llvm::FixedVectorType>(type);
}

llvm::Type* elementType(llvm::Type* type, unsigned index) {
  return type->getContainedType(type->isStructTy() ? index : 0);
}

uint64_t elementOffset(const llvm::DataLayout& data, llvm::Type* type, unsigned index) {
  if (auto* structure = dyn_cast<llvm::StructType>(type))
    return data.getStructLayout(structure)->getElementOffset(index);
  llvm::Type* element = elementType(type, index);
  return index *
         (type->isArrayTy() ? data.getTypeAllocSize(element) : data.getTypeStoreSize(element));
}

} // namespace

std::string describe(const llvm::Type& type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, false, true);
  return text;
}

ModuleLayout::ModuleLayout(const llvm::Module& module, Program& program, const Launch& launch,
                           uint64_t dynamicLdsBytes)
    : data_(module.getDataLayout()), program_(program), launch_(launch),
      dynamicLdsBytes_(dynamicLdsBytes) {}

void ModuleLayout::addFields(llvm::Type* type, uint64_t offset, std::vector<Field>& fields) const {
  if (type->isVoidTy() || type->isTokenTy() || type->isMetadataTy())
    return;
  if (hasElements(type)) {
    if (elementCount(type) > mostFields)
      fail("unsupported type {}: a value may have {} elements", describe(*type), mostFields);
    for (unsigned index = 0; index < elementCount(type); ++index)
      addFields(elementType(type, index), offset + elementOffset(data_, type, index), fields);
    return;
  }
  if (!type->isIntOrPtrTy() && !type->is16bitFPTy() && !type->isFloatTy() && !type->isDoubleTy())
    fail("unsupported type {}", describe(*type));
  for (uint64_t left = data_.getTypeSizeInBits(type); left != 0; offset += 8) {
    if (fields.size() == mostFields)
      fail("unsupported type: a value may have {} elements", mostFields);
    fields.push_back({static_cast<unsigned>(std::min<uint64_t>(left, 64)), offset});
    left -= fields.back().bits;
  }
}

std::vector<Field> ModuleLayout::fieldsOf(llvm::Type* type) const {
  std::vector<Field> fields;
  addFields(type, 0, fields);
  return fields;
}

std::vector<unsigned> ModuleLayout::shapeOf(llvm::Type* type) const {
  std::vector<unsigned> shape;
  for (const Field& field : fieldsOf(type))
    shape.push_back(field.bits);
  return shape;
}

uint32_t ModuleLayout::indexOf(const llvm::Function& function) {
  if (function.isDeclaration())
    fail("{} is declared but not defined; link its definition in with llvm-link",
         demangle(function.getName()));
  const auto [place, isNew] = places_.try_emplace(&function, functions_.size());
  if (isNew)
    functions_.push_back(&function);
  return place->second;
}

uint64_t ModuleLayout::addressOf(const llvm::GlobalVariable& variable) {
  if (const auto found = places_.find(&variable); found != places_.end())
    return found->second;
  const std::string name = demangle(variable.getName());
  const uint64_t size = data_.getTypeAllocSize(variable.getValueType());
  if (variable.getAddressSpace() == LdsSpace) {
    // The back end aligns a variable for the widest instruction that could access it.
    const uint64_t alignment = std::max(data_.getPreferredAlign(&variable).value(),
                                        std::bit_ceil(std::min<uint64_t>(size, 16)));
    if (size != 0)
      return places_[&variable] = addLds(program_, "LDS variable " + name, size, alignment).address;
    // All unsized arrays are one and the same.
    if (!dynamicLdsAddress_)
      dynamicLdsAddress_ = addLds(program_, fmt::format("the dynamic LDS {} (--lds-bytes)", name),
                                  dynamicLdsBytes_, 16)
                               .address;
    return *dynamicLdsAddress_;
  }
  if (!variable.hasInitializer())
    fail("{} is declared but not defined; link its definition in with llvm-link", name);
  Allocation& allocation = addGlobal(program_, "variable " + name, size);
  allocation.isReadOnly = variable.isConstant();
  // CPU threads stand for different SIMDs, and must not wait for each other's locks.
  allocation.isPerThread = variable.getName().starts_with("__passtrace_lds_locks");
  const uint64_t address = places_[&variable] = allocation.address;
  try {
    writeConstant(*variable.getInitializer(), allocation.bytes.data());
  } catch (const Error&) {
    places_.erase(&variable);
    throw;
  }
  return address;
}

void ModuleLayout::writeConstant(const llvm::Constant& constant, uint8_t* bytes) {
  llvm::Type* type = constant.getType();
  if (constant.isNullValue() || isa<llvm::UndefValue>(constant))
    return;
  if (const auto* sequence = dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    std::ranges::copy(sequence->getRawDataValues(), bytes);
  } else if (type->isAggregateType()) {
    for (unsigned index = 0; index < elementCount(type); ++index)
      writeConstant(*constant.getAggregateElement(index),
                    bytes + elementOffset(data_, type, index));
  } else {
    const std::vector<uint64_t> values = evaluate(constant);
    for (size_t i = 0; const Field& field : fieldsOf(type))
      std::memcpy(bytes + field.offset, &values[i++], (field.bits + 7) / 8);
  }
}

uint64_t ModuleLayout::evaluateScalar(const llvm::Constant& constant) {
  if (const auto* function = dyn_cast<llvm::Function>(&constant))
    return functionAperture + indexOf(*function);
  if (const auto* variable = dyn_cast<llvm::GlobalVariable>(&constant))
    return addressOf(*variable);
  if (const auto* alias = dyn_cast<llvm::GlobalAlias>(&constant))
    return evaluateScalar(*alias->getAliasee());
  const auto* expression = dyn_cast<llvm::ConstantExpr>(&constant);
  if (expression == nullptr)
    fail("unsupported constant of type {}", describe(*constant.getType()));

  const auto operand = [&](unsigned index) { return evaluate(*expression->getOperand(index))[0]; };
  if (const auto* element = dyn_cast<llvm::GEPOperator>(expression)) {
    llvm::APInt offset(data_.getIndexTypeSizeInBits(element->getType()), 0);
    if (element->accumulateConstantOffset(data_, offset))
      return operand(0) + offset.getSExtValue();
  }
  if (const auto* cast = dyn_cast<llvm::AddrSpaceCastOperator>(expression))
    return castAddress(operand(0), cast->getSrcAddressSpace(), cast->getDestAddressSpace());
  if (expression->isCast() && !expression->getOperand(0)->getType()->isVectorTy())
    return operand(0);
  switch (expression->getOpcode()) {
  case llvm::Instruction::Add: return operand(0) + operand(1);
  case llvm::Instruction::Sub: return operand(0) - operand(1);
  case llvm::Instruction::Xor: return operand(0) ^ operand(1);
  default: fail("unsupported constant expression {}", expression->getOpcodeName());
  }
}

std::vector<uint64_t> ModuleLayout::evaluate(const llvm::Constant& constant) {
  llvm::Type* type = constant.getType();
  const std::vector<Field> fields = fieldsOf(type);
  std::vector<uint64_t> values;
  if (constant.isNullValue() || isa<llvm::UndefValue>(constant)) {
    values.resize(fields.size());
  } else if (hasElements(type)) {
    for (unsigned index = 0; index < elementCount(type); ++index) {
      const llvm::Constant* element = constant.getAggregateElement(index);
      if (element == nullptr)
        fail("unsupported constant of type {}", describe(*type));
      std::ranges::copy(evaluate(*element), std::back_inserter(values));
    }
  } else if (const auto* integer = dyn_cast<llvm::ConstantInt>(&constant)) {
    for (const Field& field : fields)
      values.push_back(integer->getValue().extractBitsAsZExtValue(field.bits, field.offset * 8));
  } else if (const auto* number = dyn_cast<llvm::ConstantFP>(&constant)) {
    values.push_back(number->getValueAPF().bitcastToAPInt().getZExtValue());
  } else if (fields.size() == 1) {
    values.push_back(evaluateScalar(constant) & llvm::maskTrailingOnes<uint64_t>(fields[0].bits));
  } else {
    fail("unsupported constant of type {}", describe(*type));
  }
  return values;
}

uint32_t ModuleLayout::locationOf(const llvm::Instruction& instruction) {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  const llvm::Function* function = instruction.getFunction();
  const auto [place, isNew] = locations_.try_emplace(
      location != nullptr ? static_cast<const void*>(location) : function, program_.texts.size());
  if (!isNew)
    return place->second;

  std::string text;
  for (; location != nullptr; location = location->getInlinedAt())
    if (location->getLine() != 0)
      text +=
          fmt::format("{}{}:{}:{}", text.empty() ? "" : ", from ", location->getFilename().str(),
                      location->getLine(), location->getColumn());
  if (text.empty()) {
    const llvm::DISubprogram* source = function->getSubprogram();
    const std::string name = demangleName(function->getName());
    text = source == nullptr
               ? fmt::format("in {} (compile with -g for source lines)", name)
               : fmt::format("{}:{}: in {}", source->getFilename().str(), source->getLine(), name);
  }
  program_.texts.push_back(std::move(text));
  return place->second;
}

} // namespace passtrace::gpu
