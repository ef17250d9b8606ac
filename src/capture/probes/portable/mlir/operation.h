#pragma once

// MLIR's IR, read from memory. Its accessors are all inline, so a host has no symbols for them.

#include "capture/probes/portable/host/host.h"

#include <string_view>

namespace passtrace::portable::mlir {

/// An `mlir::Operation*`. Only what `Layout::check` has passed may be read.
struct Operation {
  static constexpr size_t blockOffset = 16;
  static constexpr size_t locationOffset = 24;
  static constexpr size_t attributesOffset = 56;
  static constexpr size_t operandsOffset = 72;
  static constexpr size_t useValueOffset = 24;
  static constexpr size_t valueTypeOffset = 8;

  Address address = 0;

  explicit operator bool() const { return address != 0; }
  bool operator==(const Operation&) const = default;

  Address block() const { return load(address + blockOffset); }
  Address location() const { return load(address + locationOffset); }
  uint32_t resultCount() const { return load<uint32_t>(address + 36); }
  uint32_t successorCount() const { return load<uint32_t>(address + 40); }
  uint32_t regionCount() const { return counts() & 0x7FFFFF; }
  /// Its `OperationName`, which is unique in a context.
  Address kind() const { return load(address + 48); }
  Address attributes() const { return load(address + attributesOffset); }

  bool hasOperands() const { return (counts() >> 23 & 1) != 0; }
  uint32_t operandCount() const { return hasOperands() ? load<uint32_t>(address + 68) : 0; }
  /// A use, of an operand or a successor, has its owner and then its value after two links.
  Address operand(size_t index) const { return load(address + operandsOffset) + index * useSize; }
  Address successor(size_t index) const {
    return properties() + propertyWords() * sizeof(Address) + index * useSize;
  }
  static Address ownerOfUse(Address use) { return use + 16; }
  static Address valueOfUse(Address use) { return load(use + useValueOffset); }

  /// Results lie before the operation. Those past the sixth hold their index too.
  Address result(size_t index) const {
    return index < 6 ? address - 16 * (index + 1) : address - 96 - 24 * (index - 5);
  }
  /// With the kind of the value in its low bits.
  static Address typeOfValue(Address value) { return load(value + valueTypeOffset); }

  Address properties() const { return address + (hasOperands() ? 80 : 64); }
  uint32_t propertyWords() const { return counts() >> 24; }

  /// A region starts with the ends of its list of blocks, and its owner. Later majors add a word.
  Address region(size_t index) const {
    const Address first = successor(successorCount());
    return index == 0 ? first : first + index * (load(first + 40) == address ? 24 : 32);
  }
  Operation parent() const {
    const Address region = block() != 0 ? load(block() + 24) & ~Address{7} : 0;
    return {region != 0 ? load(region + 16) : 0};
  }

private:
  static constexpr size_t useSize = 32;
  uint32_t counts() const { return load<uint32_t>(address + 44); }
};

/// An `llvm::iplist`, given its sentinel and where an element has its links.
template <typename Element, size_t Links> struct List {
  struct Iterator {
    Address node;
    Element operator*() const { return Element{node - Links}; }
    void operator++() { node = load(node + sizeof(Address)); }
    bool operator==(const Iterator&) const = default;
  };
  Address sentinel;
  Iterator begin() const { return {load(sentinel + sizeof(Address))}; }
  Iterator end() const { return {sentinel}; }
  bool empty() const { return begin() == end(); }
  /// A build with assertions keeps a flag in the link.
  Element back() const { return *Iterator{load(sentinel) & ~Address{7}}; }
};

inline List<Address, 8> blocksOf(Address region) {
  return {region};
}

/// "func.func" for what `Operation::kind` gives.
std::string_view nameOfKind(const Host& host, Address kind);

/// What differs between hosts, and the reading that takes the host's own functions.
class Layout {
public:
  /// Checks the layout against a top-level operation. Throws an Error if it is not one we know.
  Layout(const Host& host, Operation sample);

  List<Operation, 0> operationsOf(Address block) const { return {block + operationList_}; }
  std::span<const Address> argumentsOf(Address block) const {
    return {load<const Address*>(block + operationList_ + 16),
            load<const Address*>(block + operationList_ + 24)};
  }

  /// Calls `visit` for each operation that stands directly in this one.
  void forEachChild(Operation op, const auto& visit) const {
    for (size_t i = 0; i < op.regionCount(); ++i)
      for (const Address block : blocksOf(op.region(i)))
        for (const Operation child : operationsOf(block))
          visit(child);
  }

  /// The text of a `StringAttr`.
  std::string_view textOf(Address string) const { return stringValue_(&string); }
  /// "func.func".
  std::string_view nameOf(Operation op) const { return nameOfKind(op.kind()); }
  std::string_view nameOfKind(Address kind) const { return textOf(load(kind + 8)); }
  /// Its `sym_name`, as a `StringAttr`, or 0.
  Address symbolOf(Operation op) const;
  Address contextOf(Operation op) const;

  /// A hash of all that an operation prints, made without printing. Equal hashes mean equal text,
  /// but an operation that was replaced by its twin has a new one.
  uint64_t fingerprint(Operation op) const;
  /// The same without its regions, and without which values it uses.
  uint64_t signature(Operation op) const;

  static const WantedName* firstMissing(const Host& host);

private:
  class Hash;
  void checkOperation(Operation op, size_t& budget);
  void checkBlock(Address block, size_t& budget);

  const Host& host_;
  StringRef (*stringValue_)(const Address*);
  uint64_t (*hashProperties_)(Address);
  /// Where a block has the sentinel of its operations. Its arguments follow.
  size_t operationList_ = 0;
};

} // namespace passtrace::portable::mlir
