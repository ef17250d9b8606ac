#pragma once

// Whether a unit is an earlier one that a compiler wrote out and read again.

#include "model/process.h"

#include <map>
#include <set>
#include <unordered_map>

namespace passtrace {

/// rustc writes each codegen unit out as bitcode, and reads it again for LTO. Its IR cannot tell
/// that from a JIT that is given the same module twice.
bool readsItsModulesBack(const Process& process);

/// The unit's last change, if that came before `moment` and has IR. What is written out is the end
/// of a pipeline, not a function in the middle of one.
const Change* finalStateBefore(const Process& process, UnitId unit, Moment moment);

/// Finds the units of one process that carry on from an earlier one. It reads no IR, as every
/// query needs it for every unit.
class ReadBacks {
public:
  explicit ReadBacks(const Process& process);

  /// Takes each unit's first change, in order. Returns the unit that it is a copy of, if any.
  UnitId add(const Change& first, Moment moment);

private:
  UnitId lastOfSameTranslation(const Change& first, Moment moment);
  UnitId lastInSameModule(const Change& first);
  bool reachesBackEnd(UnitId unit) const;

  const Process& process_;
  std::set<UnitId> modulesWithMachineCode_;
  /// By name, the newest LLVM function since the MLIR one and before any MIR.
  std::unordered_map<std::string_view, UnitId> translated_;
  /// By the names of its module and of itself.
  std::map<std::pair<std::string_view, std::string_view>, UnitId> newest_;
};

} // namespace passtrace
