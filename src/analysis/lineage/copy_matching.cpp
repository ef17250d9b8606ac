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
/// What a like line scores, and what a run must score if nothing else speaks for it.
constexpr int sameOpcode = 2;
constexpr int sameShape = 4;
constexpr int convincing = 3 * sameShape;

class CopyMatcher {
public:
  CopyMatcher(const Snapshot& now, std::span<const Snapshot::Line* const> added,
              std::span<const CopySource> sources, bool widens)
      : now_(now), added_(added), widens_(widens) {
    for (const CopySource& source : sources)
      for (const Snapshot::Line& line : source.lines->lines) {
        const auto place = static_cast<uint32_t>(old_.size());
        old_.push_back({&source, &line});
        const LineFacts& facts = *line.facts;
        if (facts.location() != 0)
          starts_[ir::mixHash(facts.opcode, facts.location())].push_back(place);
        starts_[keyOf(facts)].push_back(place);
        if (place > 0)
          starts_[ir::mixHash(keyOf(*old_[place - 1].line->facts), keyOf(facts))].push_back(place - 1);
      }
  }

  void match(NewLinks& links) {
    for (uint32_t next = 0; next < added_.size();) {
      const std::vector<Run> runs = bestRunsFrom(next);
      if (runs.empty() || !isConvincing(runs[0])) {
        ++next;
        continue;
      }
      std::map<uint32_t, std::vector<Life>> originals;
      for (const Run& run : runs)
        for (const ir::Match pair : run.pairs)
          originals[pair.after].push_back({old_[pair.before].source->track, old_[pair.before].line->life});
      for (const auto& [place, lives] : originals) {
        const LineFacts& facts = *added_[place]->facts;
        links[added_[place]->life] =
            linksTo(lives, widens_ && facts.isVector ? Relation::Widens : Relation::CopyOf,
                    facts.location() != 0 ? Basis::Location : Basis::Order);
      }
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

  uint64_t keyOf(const LineFacts& facts) const { return widens_ ? facts.opcode : facts.shape; }

  /// 0 if the new line cannot be a copy of the old.
  int likeness(uint32_t oldPlace, uint32_t place) const {
    const LineFacts& old = *old_[oldPlace].line->facts;
    const LineFacts& now = *added_[place]->facts;
    if (old.opcode != now.opcode)
      return 0;
    const int score = keyOf(old) == keyOf(now) ? sameShape : sameOpcode;
    if (old.locations.empty() || now.locations.empty())
      return score;
    // Inlining adds to the end of the calls that a line came through.
    const bool fits = old_[oldPlace].source->isCallee
                          ? std::ranges::mismatch(old.locations, now.locations).in1 == old.locations.end()
                          : old.locations == now.locations;
    return fits ? score + sameOpcode : 0;
  }

  /// Whether an operand of the new line is a copy of something else than the old line's operand,
  /// although that has a copy of its own.
  bool contradicts(const Run& run, ir::Match pair) const {
    constexpr size_t lookBack = 16;
    const auto [source, line] = old_[pair.before];
    const auto oldOperands = source->lines->operandsOf(*line);
    const auto operands = now_.operandsOf(*added_[pair.after]);
    if (operands.size() != oldOperands.size() || line->facts->isPhi)
      return false;
    const auto recent = std::span(run.pairs).last(std::min(run.pairs.size(), lookBack));
    for (size_t i = 0; i < operands.size(); ++i)
      for (const ir::Match earlier : recent)
        if (old_[earlier.before].line->life == oldOperands[i] &&
            std::ranges::count(operands, added_[earlier.after]->life) == 0 && !widens_)
          return true;
    return false;
  }

  /// The best pair soon after the run's last, and what it adds to the score.
  std::pair<ir::Match, int> nextPair(const Run& run) const {
    const ir::Match last = run.pairs.back();
    std::pair<ir::Match, int> best{last, INT32_MIN};
    for (uint32_t newGap = 0; newGap <= longestNewGap; ++newGap)
      for (uint32_t oldGap = 0; oldGap <= longestOldGap; ++oldGap) {
        const ir::Match pair{last.before + 1 + oldGap, last.after + 1 + newGap};
        if (pair.after >= added_.size() || pair.before >= old_.size() ||
            old_[pair.before].source != old_[last.before].source)
          break;
        const int cost = static_cast<int>(3 * newGap + (oldGap == 0 ? 0 : 2 + oldGap / 4));
        if (sameShape + sameOpcode - cost <= best.second)
          break;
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

  /// Several if they are equally good.
  std::vector<Run> bestRunsFrom(uint32_t place) const {
    const auto keepBest = [&](std::vector<Run>& best, Run run) {
      if (!best.empty() && run.score > best[0].score)
        best.clear();
      if (best.empty() || run.score == best[0].score)
        best.push_back(std::move(run));
    };
    std::vector<Run> trials;
    for (const uint32_t start : startsFor(place))
      if (likeness(start, place) != 0)
        keepBest(trials, extend({start, place}, trialLength));
    // Code that repeats itself this often would take quadratic time.
    if (trials.size() > 4 * mostCandidates)
      return trials;
    std::vector<Run> runs;
    for (const Run& trial : trials)
      keepBest(runs, extend(trial.pairs[0], SIZE_MAX));
    return runs;
  }

  bool isConvincing(const Run& run) const {
    const auto [source, line] = old_[run.pairs[0].before];
    return run.score >= convincing || source->isCallee ||
           (line->facts->location() != 0 && added_[run.pairs[0].after]->facts->location() != 0);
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
                 std::span<const CopySource> sources, bool widens, NewLinks& links) {
  if (!added.empty())
    CopyMatcher(now, added, sources, widens).match(links);
}

} // namespace passtrace
