#pragma once

#include "model/ir_printer.h"

namespace passtrace::view {

/// Whether the line only describes the program to a debugger, as `#dbg_value` and `DBG_VALUE` do.
bool isDebugRecord(const IrLine& line);

/// Takes out source locations and debug numbers, and nothing else. Returns whether it had any.
bool removeDebugInfo(std::string& line, Level level);

/// The same for each line, and takes out the debug records.
bool removeDebugInfo(IrText& text, Level level);

} // namespace passtrace::view
