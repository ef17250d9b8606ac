#include "analysis/lineage/copy_matching.h"

#include "ir/align.h"
#include "ir/equality.h"

#include <algorithm>

namespace passtrace {
namespace {

/// Where a run starts is chosen by this many of its lines, unless that leaves a tie.
constexpr size_t trialLength = 24;
constexpr size_t mostStarts = 512;
/// Simplifying drops lines of the original, and now and then adds one.
constexpr uint32_t longestOldGap = 12;
constexpr uint32_t longestNewGap = 3;
/// What each likeness of two lines scores.
constexpr int sameOpcode = 2;
constexpr int sameShape = 4;
constexpr int sameLocation = 2;
constexpr int sameOperand = 2;
constexpr int bestLikeness = sameShape + sameLocation + sameOperand;
/// What a run must score if nothing else speaks for it.
constexpr int convincing = 4 * sameShape;
/// With no locations, a shorter run within a function is only a candidate.
constexpr int unmistakable = 24 * sameShape;

class CopyMatcher {
public:
  CopyMatcher(const Snapshot& now, std::span<const Snapshot::Line* const> added,
              std::span<const CopySource> sources, CopyKind kind)
      : now_(now), added_(added), widens_(kind == CopyKind::Vector) {
    for (const CopySource& source : sources)
      for (const Snapshot::Line& line : source.lines->lines) {
        const auto place = static_cast<uint32_t>(old_.size());
        old_.push_back({&source, &line});
        const LineFacts& facts = *line.facts;
        if (facts.location() != 0)
          starts_[ir::mixHash(facts.opcode, facts.location())].push_back(place);
        starts_[keyOf(facts)].push_back(place);
        if (place > 0)
          starts_[ir::mixHash(keyOf(*old_[place - 1].line->facts), keyOf(facts))].push_back(place -
                                                                                            1);
      }
  }

  void match(NewLinks& links) {
    for (uint32_t next = 0; next < added_.size();) {
      const std::vector<Run> runs = bestRunsFrom(next);
      if (runs.empty() || !isConvincing(runs[0])) {
        ++next;
        continue;
      }
      std::map<uint32_t, std::vector<uint32_t>> originals;
      for (const Run& run : runs)
        for (const ir::Match pair : run.pairs)
          if (pair.after <= runs[0].pairs.back().after)
            originals[pair.after].push_back(pair.before);
      for (const auto& [place, olds] : originals)
        link(place, olds, runs[0].score, links);
      next = runs[0].pairs.back().after + 1;
    }
  }

private:
  struct Old {
    const CopySource* source;
    const Snapshot::Line* line;
  };
  struct Run {
    std::vector<ir::Match> pairs;
    int score = 0;
  };

  void link(uint32_t place, const std::vector<uint32_t>& olds, int score, NewLinks& links) const {
    const LineFacts& facts = *added_[place]->facts;
    const Old& first = old_[olds[0]];
    // Passes add jumps and loop counters of their own, with borrowed locations.
    if ((facts.isJump && !first.source->isCallee) ||
        (widens_ && !facts.isVector && facts.shape != first.line->facts->shape) ||
        (widens_ && (facts.isBranch || (facts.isPhi && !facts.isVector))))
      return;
    const auto isOwn = [&](uint32_t operand) {
      return first.source->rewrite->isNew(operand) && !links.contains(operand);
    };
    if ((facts.predicate != 0 || facts.isBranch) && !facts.isVector &&
        first.source->rewrite != nullptr &&
        std::ranges::any_of(now_.operandsOf(*added_[place]), isOwn))
      return;
    std::vector<Life> lives;
    lives.reserve(olds.size());
    for (const uint32_t old : olds)
      lives.push_back({old_[old].source->track, old_[old].line->life});
    const bool isLocated = facts.location() != 0 && first.line->facts->location() != 0;
    std::vector<Link>& made = links[added_[place]->life] =
        linksTo(lives, widens_ && facts.isVector ? Relation::Widens : Relation::CopyOf,
                isLocated ? Basis::Location : Basis::Order);
    if (!isLocated && !first.source->isCallee &&
        (widens_ || score < unmistakable || facts.shape != first.line->facts->shape))
      made[0].evidence = Evidence::Candidate;
  }

  uint64_t keyOf(const LineFacts& facts) const { return widens_ ? facts.opcode : facts.shape; }

  /// 0 if the new line cannot be a copy of the old.
  int likeness(uint32_t oldPlace, uint32_t place) const {
    const auto [source, line] = old_[oldPlace];
    const LineFacts& old = *line->facts;
    const LineFacts& now = *added_[place]->facts;
    if (old.opcode != now.opcode || old.predicate != now.predicate ||
        (now.isJump != old.isJump && !source->isCallee))
      return 0;
    int score = keyOf(old) == keyOf(now) ? sameShape : sameOpcode;
    if (source->rewrite != nullptr) {
      const auto isShared = [&](uint32_t operand) {
        return operand != noLife &&
               std::ranges::count(source->lines->operandsOf(*line), operand) != 0;
      };
      score += std::ranges::any_of(now_.operandsOf(*added_[place]), isShared) ? sameOperand : 0;
    }
    // The inliner gives its call's location to a line that has none.
    if (old.locations.empty() || now.locations.empty())
      return old.locations.empty() == now.locations.empty() || source->isCallee || now.isPhi ? score
                                                                                             : 0;
    // It adds to the end of the calls that a line came through.
    const bool fits = source->isCallee ? std::ranges::mismatch(old.locations, now.locations).in1 ==
                                             old.locations.end()
                                       : old.locations == now.locations;
    return fits ? score + sameLocation : 0;
  }

  /// Whether the old line uses one whose copy the new line does not use.
  bool contradicts(const Run& run, ir::Match pair) const {
    constexpr size_t lookBack = 16;
    const auto [source, line] = old_[pair.before];
    const auto oldOperands = source->lines->operandsOf(*line);
    const auto operands = now_.operandsOf(*added_[pair.after]);
    if (widens_ || operands.size() != oldOperands.size() || line->facts->isPhi)
      return false;
    return std::ranges::any_of(
        std::span(run.pairs).last(std::min(run.pairs.size(), lookBack)), [&](ir::Match earlier) {
          return std::ranges::count(oldOperands, old_[earlier.before].line->life) != 0 &&
                 std::ranges::count(operands, added_[earlier.after]->life) == 0;
        });
  }

  /// The best pair soon after the run's last, and what it adds to the score.
  std::pair<ir::Match, int> nextPair(const Run& run) const {
    const ir::Match last = run.pairs.back();
    std::pair<ir::Match, int> best{last, INT32_MIN};
    // The vectoriser makes each instruction once for each part of an interleaved loop.
    for (uint32_t newGap = 0; newGap <= longestNewGap; ++newGap)
      for (uint32_t step = widens_ ? 0 : 1; step <= longestOldGap; ++step) {
        const ir::Match pair{last.before + step, last.after + 1 + newGap};
        const int cost = static_cast<int>(5 * newGap + (step == 1 ? 0 : 3 + step / 4));
        if (pair.after >= added_.size() || pair.before >= old_.size() ||
            old_[pair.before].source != old_[last.before].source)
          break;
        if (bestLikeness - cost <= best.second)
          continue;
        if (const int score = likeness(pair.before, pair.after);
            score != 0 && score - cost > best.second && !contradicts(run, pair))
          best = {pair, score - cost};
      }
    return best;
  }

  Run extend(ir::Match start, size_t longest) const {
    Run run{{start}, likeness(start.before, start.after)};
    size_t bestLength = 1;
    for (int score = run.score; run.pairs.size() < longest && score > run.score - 2 * sameShape;) {
      const auto [pair, gain] = nextPair(run);
      if (gain == INT32_MIN)
        break;
      run.pairs.push_back(pair);
      if (score += gain; score > run.score)
        std::tie(run.score, bestLength) = std::pair(score, run.pairs.size());
    }
    run.pairs.resize(bestLength);
    return run;
  }

  std::span<const uint32_t> startsFor(uint32_t place) const {
    const LineFacts& facts = *added_[place]->facts;
    const uint64_t following = place + 1 < added_.size() ? keyOf(*added_[place + 1]->facts) : 0;
    for (const uint64_t key : {ir::mixHash(facts.opcode, facts.location()),
                               ir::mixHash(keyOf(facts), following), keyOf(facts)})
      if (const auto found = starts_.find(key); found != starts_.end())
        return found->second.size() <= mostStarts ? found->second : std::span<const uint32_t>();
    return {};
  }

  /// Lines between the run's original and the place of its copy. 0 in another function.
  uint32_t distanceOf(const Run& run) const {
    const Rewrite* rewrite = old_[run.pairs[0].before].source->rewrite;
    if (rewrite == nullptr)
      return 0;
    const uint32_t gap = rewrite->gapOf(*added_[run.pairs[0].after]);
    const uint32_t first = run.pairs.front().before;
    const uint32_t end = run.pairs.back().before + 1;
    return gap < first ? first - gap : gap > end ? gap - end : 0;
  }

  /// Several if they are equally good. A copy is usually put beside its original.
  std::vector<Run> bestRunsFrom(uint32_t place) const {
    const auto rankOf = [&](const Run& run) {
      return run.score - 3 * static_cast<int>(std::bit_width(distanceOf(run) / 4));
    };
    const auto keepBest = [&](std::vector<Run>& best, Run run) {
      if (!best.empty() && rankOf(run) > rankOf(best[0]))
        best.clear();
      if (best.empty() || rankOf(run) == rankOf(best[0]))
        best.push_back(std::move(run));
    };
    std::vector<Run> trials;
    std::vector<Run> all;
    const std::span<const uint32_t> known = startsFor(place);
    std::vector<uint32_t> starts(known.begin(), known.end());
    // Its shape may have changed, as constants took the place of a loop's first values.
    if (const Rewrite* rewrite = old_.empty() ? nullptr : old_[0].source->rewrite)
      for (uint32_t start = rewrite->gapOf(*added_[place]), end = start + longestOldGap;
           start < std::min<size_t>(end, old_.size()); ++start)
        if (!std::ranges::binary_search(known, start))
          starts.push_back(start);
    for (const uint32_t start : starts)
      if (likeness(start, place) != 0)
        keepBest(trials, all.emplace_back(extend({start, place}, trialLength)));
    // Code that repeats itself this often would take quadratic time.
    if (trials.size() > 4 * mostCandidates)
      return trials;
    std::vector<Run> runs;
    for (const Run& trial : trials)
      keepBest(runs, extend(trial.pairs[0], SIZE_MAX));
    // With no locations, only its place tells a loop from another that is much like it.
    if (runs.size() == 1 && old_[0].source->rewrite != nullptr &&
        added_[place]->facts->location() == 0)
      for (Run& rival : all)
        if (rival.pairs[0] != runs[0].pairs[0] && 3 * rival.score >= 2 * trials[0].score &&
            runs.size() < mostCandidates)
          runs.push_back(extend(rival.pairs[0], runs[0].pairs.size()));
    return runs;
  }

  bool isConvincing(const Run& run) const {
    constexpr uint32_t beside = 8;
    const auto [source, line] = old_[run.pairs[0].before];
    const LineFacts& first = *added_[run.pairs[0].after]->facts;
    if (source->isCallee)
      return true;
    if (widens_ && std::ranges::none_of(run.pairs, [&](ir::Match pair) {
          return added_[pair.after]->facts->isVector;
        }))
      return false;
    if (first.isJump)
      return false;
    const bool isAlike = keyOf(first) == keyOf(*line->facts);
    return run.score >= convincing ||
           (first.location() != 0 && (isAlike || run.pairs.size() > 1)) ||
           (distanceOf(run) <= beside && run.score >= sameShape + sameOperand);
  }

  const Snapshot& now_;
  std::span<const Snapshot::Line* const> added_;
  bool widens_;
  std::vector<Old> old_;
  /// Places in `old_`, by opcode and location, by key, and by the keys of two lines in a row.
  std::unordered_map<uint64_t, std::vector<uint32_t>> starts_;
};

} // namespace

void matchCopies(const Snapshot& now, std::span<const Snapshot::Line* const> added,
                 std::span<const CopySource> sources, CopyKind kind, NewLinks& links) {
  if (!added.empty())
    CopyMatcher(now, added, sources, kind).match(links);
}

} // namespace passtrace
