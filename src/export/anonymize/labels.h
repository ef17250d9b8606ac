#pragma once

// The text of a recording that is not IR.

#include "export/anonymize/languages.h"
#include "format/records.h"

namespace passtrace::anonymize {

/// A text that passtrace itself wrote, such as a phase's name, stays. Any other is renamed.
std::string keepIfOwn(std::string_view text, Context context);
/// The same for a text that any public compiler has.
std::string keepIfLiteral(std::string_view text, Context context);

/// The name of a pass, pattern or remark. Of `Fold<acme::AddOp>`, only the public parts stay.
std::string scrubClassName(std::string_view name, Context context);
std::string scrubPassName(std::string_view name, Level level, Context context);
/// `canonicalize{max-iterations=10}`
std::string scrubPipelineText(std::string_view text, Context context);

std::string scrubUnitName(std::string_view name, const format::UnitRecord& unit, Context context);
std::string scrubTool(std::string_view tool, Context context);
std::string scrubCommandArgument(std::string_view argument, Context context);
/// `LLVM 22.1.8`
bool isCompilerVersion(std::string_view text);
/// A triple, a processor, or one of Halide's targets.
std::string scrubTarget(std::string_view target, Context context);

/// `trusted` says that a public pass made the remark, so that its sentences are the compiler's.
std::string scrubRemarkArgument(std::string_view key, std::string_view value, bool trusted,
                                Context context);

} // namespace passtrace::anonymize
