#pragma once

// A stored unit as `compare` and `repro` see it: with all that it refers to, and without the units
// that it embeds, which are compared by themselves.

#include "ir/equality.h"
#include "model/definition_texts.h"

#include <set>

namespace passtrace {

/// Embedded units whose order counts, by label.
using OrderedUnits = std::set<std::string, std::less<>>;

/// `UnitId::None` is the empty text. `ownName` stands for the unit's symbol if it is not empty, so
/// that two functions can be compared.
ir::Fingerprint fingerprintAt(DefinitionTexts& texts, UnitId unit, Moment moment,
                              ir::Equality equality, const OrderedUnits& ordered = {},
                              std::string_view ownName = {});

/// What that is the fingerprint of, for a diff.
IrText normalizedAt(DefinitionTexts& texts, UnitId unit, Moment moment, ir::Equality equality,
                    const OrderedUnits& ordered = {}, std::string_view ownName = {});

} // namespace passtrace
