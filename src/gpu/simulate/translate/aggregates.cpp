#include "gpu/simulate/translate/context.h"

namespace passtrace::gpu {
namespace {

using llvm::dyn_cast;

/// The position of a member's first part.
size_t firstPart(const ModuleLayout& layout, llvm::Type* type, llvm::ArrayRef<unsigned> path) {
  size_t position = 0;
  for (const unsigned index : path) {
    if (type->isArrayTy())
      position += index * layout.fieldsOf(type->getArrayElementType()).size();
    else
      for (unsigned earlier = 0; earlier < index; ++earlier)
        position += layout.fieldsOf(type->getStructElementType(earlier)).size();
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  return position;
}

Parts joinVector(const std::vector<Parts>& elements) {
  Parts parts;
  for (const Parts& element : elements)
    parts.insert(parts.end(), element.begin(), element.end());
  return parts;
}

Parts selectIfIndex(Emitter& out, Part index, size_t element, const Parts& ifSo, Parts otherwise) {
  const Part isIndex = out.compare("eq", out.resize(index, 32), out.constant(element));
  for (size_t i = 0; i < otherwise.size(); ++i)
    otherwise[i] = out.select(isIndex, ifSo[i], otherwise[i]);
  return otherwise;
}

Parts extractElement(Context& context, const llvm::Instruction& instruction) {
  const std::vector<Parts> vector = context.splitVector(instruction.getOperand(0));
  if (llvm::isa<llvm::ConstantInt>(instruction.getOperand(1)))
    return vector[immediate(instruction, 1) % vector.size()];
  const Part index = context.scalar(instruction, 1);
  Parts result = vector[0];
  for (size_t element = 1; element < vector.size(); ++element)
    result = selectIfIndex(context.out, index, element, vector[element], result);
  return result;
}

Parts insertElement(Context& context, const llvm::Instruction& instruction) {
  std::vector<Parts> vector = context.splitVector(instruction.getOperand(0));
  const Parts value = context.operand(instruction, 1);
  if (llvm::isa<llvm::ConstantInt>(instruction.getOperand(2))) {
    vector[immediate(instruction, 2) % vector.size()] = value;
    return joinVector(vector);
  }
  const Part index = context.scalar(instruction, 2);
  for (size_t element = 0; element < vector.size(); ++element)
    vector[element] = selectIfIndex(context.out, index, element, value, vector[element]);
  return joinVector(vector);
}

Parts shuffle(Context& context, const llvm::ShuffleVectorInst& instruction) {
  std::vector<Parts> both = context.splitVector(instruction.getOperand(0));
  std::ranges::move(context.splitVector(instruction.getOperand(1)), std::back_inserter(both));
  const Parts zero =
      context.parts(llvm::Constant::getNullValue(instruction.getType()->getElementType()));
  std::vector<Parts> result;
  for (const int index : instruction.getShuffleMask())
    result.push_back(index < 0 ? zero : both[index]);
  return joinVector(result);
}

Parts select(Context& context, const llvm::Instruction& instruction) {
  const Parts conditions = context.operand(instruction, 0);
  const Parts ifTrue = context.operand(instruction, 1);
  Parts result = context.operand(instruction, 2);
  for (size_t i = 0; i < result.size(); ++i)
    result[i] =
        context.out.select(conditions[i * conditions.size() / result.size()], ifTrue[i], result[i]);
  return result;
}

} // namespace

std::optional<Parts> translateAggregate(Context& context, const llvm::Instruction& instruction) {
  if (const auto* extract = dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    const Parts whole = context.operand(instruction, 0);
    const auto first = whole.begin() + firstPart(context.layout, extract->getOperand(0)->getType(),
                                                 extract->getIndices());
    return Parts(first, first + context.layout.fieldsOf(extract->getType()).size());
  }
  if (const auto* insert = dyn_cast<llvm::InsertValueInst>(&instruction)) {
    Parts whole = context.operand(instruction, 0);
    std::ranges::copy(context.operand(instruction, 1),
                      whole.begin() +
                          firstPart(context.layout, insert->getType(), insert->getIndices()));
    return whole;
  }
  switch (instruction.getOpcode()) {
  case llvm::Instruction::ExtractElement: return extractElement(context, instruction);
  case llvm::Instruction::InsertElement: return insertElement(context, instruction);
  case llvm::Instruction::ShuffleVector:
    return shuffle(context, llvm::cast<llvm::ShuffleVectorInst>(instruction));
  case llvm::Instruction::Select: return select(context, instruction);
  case llvm::Instruction::Freeze: return context.operand(instruction, 0);
  case llvm::Instruction::BitCast:
    return context.out.repack(context.operand(instruction, 0),
                              context.layout.shapeOf(instruction.getType()));
  default: return std::nullopt;
  }
}

} // namespace passtrace::gpu
