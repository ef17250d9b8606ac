#include "capture/probes/portable/watch/object_words.h"

#include "capture/probes/portable/llvm/offsets.h"
#include "capture/probes/portable/mlir/operation.h"

namespace passtrace::portable::watch {
namespace {

constexpr size_t wordSize = sizeof(Address);

struct WordList {
  Address object;
  std::vector<WatchedWord> words;
  /// Set while the words that are added lie in an array that the object may replace.
  Address arrayPointer = 0;

  void add(Address address, WatchedWord::Role role = WatchedWord::Field,
           uint64_t mask = ~uint64_t{0}) {
    words.push_back(
        {address, role, mask, arrayPointer, arrayPointer != 0 ? load(arrayPointer) : 0, object});
  }
  Address enterArray(Address pointer) {
    add(pointer);
    return load(arrayPointer = pointer);
  }
};

void addInstruction(WordList& list) {
  using namespace ir_offsets;
  const Address instruction = list.object;
  // A type starts with its context.
  const size_t type = peek(peek(load(instruction + wordSize))) != 0 ? wordSize : 0;
  const size_t bitsAt = wordSize - type;
  const Address context = peek(load(instruction + type));
  const uint64_t bits = load(instruction + bitsAt);
  const size_t count = (bits >> 32) & operandCountMask;
  list.add(instruction + bitsAt, WatchedWord::Field, (operandCountMask << 32 | ~0U) & ~handleBit);
  list.add(instruction + type);
  list.add(instruction + parent, WatchedWord::Parent);
  list.add(instruction + debugLocation);

  const bool hangsOff = (bits & hungOffBit) != 0;
  const Address ownFields = instruction + debugRecords + wordSize;
  // A call has its attributes and a type, and `getelementptr` two types.
  for (const Address field : {ownFields, ownFields + wordSize})
    if (!hangsOff && peek(peek(field + wordSize)) == context) {
      list.add(field);
      break;
    }
  const Address first =
      hangsOff ? list.enterArray(instruction - wordSize) : instruction - count * useSize;
  for (size_t i = 0; i < count; ++i)
    list.add(first + i * useSize, WatchedWord::Operand);
  if (!hangsOff)
    return;

  // A phi's blocks follow the room that it has for operands.
  const Address labelType = peek(load(instruction + parent) + type);
  const size_t room = load<uint32_t>(ownFields);
  const Address blocks = first + room * useSize;
  for (size_t i = 0; i < count && count <= room; ++i)
    if (labelType != 0 && peek(peek(blocks + i * wordSize) + type) == labelType)
      list.add(blocks + i * wordSize);
}

void addMachineInstruction(WordList& list) {
  using namespace machine_offsets;
  const Address instruction = list.object;
  list.add(instruction + description);
  list.add(instruction + parentBlock, WatchedWord::Parent);
  // Its flags, memory operands and location.
  for (size_t i = 1; i <= 3; ++i)
    list.add(instruction + operands + i * wordSize);
  for (Address operand = list.enterArray(instruction + operands);
       peek(operand + operandParent) == instruction; operand += operandSize) {
    list.add(operand);
    if (const bool isRegister = load<uint8_t>(operand) == 0; !isRegister)
      list.add(operand + operandParent + wordSize);
  }
}

void addOperation(WordList& list) {
  using mlir::Operation;
  const Operation op{list.object};
  list.add(op.address + Operation::blockOffset, WatchedWord::Parent);
  list.add(op.address + Operation::locationOffset);
  list.add(op.address + Operation::attributesOffset);
  for (size_t i = 0; i < op.propertyWords(); ++i)
    list.add(op.properties() + i * wordSize);
  for (size_t i = 0; i < op.resultCount(); ++i)
    list.add(op.result(i) + Operation::valueTypeOffset);
  for (size_t i = 0; i < op.successorCount(); ++i)
    list.add(op.successor(i) + Operation::useValueOffset);
  if (!op.hasOperands())
    return;
  list.add(op.address + Operation::operandsOffset - wordSize); // Their number.
  list.enterArray(op.address + Operation::operandsOffset);
  for (size_t i = 0; i < op.operandCount(); ++i)
    list.add(op.operand(i) + Operation::useValueOffset, WatchedWord::Operand);
}

} // namespace

std::vector<WatchedWord> wordsOf(Address object, Level level) {
  WordList list{object};
  if (level == Level::Llvm)
    addInstruction(list);
  else if (level == Level::Mir)
    addMachineInstruction(list);
  else
    addOperation(list);
  return std::move(list.words);
}

} // namespace passtrace::portable::watch
