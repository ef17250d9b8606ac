#pragma once

#include "gpu/instrument/accesses.h"
#include "gpu/instrument/trace_builder.h"

namespace passtrace::gpu {

/// Whether a lane's flat pointer is in the access's space. Null if that is known already.
llvm::Value* checkSpace(TraceBuilder& builder, const MemoryAccess& access);

/// Traces an address block: the compact one, if it has an id and the lanes fit it.
void traceAddresses(TraceBuilder& builder, const MemoryAccess& access, uint32_t fullId,
                    std::optional<uint32_t> compactId);

} // namespace passtrace::gpu
