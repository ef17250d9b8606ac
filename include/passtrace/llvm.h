#pragma once

// Records a compiler that runs LLVM's passes. Link the CMake target `passtrace::llvm`.

#include <passtrace/passtrace.h>

namespace llvm {
class PassInstrumentationCallbacks;
} // namespace llvm

namespace passtrace {

/// Records the passes that run under these callbacks, and the code generator's from now on, if a
/// recording is asked for. A second call does nothing.
#ifdef PASSTRACE_DISABLED
inline void attach(llvm::PassInstrumentationCallbacks& /*callbacks*/) {}
#else
void attach(llvm::PassInstrumentationCallbacks& callbacks);
#endif

} // namespace passtrace
