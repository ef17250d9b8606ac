#pragma once

/// How `passtrace record`, or a user, tells a compiler what to record.
namespace passtrace::environment {

/// The recording. Without it, nothing is recorded.
constexpr const char* directory = "PASSTRACE_DIR";
/// "changed" or "none".
constexpr const char* ir = "PASSTRACE_IR";
/// "1" to record decisions.
constexpr const char* decisions = "PASSTRACE_DECISIONS";
/// "1" to follow each instruction through the code generator.
constexpr const char* lineage = "PASSTRACE_LINEAGE";
constexpr const char* filterPass = "PASSTRACE_FILTER_PASS";
constexpr const char* filterUnit = "PASSTRACE_FILTER_UNIT";
/// These two apply to MLIR and to the C API. The second is "1" to take effect.
constexpr const char* filterText = "PASSTRACE_FILTER_TEXT";
constexpr const char* filterTopLevel = "PASSTRACE_FILTER_TOP_LEVEL";
/// The run file of the `passtrace record` above this process.
constexpr const char* runFile = "PASSTRACE_RUN_FILE";
/// A library that follows the compile while it runs. See live_observer.h.
constexpr const char* observer = "PASSTRACE_OBSERVER";

} // namespace passtrace::environment
