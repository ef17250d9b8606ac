#include "probes/llvm/watched_words.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;

// Where LLVM keeps what it has no accessor to the address of.
constexpr size_t valueFlagsOffset = 4;
constexpr size_t valueUsesOffset = 2 * sizeof(void*);
constexpr size_t useNextOffset = sizeof(void*);
constexpr size_t listNextOffset = sizeof(void*);
static_assert(sizeof(Use) == 4 * sizeof(void*), "Use's layout has changed");

uint64_t wordAt(const void* address) {
  uint64_t word = 0;
  std::memcpy(&word, address, sizeof(word));
  return word;
}

uint64_t coreHash(const Instruction& instruction) {
  const auto* link = reinterpret_cast<const char*>(instruction.getIterator().getNodePtr());
  return Hasher()
      .add(firstWord(instruction), instruction.getType())
      .add(wordAt(link + listNextOffset), instruction.getDebugLoc().getAsMDNode())
      .add(instruction.DebugMarker)
      .value();
}

uint64_t nameHash(const Value& value) {
  return Hasher().addText(value.getName()).value();
}

/// How much of the object holds what its text shows, or 0 if some of that lies elsewhere.
size_t watchableSize(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
  case Instruction::Call:
  case Instruction::Invoke: {
    const auto& call = cast<CallBase>(instruction);
    const bool wrapsMetadata = any_of(call.getFunctionType()->params(),
                                      [](const Type* type) { return type->isMetadataTy(); });
    return call.hasOperandBundles() || wrapsMetadata ? 0 : sizeof(CallBase);
  }
  case Instruction::GetElementPtr: return sizeof(GetElementPtrInst);
  case Instruction::Alloca: return sizeof(AllocaInst);
  case Instruction::Load: return sizeof(LoadInst);
  case Instruction::Store: return sizeof(StoreInst);
  case Instruction::PHI: return sizeof(PHINode);
  case Instruction::Br:
  case Instruction::Ret:
  case Instruction::Unreachable:
  case Instruction::Select:
  case Instruction::ICmp:
  case Instruction::FCmp: return sizeof(Instruction);
  default: return instruction.isBinaryOp() || instruction.isCast() ? sizeof(Instruction) : 0;
  }
}

} // namespace

void WatchedWords::add(const void* base, size_t offset) {
  const char* address = static_cast<const char*>(base) + offset;
  words_.push_back({address, wordAt(address)});
}

/// The link from a list's node, or from its end, which leads to its first node.
template <typename Iterator> void WatchedWords::addLink(Iterator position) {
  add(position.getNodePtr(), listNextOffset);
}

void WatchedWords::addBlock(const BasicBlock& block) {
  add(&block, valueFlagsOffset);
  addLink(block.getIterator());
  addLink(block.end());
  add(&block, valueUsesOffset);
  for (const Use& use : block.uses())
    add(&use, useNextOffset);
  if (block.hasName())
    names_.push_back({&block, nameHash(block)});
}

void WatchedWords::addAttachments(const Instruction& instruction) {
  const AttachmentTable::value_type& entry = *attachments_->find(&instruction);
  add(&entry);                       // Its key.
  add(&entry.second);                // Where its elements are,
  add(&entry.second, sizeof(void*)); // and how many.
  for (const StoredAttachment& attachment : entry.second) {
    add(&attachment.kind);
    add(static_cast<const void*>(&attachment.node));
  }
}

void WatchedWords::addRecord(const Sighting& line) {
  const auto& record = line.as<DbgRecord>();
  // The way from a marker to its first record; the instruction's core holds the way to the marker.
  if (const auto& all = record.getMarker()->StoredDbgRecords; &record == &all.front())
    addLink(all.end());
  addLink(record.getIterator());
  const auto* variable = dyn_cast<DbgVariableRecord>(&record);
  Metadata* location = variable != nullptr ? variable->getRawLocation() : nullptr;
  if (variable == nullptr || isa_and_nonnull<DIArgList>(location)) {
    others_.push_back(line);
    return;
  }
  struct Access : DbgVariableRecord {
    static void add(WatchedWords& words, const DbgVariableRecord& of) {
      words.add(&(of.*&Access::RecordKind));
      words.add(&(of.*&Access::DbgLoc));
      words.add(&of.Type);
      words.add(&of.Variable);
      words.add(&of.Expression);
      // Its values are in a protected base, which only a C-style cast reaches.
      const auto* values = (const DebugValueUser*)&of;
      for (size_t i = 0; i < (of.isDbgAssign() ? 3 : 1); ++i)
        words.add(values, i * sizeof(void*));
      if (of.isDbgAssign())
        words.add(&of.AddressExpression);
    }
  };
  Access::add(*this, *variable);
  for (const Metadata* wrapped :
       {location, variable->isDbgAssign() ? variable->getRawAddress() : nullptr})
    if (const auto* value = dyn_cast_or_null<ValueAsMetadata>(wrapped)) {
      add(value, sizeof(ValueAsMetadata) - sizeof(void*));
    }
}

void WatchedWords::addInstruction(const Sighting& line) {
  const auto& instruction = line.as<Instruction>();
  cores_.push_back({&instruction, coreHash(instruction)});
  if (instruction.DebugMarker != nullptr && instruction.DebugMarker->StoredDbgRecords.empty())
    addLink(instruction.DebugMarker->StoredDbgRecords.end());
  const size_t size = watchableSize(instruction);
  if (size == 0 || (attachments_ == nullptr && instruction.hasMetadataOtherThanDebugLoc())) {
    others_.push_back(line);
    return;
  }
  for (size_t offset = sizeof(Instruction); offset < size; offset += sizeof(uint64_t))
    add(&instruction, offset);
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    add(reinterpret_cast<const char*>(phi) - sizeof(void*)); // Where its operands are kept.
    for (BasicBlock* const& block : phi->blocks())
      add(static_cast<const void*>(&block));
  }
  for (const Use& operand : instruction.operands())
    add(&operand);
  if (instruction.hasMetadataOtherThanDebugLoc())
    addAttachments(instruction);
  if (instruction.hasName())
    names_.push_back({&instruction, nameHash(instruction)});
}

void WatchedWords::watch(ArrayRef<Sighting> lines) {
  cores_.clear();
  words_.clear();
  names_.clear();
  others_.clear();
  const auto& function = cast<Function>(lines[0].as<GlobalValue>());
  addLink(function.end());
  attachments_ = attachmentTableOf(function.getContext());
  if (attachments_ != nullptr) {
    // Its buckets, and how many there are. A table that grows moves every entry.
    add(attachments_);
    add(attachments_, sizeof(AttachmentTable) - sizeof(uint64_t));
  }
  for (const Sighting& line : lines.drop_front()) {
    if (line.kind() == LineKind::Instruction)
      addInstruction(line);
    else if (line.kind() == LineKind::Label)
      addBlock(line.as<BasicBlock>());
    else if (line.kind() == LineKind::DebugRecord)
      addRecord(line);
    else
      others_.push_back(line);
  }
}

bool WatchedWords::areUnchanged() const {
  return all_of(cores_,
                [](const Core& core) { return coreHash(*core.instruction) == core.hash; }) &&
         all_of(words_, [](const Word& word) { return wordAt(word.address) == word.value; }) &&
         all_of(names_, [](const Name& name) { return nameHash(*name.value) == name.hash; }) &&
         llvm_probe::areUnchanged(others_, attachments_);
}

} // namespace passtrace::llvm_probe
