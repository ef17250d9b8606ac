#include "analysis/lineage/rewrite.h"

#include <algorithm>
#include <ranges>

namespace passtrace {

Rewrite::Rewrite(Track& track, uint32_t version)
    : before_(track.snapshot(track.previousVersion(version))), now_(track.snapshot(version)) {
  for (const Happening& happening : track.happeningsIn(version)) {
    const Line* old = before_->find(happening.life);
    const Line* line = now_->find(happening.life);
    if (happening.event == LineEvent::Added && line != nullptr)
      added_.push_back(line);
    else if (happening.event == LineEvent::Removed && old != nullptr)
      removed_.push_back(old);
    else if (happening.event == LineEvent::Changed && old != nullptr && line != nullptr)
      changed_.emplace_back(old, line);
  }
  const auto noteUses = [&](const Line* user) {
    for (const uint32_t operand : now_->operandsOf(*user))
      if (isNew(operand) && (users_[operand].empty() || users_[operand].back() != user))
        users_[operand].push_back(user);
  };
  std::ranges::for_each(added_, noteUses);
  std::ranges::for_each(changed_ | std::views::values, noteUses);

  const auto noteGaps = [&](const Snapshot& side, const std::vector<const Line*>& lines) {
    for (const Line* line : std::views::reverse(lines)) {
      const Line* next = line + 1;
      const bool isLast = next == side.lines.data() + side.lines.size();
      const uint32_t gap = isLast ? before_->lines.size() : gapOf(*next);
      gaps_[line] = gap;
    }
  };
  noteGaps(*before_, removed_);
  noteGaps(*now_, added_);
}

std::span<const Rewrite::Line* const> Rewrite::usersOf(const Line& line) const {
  const auto found = users_.find(line.life);
  return found != users_.end() ? found->second : std::span<const Line* const>();
}

uint32_t Rewrite::gapOf(const Line& line) const {
  const auto found = gaps_.find(&line);
  return found != gaps_.end() ? found->second : before_->places[line.life];
}

} // namespace passtrace
