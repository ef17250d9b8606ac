#include "gpu/decode/scopes.h"

#include <algorithm>

namespace passtrace::gpu {
namespace {

constexpr size_t deepestScope = 1000;

bool isBalanced(const std::vector<Event>& events) {
  size_t depth = 0;
  for (const Event& event : events) {
    if (event.exitsPrevious && depth-- == 0)
      return false;
    depth += event.enters ? 1 : 0;
  }
  return depth == 0;
}

} // namespace

std::vector<ScopeMove> pairScopes(const std::vector<Event>& events) {
  const bool lacksMarkers = !isBalanced(events);
  std::vector<ScopeMove> moves(events.size());
  std::vector<size_t> open;
  size_t tooDeep = 0;
  for (size_t i = 0; i < events.size(); ++i) {
    if (events[i].exitsPrevious && tooDeep != 0) {
      --tooDeep;
    } else if (events[i].exitsPrevious && !open.empty()) {
      moves[i].exits = moves[open.back()].isClosed = true;
      open.pop_back();
    }
    if (!events[i].enters)
      continue;
    if (lacksMarkers) {
      const auto same =
          std::ranges::find(open, events[i].id, [&](size_t at) { return events[at].id; });
      moves[i].abandoned = open.end() - same;
      open.erase(same, open.end());
    }
    moves[i].enters = open.size() < deepestScope;
    if (moves[i].enters)
      open.push_back(i);
    else
      ++tooDeep;
  }
  return moves;
}

} // namespace passtrace::gpu
