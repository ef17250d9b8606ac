#pragma once

#include "gpu/instrument/plan.h"

namespace passtrace::gpu {

/// Gives each entry its id. Those in the deepest loops get the ids that fit the short form.
/// Also defines a symbol for each range of 64 ids used, so that linking two modules with the same
/// ids fails rather than giving a trace that cannot be read.
llvm::Error assignIds(llvm::Module& module, Plan& plan, const Settings& settings,
                      bool hasShortForm);

} // namespace passtrace::gpu
