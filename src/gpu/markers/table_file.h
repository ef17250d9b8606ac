#pragma once

#include "gpu/markers/table.h"

#include <filesystem>

namespace passtrace::gpu {

/// The table of each instrumented code object or module in a file, which may be a code object, IR
/// as text or bitcode, an offload bundle, or a host object, program or archive that holds those.
/// Empty if none is instrumented. Throws an Error if the file is damaged or is none of these.
std::vector<MarkerTable> readTables(const std::filesystem::path& path);

} // namespace passtrace::gpu
