#pragma once

// From an address or a search text to a line of assembly. An assembly unit has one version, and
// one line for each instruction.

#include "model/ir_store.h"

#include <filesystem>

namespace passtrace {

struct CodeAddress {
  /// The names of the function that `offset` counts from. With none, it counts from the start of
  /// the section, as in llvm-objdump's listing of an object.
  std::vector<std::string> functions;
  uint64_t offset = 0;
  /// For an address in a linked program, the function's bytes there. They tell namesakes apart.
  std::optional<std::string> code;
};

/// Reads `0x4c`, `4c` or `f+0x4c`. With a program or shared library, a bare address is one in that
/// file. Throws an Error if it is malformed, or lies in none of the program's functions.
CodeAddress parseAddress(std::string_view text,
                         const std::optional<std::filesystem::path>& program = std::nullopt);

/// Line `line`, from 0, of version 1.
struct AssemblyPlace {
  UnitId unit{};
  uint32_t line = 0;
};

/// The instructions that hold the address, in the assembly units that are `among` these, or in all.
/// There are several where functions have sections of their own, or share a name and their code.
std::vector<AssemblyPlace> findAddress(IrStore& store, const CodeAddress& address,
                                       std::span<const UnitId> among = {});

/// Whether the instruction holds the text. A number matches whole, in hexadecimal or decimal, and
/// any blanks match any others.
bool matchesAssembly(std::string_view line, std::string_view text);

} // namespace passtrace
