#pragma once

#include "gpu/instrument/trial_compile.h"
#include "gpu/markers/settings.h"

#include <llvm/Support/Error.h>

namespace passtrace::gpu {

/// How the machine code differs with markers.
struct MarkerCost {
  ModuleResources before, after;
  /// How many sites there are of each "a.hip:7:3: ds_read_b64 becomes 2 x ds_read_b32".
  std::map<std::string, size_t> changedSites;
};

/// What `instrumentModule` did.
struct Summary {
  /// `outcome::instrumented`, or why the module has no new marker.
  std::string outcome;
  /// Empty if the module was left without a new table.
  std::string target;
  /// How many sites there are of each sort: "barrier", "LDS site" and so on.
  std::map<std::string, size_t> sites;
  bool lacksDebugInfo = false;
  std::vector<std::string> warnings;
  /// Under `Settings::reportResources`.
  std::optional<MarkerCost> cost;
  /// See `movePrivateArraysToLds`.
  std::vector<llvm::GlobalVariable*> privateArrays;
};

/// True for an AMDGPU module that has no marker table yet. All other modules are left alone.
bool needsInstrumenting(const llvm::Module& module);

/// The part that has to come before inlining: pins down function scopes and user markers.
void prepareModule(llvm::Module& module, const Settings& settings);

/// Adds the markers and their table, preparing the module first if that has not been done.
/// `otherCompiler` names the compiler whose back end the module is meant for, if that is not ours.
llvm::Expected<Summary> instrumentModule(llvm::Module& module, const Settings& settings,
                                         const TrialOptions& backEnd,
                                         const std::string& otherCompiler = "");

} // namespace passtrace::gpu
