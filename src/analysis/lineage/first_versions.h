#pragma once

#include "analysis/lineage/ancestry.h"

namespace passtrace {

/// Links the lines that a function had when it was first seen to the level above, to the module or
/// process that handed it over, or to the function that it was split from. Lines that `links` has
/// are left alone.
void inferFirstVersion(Ancestry& ancestry, Track& track, NewLinks& links);

} // namespace passtrace
