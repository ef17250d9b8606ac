#pragma once

// The bytes of the totals lane. docs/format.md describes them.

#include "analysis/queries/totals.h"

namespace passtrace {

/// Raise it whenever the encoding or the meaning of a total changes. Older totals are then ignored.
constexpr uint64_t totalsVersion = 6;

void encodeTotals(std::string& out, const ProcessSummary& summary);
void encodeTotals(std::string& out, const Shares& shares);

/// These throw `format::Malformed`. The text of the shares lies in the cursor's bytes.
void decodeTotals(format::Cursor& in, ProcessSummary& summary);
void decodeTotals(format::Cursor& in, Shares& shares);

} // namespace passtrace
