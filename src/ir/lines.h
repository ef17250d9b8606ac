#pragma once

// What one line of IR is.

#include "format/ir_text.h"

namespace passtrace::ir {

/// Once there are live intervals, each line of MIR starts with a slot index or a tab.
std::string_view withoutSlotIndex(std::string_view line);
/// The same for the offset of a line of assembly.
std::string_view withoutOffset(std::string_view line);

/// The block that the line starts, as it is printed: `entry`, `bb.3.for.body`, `^bb1`. Or empty.
std::string_view labelOf(std::string_view line, Level level);

/// For LLVM IR and MIR. In other languages every line is `Other`.
LineRole roleOf(std::string_view line, Level level);

/// `add`, `MOV32rr` or `arith.addi`: the first word after the results and flags.
std::string_view opcodeOf(std::string_view line, Level level);

} // namespace passtrace::ir
