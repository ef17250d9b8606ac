#pragma once

#include "importers/importer.h"

namespace passtrace::importers {

/// Imports files, folders and standard input ("-"). Throws an Error if a file that was named is in
/// no known format. Returns the files in folders that were passed over.
std::vector<std::filesystem::path> importPaths(std::span<const std::string> paths, ImportJob& job);

} // namespace passtrace::importers
