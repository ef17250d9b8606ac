#pragma once

#include "capture/probes/llvm/backend/machine_lineage.h"
#include "capture/probes/llvm/backend/machine_signature.h"
#include "capture/probes/llvm/backend/machine_text.h"
#include "capture/probes/llvm/backend/register_kinds.h"
#include "capture/probes/llvm/module_tracker.h"

#include <unordered_map>

namespace passtrace::llvm_probe {

/// Keeps the recording of a module's machine functions up to date, for one run of the back end.
class MachineTracker {
public:
  /// With `lineage`, which may be null, instructions have ids and links.
  MachineTracker(ModuleTracker& module, MachineLineage* lineage)
      : module_(module), lineage_(lineage), text_(module.encoders()) {}

  /// The machine function's unit, which is apart from its IR function's.
  UnitId unitOf(const GlobalUnit& function) { return historyOf(function).id; }

  void capture(const GlobalUnit& function, const llvm::MachineFunction& code,
               ModuleTracker::Blame blame);
  /// The machine function is gone. Its last version stands.
  void release(const GlobalUnit& function);

private:
  struct History {
    UnitId id{};
    uint32_t version = 0;
    /// For each line of the last version: its signature, and the hash of its encoding.
    std::vector<uint64_t> signatures;
    std::vector<uint64_t> hashes;
    RegisterKinds registers;
  };

  void update(const GlobalUnit& function, const llvm::MachineFunction& code,
              ModuleTracker::Blame blame);
  History& historyOf(const GlobalUnit& function);
  uint32_t findInPrevious(const History& history, uint64_t signature, uint32_t expected);
  void forgetUsersOfChangedRegisters(History& history);
  void encodeLine(MachineSightings::Place place);

  ModuleTracker& module_;
  MachineLineage* lineage_;
  MachineText text_;
  std::unordered_map<const GlobalUnit*, History> histories_;
  MachineSightings sightings_;
  format::EditWriter edits_;
  std::vector<uint64_t> hashes_;
  /// The previous version's lines by signature, as an open-addressed table. Made on first need.
  std::vector<uint32_t> previousLines_;
  size_t misses_ = 0;
};

} // namespace passtrace::llvm_probe
