#pragma once

#include "model/ir_store.h"
#include "replay/origins/origins.h"

namespace passtrace {

/// `recorder::unitKey` of each unit, by id.
std::vector<uint64_t> unitKeysOf(const Process& process);

/// The file that has a replay watch what these questions are about. See `environment::origins`.
std::string requestsFor(IrStore& store, std::span<const OriginQuestion> questions);

} // namespace passtrace
