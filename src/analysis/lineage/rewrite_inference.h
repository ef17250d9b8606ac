#pragma once

#include "analysis/lineage/inlining.h"
#include "analysis/lineage/link.h"

namespace passtrace {

/// Whether the pass copies runs of instructions within a function, or from one to another.
bool copiesCode(std::string_view pass);

/// Gives a link to each instruction that a version added and that has none in `links`, by comparing
/// the version with the one before it.
void inferRewrites(Track& track, uint32_t version, InlinedCalls& inlined, NewLinks& links);

} // namespace passtrace
