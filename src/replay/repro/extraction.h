#pragma once

// Cutting a module down to the function that a step ran on.

#include "ir/text.h"
#include "replay/repro/recipes.h"

namespace passtrace {

/// Whether the step ran on one function, in a module that has others.
bool canExtractFunction(const ChosenStep& chosen);

/// Runs llvm-extract on `file`, which holds `module`, in place. False if that fails.
bool extractLlvmFunction(const Process& process, const std::string& symbol, const IrText& module,
                         Moment moment, const std::filesystem::path& file,
                         const Words& options = {});

/// Drops the operations beside the step's own that nothing which stays refers to.
void extractMlirFunction(const ChosenStep& chosen, IrText& module, Moment moment);

} // namespace passtrace
