#include "capture/probes/portable/mlir/operation.h"

#include "support/error.h"

namespace passtrace::portable::mlir {
namespace {

const Symbol<StringRef(const Address*)> stringValue("_ZNK4mlir10StringAttr8getValueEv");
const Symbol<Address(const Address*)> attributeContext("_ZNK4mlir9Attribute10getContextEv");
const Symbol<uint64_t(Address)> hashProperties("_ZN4mlir9Operation14hashPropertiesEv");
const Symbol<Address(Address)> parentOfBlock("_ZN4mlir5Block11getParentOpEv");

struct OptionalAttribute {
  Address value;
  bool present;
};
const Symbol<OptionalAttribute(Address, StringRef)>
    inherentAttribute("_ZN4mlir9Operation15getInherentAttrEN4llvm9StringRefE");

struct NamedAttribute {
  Address name;
  Address value;
};

std::span<const NamedAttribute> entriesOf(Address dictionary) {
  return {load<const NamedAttribute*>(dictionary + 8), load<size_t>(dictionary + 16)};
}

/// An attribute's storage starts with a pointer to its class.
bool isString(Address attribute, Operation sameContext) {
  return attribute != 0 && peek(attribute) == load(load(sameContext.kind() + 8));
}

void expect(bool holds, std::string_view subject) {
  if (!holds)
    fail("its {} have another layout than we know", subject);
}

Address ownerOfArgument(Address argument) {
  return argument + 16;
}

Address locationOfArgument(Address argument) {
  return load(argument + 32);
}

} // namespace

std::string_view nameOfKind(const Host& host, Address kind) {
  const Address name = load(kind + 8);
  return host[stringValue](&name);
}

const WantedName* Layout::firstMissing(const Host& host) {
  return host.firstMissing(
      {&stringValue, &attributeContext, &hashProperties, &parentOfBlock, &inherentAttribute});
}

Layout::Layout(const Host& host, Operation sample)
    : host_(host), stringValue_(host[stringValue]), hashProperties_(host[hashProperties]) {
  expect(isReadable(sample.address, 64), "operations");
  while (sample.block() != 0) {
    expect(isReadable(sample.block(), 64), "operations");
    const Operation parent{host[parentOfBlock](sample.block())};
    if (!parent)
      break;
    expect(peek((load(sample.block() + 24) & ~Address{7}) + 16) == parent.address, "blocks");
    sample = parent;
  }
  // Enough to meet operands, results and arguments. Each read is a system call.
  size_t budget = 32;
  checkOperation(sample, budget);
  if (operationList_ == 0)
    fail("its first operation has no block to learn their layout from");
}

void Layout::checkOperation(Operation op, size_t& budget) {
  const Address name = peek(op.kind() + 8);
  expect(isReadable(name, 32) && isReadable(peek(op.location())), "operations");
  const StringRef text = stringValue_(&name);
  expect(peekName(reinterpret_cast<Address>(&text)).has_value(), "operation names");

  expect(isReadable(op.attributes(), 24), "attributes");
  if (const auto entries = entriesOf(op.attributes()); !entries.empty())
    expect(isString(peek(reinterpret_cast<Address>(&entries.back().name)), op), "attributes");

  expect(isReadable(op.address, op.region(0) - op.address + 24 * size_t{op.regionCount()}),
         "operations");
  if (const size_t count = op.operandCount(); count != 0)
    expect(peek(Operation::ownerOfUse(op.operand(count - 1))) == op.address, "operands");
  if (const size_t count = op.successorCount(); count != 0)
    expect(peek(Operation::ownerOfUse(op.successor(count - 1))) == op.address, "successors");
  if (const size_t count = op.resultCount(); count != 0)
    expect((peek(op.result(count - 1) + 8) & 7) == std::min<size_t>(count - 1, 6), "results");

  for (size_t i = 0; i < op.regionCount(); ++i) {
    const Address region = op.region(i);
    expect(peek(region + 16) == op.address, "regions");
    if (blocksOf(region).empty())
      continue;
    const Address block = *blocksOf(region).begin();
    expect((peek(block + 24) & ~Address{7}) == region, "blocks");
    checkBlock(block, budget);
  }
}

void Layout::checkBlock(Address block, size_t& budget) {
  const auto holdsList = [&](size_t offset) {
    const Address first = peek(block + offset + 8);
    return (peek(first) & ~Address{7}) == block + offset &&
           (first == block + offset || peek(first + 16) == block);
  };
  if (operationList_ == 0)
    operationList_ = holdsList(32) ? 32 : 40;
  expect(holdsList(operationList_) && isReadable(block + operationList_, 32), "blocks");
  if (const auto arguments = argumentsOf(block); !arguments.empty()) {
    const Address last = peek(reinterpret_cast<Address>(&arguments.back()));
    expect(peek(ownerOfArgument(last)) == block && isReadable(peek(last + 32)), "block arguments");
  }
  for (const Operation child : operationsOf(block)) {
    if (budget == 0)
      return;
    expect(isReadable(child.address, 64) && child.block() == block, "blocks");
    checkOperation(child, --budget);
  }
}

Address Layout::symbolOf(Operation op) const {
  constexpr std::string_view key = "sym_name";
  Address symbol = 0;
  if (op.propertyWords() != 0)
    if (const auto inherent = host_[inherentAttribute](op.address, {key.data(), key.size()});
        inherent.present)
      symbol = inherent.value;
  for (const NamedAttribute& entry : entriesOf(op.attributes()))
    if (symbol == 0 && textOf(entry.name) == key)
      symbol = entry.value;
  return symbol != 0 && load(symbol) == load(load(op.kind() + 8)) ? symbol : 0;
}

Address Layout::contextOf(Operation op) const {
  const Address location = op.location();
  return host_[attributeContext](&location);
}

class Layout::Hash {
public:
  explicit Hash(const Layout& layout) : layout_(layout) {}

  void addSignature(Operation op) {
    add(op.kind(), op.attributes());
    add(op.location(), op.operandCount());
    const size_t words = op.propertyWords();
    for (size_t i = 0; i < words; ++i)
      add(load(op.properties() + i * sizeof(Address)), i);
    // A container, which keeps its elements elsewhere, takes more than one word.
    if (words > 1)
      add(layout_.hashProperties_(op.address), words);
    for (size_t i = 0, count = op.resultCount(); i < count; ++i)
      add(Operation::typeOfValue(op.result(i)), i);
  }

  void addOperation(Operation op) {
    addSignature(op);
    add(op.address, op.successorCount());
    for (size_t i = 0, count = op.operandCount(); i < count; ++i)
      add(Operation::valueOfUse(op.operand(i)), i);
    for (size_t i = 0, count = op.successorCount(); i < count; ++i)
      add(Operation::valueOfUse(op.successor(i)), i);
    for (size_t i = 0, count = op.regionCount(); i < count; ++i) {
      for (const Address block : blocksOf(op.region(i)))
        addBlock(block);
      add(op.address, i);
    }
  }

  uint64_t value() const { return state_; }

private:
  void add(uint64_t first, uint64_t second) {
    const auto product = static_cast<__uint128_t>(state_ ^ first) * (second ^ 0x9E3779B97F4A7C15U);
    state_ = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }

  void addBlock(Address block) {
    add(block, 0);
    for (const Address argument : layout_.argumentsOf(block)) {
      add(argument, Operation::typeOfValue(argument));
      add(locationOfArgument(argument), 0);
    }
    for (const Operation op : layout_.operationsOf(block))
      addOperation(op);
  }

  const Layout& layout_;
  uint64_t state_ = 0x2545F4914F6CDD1DU;
};

uint64_t Layout::fingerprint(Operation op) const {
  Hash hash(*this);
  hash.addOperation(op);
  return hash.value();
}

uint64_t Layout::signature(Operation op) const {
  Hash hash(*this);
  hash.addSignature(op);
  return hash.value();
}

} // namespace passtrace::portable::mlir
