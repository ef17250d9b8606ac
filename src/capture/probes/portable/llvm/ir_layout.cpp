#include "capture/probes/portable/llvm/ir_layout.h"

#include "capture/probes/portable/host/decoder.h"
#include "capture/probes/portable/llvm/offsets.h"
#include "support/error.h"

namespace passtrace::portable {
namespace {

using namespace ir_offsets;

const Symbol<StringRef(Address)> getName("_ZNK4llvm5Value7getNameEv");
const WantedName hasFnAttribute("_ZNK4llvm8Function14hasFnAttributeENS_9Attribute8AttrKindE");

constexpr size_t word = sizeof(Address);
constexpr size_t valueSize = 24;
constexpr size_t globalParent = ir_offsets::parent;
/// The ends of a module's lists, by MemberKind.
constexpr std::array<size_t, 4> memberLists{8, 40, 56, 24};

[[noreturn]] void unknownLayout(std::string_view what) {
  fail("this LLVM lays out {} in a way that we do not know", what);
}

} // namespace

HiddenMembers::HiddenMembers(Address module) : module_(module) {
  for (size_t kind = 0; kind < memberLists.size(); ++kind) {
    const Address sentinel = module + memberLists[kind];
    firstNodes_[kind] = std::exchange(*reinterpret_cast<Address*>(sentinel + word), sentinel);
  }
}

HiddenMembers::~HiddenMembers() {
  for (size_t kind = 0; kind < memberLists.size(); ++kind)
    *reinterpret_cast<Address*>(module_ + memberLists[kind] + word) = firstNodes_[kind];
}

IrLayout::IrLayout(const Host& host) : host_(host) {
  if (const WantedName* missing = host.firstMissing({&getName, &hasFnAttribute}))
    fail("it has no {}", missing->name());
  functionAttributes_ = forwardedMember(host.addressOf(hasFnAttribute)).value_or(0);
  if (functionAttributes_ < globalParent || functionAttributes_ > 256)
    unknownLayout("a function's attributes");
}

/// A module and a type both start with their context.
void IrLayout::checkGlobal(Address global) {
  const Address context = peek(peek(global + globalParent));
  type_ = peek(peek(global + word)) == context ? word : 0;
  bits_ = word - type_;
  if (context == 0 || peek(peek(global + type_)) != context)
    unknownLayout("a global");
  checkedGlobal_ = true;
}

Address IrLayout::moduleOf(Address function) {
  if (!checkedGlobal_ && peek(function + globalParent) != 0)
    checkGlobal(function);
  return checkedGlobal_ ? load(function + globalParent) : 0;
}

std::string_view IrLayout::nameOf(Address value) const {
  return host_[getName](value);
}

IrLayout::ModuleNames IrLayout::namesOf(Address module) {
  // The identifier, the source file and the triple are the only three strings in a row.
  constexpr size_t stringSize = 32;
  for (Address at = module + 96; at < module + 320; at += word)
    if (const auto identifier = peekString(at); identifier && peekString(at + stringSize))
      if (const auto triple = peekString(at + 2 * stringSize))
        return {*identifier, *triple, *peekString(at + stringSize)};
  return {};
}

void IrLayout::listMembers(Address module, std::vector<Member>& members) {
  members.clear();
  for (size_t kind = 0; kind < memberLists.size(); ++kind) {
    const Address sentinel = module + memberLists[kind];
    size_t& nodeOffset = memberNodes_[kind];
    if (nodeOffset == 0) {
      if (peek(sentinel + word) == sentinel)
        continue;
      const Address node = peekFirstNode(sentinel);
      for (size_t offset = globalParent + word; nodeOffset == 0 && offset <= 96; offset += word)
        nodeOffset = peek(node - offset + globalParent) == module ? offset : 0;
      if (node == 0 || nodeOffset == 0)
        unknownLayout("a module");
      checkGlobal(node - nodeOffset);
    }
    for (const Address global : Elements(sentinel, nodeOffset))
      members.push_back({global, static_cast<MemberKind>(kind)});
  }
}

uint64_t IrLayout::endsOfLists(Address module) {
  Fingerprint hash;
  hash.addBytes(module + memberLists[0], memberLists.size() * 2 * word);
  return hash.value();
}

bool IrLayout::hasBlocks(Address function) {
  if (blocks_ == 0)
    blocks_ = findOwnedList(function, functionAttributes_, valueSize);
  if (blocks_ == 0 || instructions_ != 0)
    return blocks_ != 0;
  for (const Address block : Elements(function + blocks_, valueSize))
    if (instructions_ == 0)
      instructions_ = findOwnedList(block, 96, valueSize);
  return instructions_ != 0;
}

void IrLayout::listInstructions(Address function, std::vector<Address>& instructions) {
  instructions.clear();
  if (hasBlocks(function))
    for (const Address block : Elements(function + blocks_, valueSize))
      for (const Address instruction : Elements(block + instructions_, valueSize))
        instructions.push_back(instruction);
}

inline void IrLayout::addOperands(Address user, uint64_t bits, Fingerprint& hash) {
  const size_t count = (bits >> 32) & operandCountMask;
  if (count == 0)
    return;
  const bool hungOff = (bits & hungOffBit) != 0;
  if (!checkedOperands_[hungOff]) [[unlikely]] {
    const Address first = hungOff ? peek(user - word) : user - count * useSize;
    if (peek(first + useUser) != user || peek(first + (count - 1) * useSize + useUser) != user)
      unknownLayout("operands");
    checkedOperands_[hungOff] = true;
  }
  const Address first = hungOff ? load(user - word) : user - count * useSize;
  for (size_t i = 0; i < count; ++i)
    hash.add(load(first + i * useSize));
}

/// A marker holds its instruction and a list of records. Each of those holds its node, the marker,
/// a location, its kind, and then a label, or a variable's values and expression.
void IrLayout::addDebugRecords(Address instruction, Address marker, Fingerprint& hash) {
  constexpr size_t recordLocation = 24;
  constexpr size_t recordKind = 32;
  if (!checkedDebugRecords_) [[unlikely]] {
    const Address first = peekFirstNode(marker + word);
    if (peek(marker) != instruction || (first != 0 && peek(first + 2 * word) != marker))
      unknownLayout("debug records");
    checkedDebugRecords_ = first != 0;
  }
  for (const Address record : Elements(marker + word, 0)) {
    hash.add(record);
    if (load<uint8_t>(record + recordKind) == 0)
      hash.addBytes(record + recordLocation, 8 * word);
  }
}

uint64_t IrLayout::fingerprint(const Member& member) {
  const Address global = member.global;
  const uint64_t ownBits = load(global + bits_) & ~handleBit;
  Fingerprint hash;
  // Its value's type, its linkage, and its comdat or its place in the list.
  hash.add(ownBits, load(global + valueSize), load(global + 32), load(global + 48));
  addOperands(global, ownBits, hash);
  if (member.kind != MemberKind::Function)
    return hash.value();
  hash.add(load(attributesOfFunction(global)));
  if (!hasBlocks(global))
    return hash.value();
  for (const Address block : Elements(global + blocks_, valueSize)) {
    hash.add(block);
    for (const Address instruction : Elements(block + instructions_, valueSize)) {
      const uint64_t bits = load(instruction + bits_) & ~handleBit;
      hash.add(instruction, bits, load(instruction + type_), load(instruction + debugLocation));
      addOperands(instruction, bits, hash);
      if (const Address marker = load(instruction + debugRecords))
        addDebugRecords(instruction, marker, hash);
      if (static_cast<uint8_t>(bits) == callId_)
        hash.add(load(instruction + callAttributes_));
    }
  }
  return hash.value();
}

Address IrLayout::attributesOfCall(Address call) {
  if (callAttributes_ == 0) {
    // They come just before the callee's type.
    const Address context = load(load(call + type_));
    for (size_t offset = debugRecords; callAttributes_ == 0 && offset <= 96; offset += word)
      callAttributes_ = peek(peek(call + offset + word)) == context ? offset : 0;
    if (callAttributes_ == 0)
      unknownLayout("a call");
    callId_ = load<uint8_t>(call + bits_);
  }
  return call + callAttributes_;
}

Address IrLayout::headerOf(Address loop, Address function) {
  if (!loopBlocks_ && hasBlocks(function))
    for (size_t offset = 0; !loopBlocks_ && offset < 96; offset += word)
      for (const Address first = peek(peek(loop + offset));
           const Address block : Elements(function + blocks_, valueSize))
        if (block == first)
          loopBlocks_ = offset;
  return loopBlocks_ ? load(load(loop + *loopBlocks_)) : 0;
}

Address IrLayout::outermostLoopOf(Address nest) {
  return peek(peek(nest + word));
}

/// A call graph's node holds the graph, and then its function.
void IrLayout::addNodeFunctions(Address nodes, size_t count, std::vector<Address>& functions) {
  functions.clear();
  for (size_t i = 0; i < count; ++i)
    if (const Address function = load(load(nodes + i * word) + word))
      functions.push_back(function);
}

void IrLayout::listComponent(Address component, std::vector<Address>& functions) {
  if (!checkedComponent_) {
    const size_t count = static_cast<uint32_t>(peek(component + 2 * word));
    const Address nodes = peek(component + word);
    if (count == 0)
      unknownLayout("a call graph");
    checkGlobal(peek(peek(nodes) + word));
    checkGlobal(peek(peek(nodes + (count - 1) * word) + word));
    checkedComponent_ = true;
  }
  addNodeFunctions(load(component + word), load<uint32_t>(component + 2 * word), functions);
}

void IrLayout::listLegacyComponent(Address component, std::vector<Address>& functions) {
  const Address graph = peek(component);
  // Its vector of nodes follows the graph; before LLVM 24, after one more pointer.
  for (const Address nodes : {component + word, component + 2 * word}) {
    const Address first = peek(nodes);
    const Address end = peek(nodes + word);
    if (first < end && peek(peek(first)) == graph && peek(peek(end - word)) == graph)
      return addNodeFunctions(first, (end - first) / word, functions);
  }
  unknownLayout("a call graph");
}

} // namespace passtrace::portable
