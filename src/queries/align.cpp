#include "queries/align.h"

#include <algorithm>
#include <unordered_map>

namespace passtrace {
namespace {

using Keys = std::span<const uint64_t>;

/// The search gives up on the shortest script after this many edits, and goes on from the furthest
/// point that it reached.
constexpr int maxEditsPerRound = 512;

/// Myers' search from `start`. Appends the matches on its best path and returns where that ends.
Match searchRound(Keys before, Keys after, Match start, Match end, std::vector<Match>& matches) {
  const int width = static_cast<int>(end.before - start.before);
  const int height = static_cast<int>(end.after - start.after);
  // reach[d][(k + d) / 2] is the furthest x on diagonal k = x - y after d edits, or -1.
  std::vector<std::vector<int>> reach;
  const auto arrival = [&](int edits, int k) -> std::pair<int, int> {
    if (edits == 0)
      return {0, 0};
    const auto from = [&](int diagonal) {
      return std::abs(diagonal) < edits ? reach[edits - 1][(diagonal + edits - 1) / 2] : -1;
    };
    const int down = from(k + 1) >= 0 && from(k + 1) - k <= height ? from(k + 1) : -1;
    const int right = from(k - 1) >= 0 && from(k - 1) < width ? from(k - 1) + 1 : -1;
    return right > down ? std::pair(right, k - 1) : std::pair(down, k + 1);
  };

  int bestEdits = 0;
  int bestK = 0;
  int bestSum = -1;
  for (int edits = 0; edits <= maxEditsPerRound && bestSum < width + height; ++edits) {
    reach.emplace_back(edits + 1);
    for (int k = -edits; k <= edits; k += 2) {
      int x = arrival(edits, k).first;
      while (x >= 0 && x < width && x - k < height &&
             before[start.before + x] == after[start.after + x - k])
        ++x;
      reach[edits][(k + edits) / 2] = x;
      if (x >= 0 && 2 * x - k > bestSum)
        std::tie(bestEdits, bestK, bestSum) = std::tuple(edits, k, 2 * x - k);
    }
  }

  const size_t first = matches.size();
  for (int edits = bestEdits, k = bestK; edits >= 0; --edits) {
    const auto [arrivedAt, previousK] = arrival(edits, k);
    for (int x = reach[edits][(k + edits) / 2]; x-- > arrivedAt;)
      matches.push_back({start.before + x, start.after + x - k});
    k = previousK;
  }
  std::reverse(matches.begin() + first, matches.end());
  const int x = (bestSum + bestK) / 2;
  return {start.before + x, start.after + x - bestK};
}

void alignBetween(Keys before, Keys after, Match from, Match to, std::vector<Match>& matches) {
  while (from.before < to.before && from.after < to.after)
    from = searchRound(before, after, from, to, matches);
}

/// Keys that occur once on each side.
std::vector<Match> uniqueMatches(Keys before, Keys after) {
  struct Seen {
    uint32_t inBefore = 0;
    uint32_t inAfter = 0;
    uint32_t place = 0;
  };
  std::unordered_map<uint64_t, Seen> seen;
  for (const uint64_t key : before)
    ++seen[key].inBefore;
  for (uint32_t i = 0; i < after.size(); ++i)
    if (const auto found = seen.find(after[i]); found != seen.end()) {
      ++found->second.inAfter;
      found->second.place = i;
    }
  std::vector<Match> matches;
  for (uint32_t i = 0; i < before.size(); ++i)
    if (const Seen& key = seen[before[i]]; key.inBefore == 1 && key.inAfter == 1)
      matches.push_back({i, key.place});
  return matches;
}

} // namespace

std::vector<Match> longestInOrder(std::span<const Match> matches) {
  constexpr uint32_t none = UINT32_MAX;
  std::vector<uint32_t> tails;
  std::vector<uint32_t> previous(matches.size());
  for (uint32_t i = 0; i < matches.size(); ++i) {
    const auto place = std::ranges::lower_bound(tails, matches[i].after, {},
                                                [&](uint32_t j) { return matches[j].after; });
    previous[i] = place == tails.begin() ? none : *std::prev(place);
    if (place == tails.end())
      tails.push_back(i);
    else
      *place = i;
  }
  std::vector<Match> kept;
  for (uint32_t i = tails.empty() ? none : tails.back(); i != none; i = previous[i])
    kept.push_back(matches[i]);
  std::ranges::reverse(kept);
  return kept;
}

std::vector<Match> alignSequences(Keys before, Keys after) {
  const Match end{static_cast<uint32_t>(before.size()), static_cast<uint32_t>(after.size())};
  std::vector<Match> matches;
  if (before.empty() || after.empty() || searchRound(before, after, {}, end, matches) == end)
    return matches;

  // Too far apart for one round: lines that are unique on both sides keep the later rounds on
  // track.
  matches.clear();
  Match from;
  for (const Match anchor : longestInOrder(uniqueMatches(before, after))) {
    alignBetween(before, after, from, anchor, matches);
    matches.push_back(anchor);
    from = {anchor.before + 1, anchor.after + 1};
  }
  alignBetween(before, after, from, end, matches);
  return matches;
}

} // namespace passtrace
