#pragma once

// Puts what different files say about one compile together, and writes it.

#include "import/llvm_units.h"
#include "import/mlir_timing.h"

namespace passtrace::importers {

/// Claims the job's time trace and optimisation records for this compile, if it has them. `last`
/// says that the log has no more compiles.
void finishLlvmCompile(ImportJob& job, Compile& compile, LlvmUnits& units, bool ended, bool last);
void finishMlirCompile(Compile& compile, UnitId root, std::vector<TimingReport> timing, bool ended);
void importTimingAlone(ImportJob& job, std::string_view tool, std::vector<TimingReport> timing);

/// Imports the time traces and optimisation records that belong to no log.
void importUnclaimed(ImportJob& job);

} // namespace passtrace::importers
