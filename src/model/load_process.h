#pragma once

#include "model/process.h"

namespace passtrace {

/// Reads a process's events. Whatever is damaged is left out and named in its caveats.
Process loadProcess(const format::ProcessFile& file);

} // namespace passtrace
