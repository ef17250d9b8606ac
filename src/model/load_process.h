#pragma once

#include "model/process.h"

namespace passtrace {

/// Reads a process's events. Whatever is damaged is left out and named in its caveats.
Process loadProcess(const format::ProcessFile& file);

/// Whether the process that wrote the file may still be writing. One on another host may be.
bool isAlive(const format::ProcessFile& file);

} // namespace passtrace
