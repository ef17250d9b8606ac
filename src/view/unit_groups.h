#pragma once

#include "analysis/blame/history.h"
#include "analysis/queries/step_diff.h"

namespace passtrace::view {

/// What one pipeline follows: a function from its first IR, through the units that replaced it,
/// down to its machine function. Or a module, or any other unit.
struct UnitGroup {
  /// The lowest level comes last.
  std::vector<Succession> successions;

  UnitId first() const { return successions.front().front(); }
  /// Ascending.
  std::vector<UnitId> units() const;
};

class UnitGroups {
public:
  explicit UnitGroups(const Process& process);

  const std::vector<UnitGroup>& all() const { return groups_; }
  /// The group of the unit or of its owner, or null: a header has none, nor has a call-graph cycle.
  const UnitGroup* of(UnitId unit) const;

private:
  const Process& process_;
  std::vector<UnitGroup> groups_;
  std::vector<size_t> indexOfUnit_;
};

/// `PROCESS.UNIT`, which names a group in the viewer's addresses.
std::string keyOf(const Process& process, const UnitGroup& group);

/// The name that the group ended with.
const std::string& symbolOf(const Process& process, const UnitGroup& group);

/// What one step, or no known step, left of a group.
struct Version {
  /// The moment just after the change. It is the version's number in the viewer's addresses.
  Moment moment{};
  const Change* change = nullptr;
  /// No unit stands for a side where there is no IR.
  UnitAt before;
  UnitAt after;
};

/// In order of time. Only the versions whose IR was kept are here, and a final deletion.
std::vector<Version> versionsOf(const Process& process, const UnitGroup& group);

} // namespace passtrace::view
