#pragma once

#include "capture/probes/portable/watch/write_traps.h"
#include "format/records.h"

#include <vector>

namespace passtrace::portable::watch {

/// The words of memory that an instruction or operation prints from, and the one that names its
/// block. Links of use lists are left out: they change with other lines.
std::vector<WatchedWord> wordsOf(Address object, Level level);

} // namespace passtrace::portable::watch
