#pragma once

#include "capture/recorder/export.h"

namespace passtrace::recorder {

/// Call it before `finishProcess`, where the process ends without running its exit handlers.
PASSTRACE_EXPORT void noteExitStatus(int status);

} // namespace passtrace::recorder
