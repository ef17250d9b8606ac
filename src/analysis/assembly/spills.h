#pragma once

#include "model/ir_store.h"
#include "support/json.h"

namespace passtrace {

struct SpillLoop {
  /// From 1.
  uint32_t depth = 0;
  /// `bb.5`
  std::string header;
  std::optional<uint64_t> offset;
  /// Empty without debug information.
  std::string location;
};

/// An emitted instruction that stores to a spill slot, or loads from one.
struct Spill {
  std::string file;
  std::string unit;
  /// Nothing where there is no assembly, and `text` is then MIR.
  std::optional<uint64_t> offset;
  std::string text;
  bool isReload = false;
  /// The slot is an operand of an instruction that does other work.
  bool isFolded = false;
  /// The value is the caller's, in a register that the function must preserve.
  bool isCalleeSaved = false;
  std::optional<uint32_t> bytes;
  /// The LLVM instructions or arguments whose value the slot may hold here.
  std::vector<std::string> values;
  /// Those for which it may hold something on the way to their value, such as an address.
  std::vector<std::string> heldFor;
  /// Of the first of those that has one. Empty without debug information.
  std::string location;
  /// The source variables that have one of the values, and those that are computed from one.
  std::vector<std::string> variables;
  std::vector<std::string> derivedVariables;
  /// The innermost around it.
  std::optional<SpillLoop> loop;
};

void writeJson(Json& json, const SpillLoop& loop);
void writeJson(Json& json, const Spill& spill);

/// Those of these LLVM functions, which are sorted, in order of address. The process must have been
/// recorded or replayed with lineage.
std::vector<Spill> findSpills(const format::ProcessFile& file, IrStore& store,
                              std::span<const UnitId> functions);

} // namespace passtrace
