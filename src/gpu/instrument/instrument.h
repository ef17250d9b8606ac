#pragma once

#include "gpu/markers/settings.h"

#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace passtrace::gpu {

/// What `instrumentModule` did.
struct Summary {
  /// False if the module was left without a table: there was nothing to do.
  bool isInstrumented = false;
  std::string target;
  /// How many sites there are of each sort: "barrier", "LDS site" and so on.
  std::map<std::string, size_t> sites;
  bool lacksDebugInfo = false;
  std::vector<std::string> warnings;
};

/// True for an AMDGPU module that has no marker table yet. All other modules are left alone.
bool needsInstrumenting(const llvm::Module& module);

/// The part that has to come before inlining: pins down function scopes and user markers.
void prepareModule(llvm::Module& module, const Settings& settings);

/// Adds the markers and their table, preparing the module first if that has not been done.
llvm::Expected<Summary> instrumentModule(llvm::Module& module, const Settings& settings);

} // namespace passtrace::gpu
