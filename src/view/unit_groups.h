#pragma once

#include "analysis/blame/lowerings.h"
#include "analysis/queries/step_diff.h"

namespace passtrace::view {

/// What one pipeline follows: a function from its first IR, through the units that replaced it and
/// the levels that it was lowered to, down to its assembly. Or a module, or any other unit.
struct UnitGroup {
  Lowering successions;
  /// Unlike a unit's id, it stays the same when a replay fills in the recording.
  uint64_t hash = 0;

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
  /// The group that `keyOf` names so, or null.
  const UnitGroup* find(std::string_view key) const;

private:
  void hashUnits();

  const Process& process_;
  std::vector<UnitGroup> groups_;
  std::vector<size_t> indexOfUnit_;
  /// By unit. Before a replay, a group may have begun with any of its units.
  std::vector<uint64_t> hashes_;
};

/// `PROCESS.HASH`, which names a group in the viewer's addresses.
std::string keyOf(const Process& process, const UnitGroup& group);

/// The name that the group ended with.
const std::string& symbolOf(const Process& process, const UnitGroup& group);

/// What one step, or no known step, left of a group.
struct Version {
  /// The moment just after the change.
  Moment moment{};
  /// For addresses, as a replay changes moments: its step, or 0, and how many of that step's came
  /// before it, as in `120-0`.
  std::string name;
  const Succession* succession = nullptr;
  const Change* change = nullptr;
  /// None if it was deleted.
  UnitId unit{};
  /// The one before it at its level, as an index among the group's versions.
  std::optional<size_t> previous;
};

/// In order of time. Only the versions whose IR was kept are here, and a final deletion.
std::vector<Version> versionsOf(const Process& process, const UnitGroup& group);

/// Throws an Error if there is none of that name.
const Version& versionNamed(const std::vector<Version>& versions, std::string_view name);

} // namespace passtrace::view
