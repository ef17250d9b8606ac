#pragma once

#include "format/code_records.h"
#include "format/lineage_records.h"
#include "model/ir_store.h"

namespace passtrace {

/// A link for each line of `emission.assembly`: `EmittedFrom` a line of MIR, or `MadeFromNothing`
/// for padding. It disassembles the function, so call it only for those that a query wants.
std::vector<format::LinkRecord> linksOf(IrStore& store, const format::EmissionRecord& emission);

} // namespace passtrace
