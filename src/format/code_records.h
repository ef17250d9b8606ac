#pragma once

// What the code generator emitted, and where it came from.

#include "format/ir_text.h"

namespace passtrace::format {

namespace property {
/// "1" where the links that take too long to leave on were recorded.
constexpr std::string_view lineage = "lineage";
} // namespace property

namespace caveat {
constexpr std::string_view machineCodeNotFollowed = "machine_code_not_followed";
} // namespace caveat

namespace counter {
/// Of a function: its instructions without padding, and those that store to or load from a spill
/// slot.
constexpr std::string_view instructions = "instructions";
constexpr std::string_view spills = "spills";
constexpr std::string_view reloads = "reloads";
} // namespace counter

/// An ELF object with only its code, symbols and the relocations of its code. It stands for the one
/// version of each of its assembly units, which a reader makes by disassembling it.
struct ObjectRecord {
  using Kind = RecordKind<Lane::Ir, 4>;
  std::vector<UnitId> units;
  /// For each unit, the index of its symbol.
  std::vector<uint32_t> symbols;
  std::string_view bytes;
  auto fields() { return std::tie(units, symbols, bytes); }
};

/// The bytes that each machine instruction of a function became. Only a disassembler can tell which
/// lines those are; see `linksOf`.
struct EmissionRecord {
  using Kind = RecordKind<Lane::Lineage, 2>;
  UnitId assembly{};
  UnitId machineCode{};
  /// For each instruction in turn: its line, the padding before it, and its size.
  std::vector<LineId> lines;
  std::vector<uint32_t> gaps;
  std::vector<uint32_t> sizes;
  auto fields() { return std::tie(assembly, machineCode, lines, gaps, sizes); }
};

/// An emitted instruction that stores to a spill slot, or loads from one.
struct SpillRecord {
  using Kind = RecordKind<Lane::Lineage, 3>;
  enum Flags : uint32_t {
    Reload = 1,
    /// The slot is an operand of an instruction that does other work.
    Folded = 2,
    /// The value is the caller's, in a register that the function must preserve.
    CalleeSaved = 4,
  };
  UnitId machineCode{};
  LineId line{};
  uint32_t flags = 0;
  /// 0 if it is not known.
  uint32_t bytes = 0;
  /// The LLVM function, and its lines whose value the slot may hold here.
  UnitId function{};
  std::vector<LineId> values;
  /// Those for which it may hold something on the way to their value, such as an address.
  std::vector<LineId> users;
  /// 0 outside loops. For the innermost one: the number of its header, the first instruction there,
  /// and the LLVM branch that closes the loop.
  uint32_t loopDepth = 0;
  uint32_t loopHeader = 0;
  LineId loopStart{};
  LineId loopBranch{};
  auto fields() {
    return std::tie(machineCode, line, flags, bytes, function, values, users, loopDepth, loopHeader,
                    loopStart, loopBranch);
  }
};

} // namespace passtrace::format
