#pragma once

// rustc names its modules after no file, so each function's source is recorded by itself.

#include "capture/recorder/export.h"
#include "format/stream.h"

namespace passtrace::recorder {

PASSTRACE_EXPORT bool isRustc();

struct RustDebugInfo {
  std::string_view name;
  std::string_view directory;
  std::string_view file;
};

/// Without debug info, a function of the crate being compiled is found by its module's path.
PASSTRACE_EXPORT void describeRustFunction(format::Stream& stream, UnitId function,
                                           std::string_view symbol, RustDebugInfo debug = {});

} // namespace passtrace::recorder
