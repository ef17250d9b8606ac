#pragma once

#include "model/recording.h"

namespace passtrace::fuzz {

/// Asks what the commands ask, of a few steps that `choice` picks.
void runQueries(const Recording& recording, uint64_t choice);

/// Whatever an importer or decoder was given, what it wrote must read back without damage.
void requireWellFormed(const std::filesystem::path& recording, uint64_t choice);

} // namespace passtrace::fuzz
