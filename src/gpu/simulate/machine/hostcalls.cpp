#include "gpu/simulate/machine/hostcalls.h"

#include "gpu/simulate/machine/wave.h"

namespace passtrace::gpu {
namespace {

/// One for each wave that a workgroup can have.
constexpr uint64_t packetCount = 32;

struct HostcallRequest {
  uint64_t lanes;
  uint32_t service;
  /// Padding, under the protocol of phases.
  uint32_t isPending;
};

struct StackedRequest {
  uint64_t next;
  HostcallRequest request;
};

/// What the buffers of both protocols point to.
struct Packets {
  /// A signal with no mailbox, so that ringing it raises no interrupt.
  uint64_t doorbell[8];
  uint8_t slots[packetCount][mostLanes][hostcallSlotBytes];

  StackedRequest stacked[packetCount];

  HostcallRequest phased[packetCount];
  uint32_t devicePhases[packetCount];
  uint32_t hostPhases[packetCount];
  uint32_t claimedBits;
};

/// A packet is named by its index plus a multiple of their count, so that none is 0.
struct StackBuffer {
  uint64_t requests;
  uint64_t slots;
  uint64_t doorbell;
  uint64_t freeStack;
  uint64_t readyStack;
  uint64_t indexMask;
};

/// A packet is the host's while its two phases differ.
struct PhaseBuffer {
  uint64_t devicePhases;
  uint64_t hostPhases;
  uint64_t claimedBits;
  uint64_t requests;
  uint64_t slots;
  uint64_t doorbell;
  uint64_t count;
};

template <typename Content> Content& fillWith(Allocation& allocation) {
  allocation.isPerThread = true;
  allocation.bytes.resize(sizeof(Content));
  return *reinterpret_cast<Content*>(allocation.bytes.data());
}

} // namespace

void layOutHostcalls(Program& program) {
  auto& packets = fillWith<Packets>(program.globals[HostcallPackets]);
  const uint64_t base = globalAddress(HostcallPackets);
  if (program.hostcalls == HostcallProtocol::Phases) {
    fillWith<PhaseBuffer>(program.globals[HostcallBuffer]) = {
        .devicePhases = base + offsetof(Packets, devicePhases),
        .hostPhases = base + offsetof(Packets, hostPhases),
        .claimedBits = base + offsetof(Packets, claimedBits),
        .requests = base + offsetof(Packets, phased),
        .slots = base + offsetof(Packets, slots),
        .doorbell = base + offsetof(Packets, doorbell),
        .count = packetCount};
    return;
  }
  uint64_t top = 0;
  for (uint64_t index = 0; index < packetCount; ++index)
    packets.stacked[index].next = std::exchange(top, packetCount + index);
  fillWith<StackBuffer>(program.globals[HostcallBuffer]) = {
      .requests = base + offsetof(Packets, stacked),
      .slots = base + offsetof(Packets, slots),
      .doorbell = base + offsetof(Packets, doorbell),
      .freeStack = top,
      .indexMask = packetCount - 1};
}

void servePackets(const Wave& wave,
                  const std::function<void(uint32_t service, uint8_t* slot)>& serve) {
  const std::vector<Region>& globals = wave.group->globals;
  auto& packets = *reinterpret_cast<Packets*>(globals[HostcallPackets].bytes);
  const auto serveLanes = [&](HostcallRequest& request, uint64_t index) {
    forEachLane(request.lanes,
                [&](unsigned lane) { serve(request.service, packets.slots[index][lane]); });
    request.isPending = 0;
  };
  if (wave.group->program->hostcalls == HostcallProtocol::Phases) {
    for (uint64_t index = 0; index < packetCount; ++index)
      if (std::exchange(packets.hostPhases[index], packets.devicePhases[index]) !=
          packets.devicePhases[index])
        serveLanes(packets.phased[index], index);
    return;
  }
  auto& buffer = *reinterpret_cast<StackBuffer*>(globals[HostcallBuffer].bytes);
  uint64_t packet = std::exchange(buffer.readyStack, 0);
  for (uint64_t served = 0; packet != 0 && served < packetCount; ++served) {
    const uint64_t index = packet % packetCount;
    serveLanes(packets.stacked[index].request, index);
    packet = packets.stacked[index].next;
  }
}

} // namespace passtrace::gpu
