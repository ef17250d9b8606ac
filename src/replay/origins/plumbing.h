#pragma once

// Which frames of a call stack a compiler engineer wants to see.

#include "replay/origins/origin.h"

namespace passtrace {

/// Our hooks and signal handlers, and the C library.
bool isForeignLibrary(std::string_view path);

/// Builders, rewriters, containers and the IR's own classes: they do what their caller decided.
bool isPlumbing(const CompilerFrame& frame);

/// It runs passes or patterns, whichever they are.
bool isDriver(const CompilerFrame& frame);

} // namespace passtrace
