#pragma once

#include "analysis/lineage/track.h"

namespace passtrace {

/// What one step did to a function's instructions.
class Rewrite {
public:
  using Line = Snapshot::Line;

  Rewrite(Track& track, uint32_t version);

  const Snapshot& before() const { return *before_; }
  const Snapshot& now() const { return *now_; }
  const std::shared_ptr<const Snapshot>& sharedBefore() const { return before_; }
  const std::vector<const Line*>& added() const { return added_; }
  const std::vector<const Line*>& removed() const { return removed_; }
  /// As it was, and as it is.
  const std::vector<std::pair<const Line*, const Line*>>& changed() const { return changed_; }

  bool isNew(uint32_t life) const { return now_->find(life) && !before_->find(life); }
  /// For a new line.
  std::span<const Line* const> usersOf(const Line& line) const;

  /// For a line of either version: the place in `before` of the first from it on that both have.
  /// So an old line and a new one with the same answer stand in the same gap.
  uint32_t gapOf(const Line& line) const;

private:
  std::shared_ptr<const Snapshot> before_;
  std::shared_ptr<const Snapshot> now_;
  std::vector<const Line*> added_;
  std::vector<const Line*> removed_;
  std::vector<std::pair<const Line*, const Line*>> changed_;
  std::unordered_map<uint32_t, std::vector<const Line*>> users_;
  std::unordered_map<const Line*, uint32_t> gaps_;
};

} // namespace passtrace
