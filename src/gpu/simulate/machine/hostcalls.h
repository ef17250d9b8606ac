#pragma once

#include "gpu/simulate/machine/program.h"

#include <functional>

/// The memory through which ROCm's device library calls the host. The two protocols are those of
/// `__ockl_hostcall_internal`, in ROCm's amd/device-libs/ockl/src/hostcall_impl.cl.
namespace passtrace::gpu {

constexpr size_t hostcallSlotBytes = 64;

/// Fills in the allocations `HostcallBuffer` and `HostcallPackets` for `program.hostcalls`.
void layOutHostcalls(Program& program);

/// Calls `serve` for each lane of each packet that awaits the host. It answers in the lane's slot.
void servePackets(const Wave& wave,
                  const std::function<void(uint32_t service, uint8_t* slot)>& serve);

} // namespace passtrace::gpu
