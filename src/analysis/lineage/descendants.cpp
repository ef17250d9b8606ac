#include "analysis/lineage/descendants.h"

#include "analysis/lineage/rewrite_inference.h"

#include <algorithm>
#include <set>

namespace passtrace {
namespace {

class Follower {
public:
  Follower(Ancestry& ancestry, TrackSet& tracks)
      : ancestry_(ancestry), tracks_(tracks), process_(tracks.process()) {}

  Descendants follow(std::span<const Life> lines) && {
    for (const Life line : lines)
      add(line);
    for (size_t index = 0; index < process_.changes.size(); ++index)
      if (const Change& change = process_.changes[index];
          change.version != 0 && levels_.contains(process_.unit(change.unit).level))
        visit(change, static_cast<Moment>(index + 1));
    return std::move(result_);
  }

private:
  size_t add(Life line) {
    const auto [entry, isNew] = places_.try_emplace(line, result_.lines.size());
    if (isNew) {
      result_.lines.push_back({line});
      followed_[&line.track->units()].push_back(line);
      levels_.insert(line.track->level());
      names_.insert(withoutLtoSuffix(process_.unit(line.track->units()[0]).name));
    }
    return entry->second;
  }

  /// The followed lines that a unit has at this moment.
  std::vector<Life> followedIn(UnitId unit, Moment moment) const {
    const auto found = followed_.find(tracks_.successionOf(unit));
    if (found == followed_.end())
      return {};
    std::vector<Life> lines = found->second;
    const uint32_t version = lines[0].track->versionAt(moment);
    std::erase_if(lines, [&](Life line) {
      return version == noVersion || line.track->birthOf(line.index) > version ||
             line.track->deathOf(line.index) <= version;
    });
    return lines;
  }

  static bool anyEnds(const std::vector<Life>& lines, Moment moment) {
    return std::ranges::any_of(lines, [&](Life line) {
      return line.track->deathOf(line.index) == line.track->versionAt(moment);
    });
  }

  /// Looking for copies is dear, and a copy has the opcode of its original.
  static bool addsAnyLike(const std::vector<Life>& lines, Moment moment) {
    Track& track = *lines[0].track;
    const uint32_t version = track.versionAt(moment);
    const auto now = track.snapshot(version);
    std::set<uint64_t> added;
    for (const Happening& happening : track.happeningsIn(version))
      if (const Snapshot::Line* line = now->find(happening.life);
          line != nullptr && happening.event == LineEvent::Added)
        added.insert(line->facts->opcode);
    return std::ranges::any_of(lines, [&](Life life) {
      const Snapshot::Line* line = now->find(life.index);
      return line != nullptr && added.contains(line->facts->opcode);
    });
  }

  void visit(const Change& change, Moment moment) {
    const Unit& unit = process_.unit(change.unit);
    const auto before = static_cast<Moment>(static_cast<uint32_t>(moment) - 1);
    const std::string_view pass =
        change.step != noStep
            ? std::string_view(process_.pass(process_.steps[change.step].pass).name)
            : "";
    if (tracks_.successionOf(change.unit)->front() == change.unit &&
        process_.changeAt(change.unit, before) == nullptr) {
      // An import, or a specialised copy.
      const std::string_view name = withoutLtoSuffix(unit.name);
      if (unit.level == Level::Llvm &&
          (names_.contains(name) || names_.contains(name.substr(0, name.find('.', 1)))))
        addDerived(change, moment);
    } else if (isInliner(pass)) {
      visitInlining(change, moment);
    } else if (const std::vector<Life> lines = followedIn(change.unit, before); !lines.empty()) {
      if (anyEnds(lines, moment) || (copiesCode(pass) && addsAnyLike(lines, moment)))
        addDerived(change, moment);
    }
  }

  void visitInlining(const Change& change, Moment moment) {
    const Moment start = process_.steps[change.step].before;
    bool concerned = anyEnds(followedIn(change.unit, start), moment);
    std::vector<Life> expected;
    for (const InlinedCalls::Callee& callee : ancestry_.inlinedCallsOf(tracks_).madeAt(moment)) {
      const std::vector<Life> lines = followedIn(callee.unit, start);
      concerned |= !lines.empty();
      if (callee.isDirect)
        expected.insert(expected.end(), lines.begin(), lines.end());
    }
    if (!concerned)
      return;
    const std::set<Life> copied = addDerived(change, moment);
    Track* caller = tracks_.trackOf(change.unit);
    for (const Life line : expected)
      if (!copied.contains(line) &&
          line.track->snapshot(line.track->versionAt(start))->find(line.index) != nullptr)
        result_.folded.push_back({line, caller, caller->versionAt(moment)});
  }

  /// Returns the followed lines from which the version's new lines came.
  std::set<Life> addDerived(const Change& change, Moment moment) {
    Track& track = *tracks_.trackOf(change.unit);
    const uint32_t version = track.versionAt(moment);
    const NewLinks& links = ancestry_.linksMadeIn(track, version);
    std::set<Life> sources;
    for (const Happening& happening : track.happeningsIn(version)) {
      const auto found = links.find(happening.life);
      if (happening.event != LineEvent::Added || found == links.end())
        continue;
      for (const Link& link : found->second) {
        const bool continues =
            link.relation == Relation::Replaces || link.relation == Relation::CopyOf ||
            link.relation == Relation::Widens || (link.relation == Relation::Same && version == 0);
        if (!continues || !places_.contains(link.from))
          continue;
        sources.insert(link.from);
        if (std::optional<Link>& own = result_.lines[add({&track, happening.life})].link; !own)
          own = link;
      }
    }
    return sources;
  }

  Ancestry& ancestry_;
  TrackSet& tracks_;
  const Process& process_;
  Descendants result_;
  std::map<Life, size_t> places_;
  std::map<const Succession*, std::vector<Life>> followed_;
  std::set<Level> levels_;
  std::set<std::string_view> names_;
};

} // namespace

Descendants findDescendants(Ancestry& ancestry, TrackSet& tracks, std::span<const Life> lines) {
  return Follower(ancestry, tracks).follow(lines);
}

} // namespace passtrace
