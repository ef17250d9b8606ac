#pragma once

#include "cli/command.h"

#include <span>

namespace passtrace::cli {

/// Fills in the options of the chosen command and returns it. Returns null after printing help or
/// the version, and throws an Error for wrong usage.
Command* parseCommandLine(std::span<char*> arguments);

} // namespace passtrace::cli
