#pragma once

// How a native probe borrows the portable probe's entry hooks.

#include <cstdint>

namespace passtrace::probes {

/// Takes the six registers that held a call's arguments, and its result.
using CallObserver = void (*)(const uintptr_t* arguments, uintptr_t result);

/// Has `observer` run after each call of an exported function, which no thread may be in. Does
/// nothing if the function is null or cannot be hooked.
extern "C" void passtraceObserveCalls(const void* function, CallObserver observer);

} // namespace passtrace::probes
