#pragma once

#include "analysis/compare/divergence.h"

namespace passtrace {

/// Whether a function's assembly is the same on both sides, as far as its bytes show that without
/// the disassembler, which is slow.
std::optional<bool> haveSameCode(const SymbolPair& symbol, bool haveSameMir);

/// Runs the disassembler, and says whether it gave the assembly of both sides.
bool canDisassemble(const SymbolPair& symbol);

} // namespace passtrace
