#pragma once

// The parts of the probe that follow single instructions and operations. They hook any compiler
// that is asked for origins or lineage, also one whose passes a native probe records.

#include "capture/probes/portable/probe.h"
#include "capture/recorder/ir_watcher.h"

namespace passtrace::portable::watch {

constexpr std::string_view watchSubject = "origins and MLIR's lineage";

/// Null unless the environment asks for origins.
recorder::IrWatcher* makeOriginWatcher();

void addInstructionHooks(const Image& image, EntryHooks& hooks);
void addInstructionLineageHooks(EntryHooks& hooks);
void addOperationHooks(const Host& host, const Image& image, EntryHooks& hooks);

void addEach(EntryHooks& hooks, const auto& names, Handler handler) {
  for (const WantedName& name : names)
    hooks.add(name, handler);
}

void inWatchHook(const auto& work) {
  const recorder::OwnAllocations own;
  guarded(watchSubject, work);
}

/// For a function that may have arguments on the stack. What it does not have, it does not read.
inline Returned callWithStack(const Call& call) {
  using OnStack = std::array<Address, 8>;
  return call.original<Returned(Address, Address, Address, Address, Address, Address, OnStack)>()(
      call[0], call[1], call[2], call[3], call[4], call[5], call.onStack<OnStack>());
}

} // namespace passtrace::portable::watch
