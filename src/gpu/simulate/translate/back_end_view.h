#pragma once

#include "gpu/instrument/instrument.h"

namespace passtrace::gpu {

/// Instruments a module that is about to be run or handed on, with the back end of our own LLVM.
/// `kernel` may be null, for all of them. Throws an Error.
Summary instrumentWithOurBackEnd(llvm::Module& module, const Settings& settings,
                                 const llvm::Function* kernel);

/// A private array that has moved to LDS lies beside those of other work-items, where an overrun
/// would go unnoticed. This repeats each access on a private variable of the same type.
void checkBoundsOf(llvm::GlobalVariable& privateArray);

} // namespace passtrace::gpu
