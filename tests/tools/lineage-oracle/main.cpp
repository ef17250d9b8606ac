// Usage: lineage-oracle REC NUMBERED [--wrong]
//
// Checks the links of REC against NUMBERED: a recording of the same compile, in whose input
// debugify gave each instruction a line of its own. Passes hand a line on to what they make of an
// instruction, so both ends of a link should have the same. Also follows each emitted instruction
// that has a source line to the end of its chain.

#include "analysis/lineage/ancestry.h"
#include "analysis/lineage/track_set.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace {

using namespace passtrace;

/// Gives the line of the instruction that stands in the same place in the other recording.
class Oracle {
public:
  Oracle(TrackSet& tested, Ancestry& ancestry)
      : ancestry_(ancestry), numbered_(ancestry.tracksOf(0)) {
    TrackSet& numbered = numbered_;
    std::map<std::pair<Level, std::string>, std::vector<UnitId>> twins;
    for (const Succession& units : numbered.successions())
      twins[keyOf(numbered, units)].insert(twins[keyOf(numbered, units)].begin(), units[0]);
    for (const Succession& units : tested.successions())
      if (std::vector<UnitId>& left = twins[keyOf(tested, units)]; !left.empty()) {
        twins_[&units] = left.back();
        left.pop_back();
      }
  }

  /// 0 if it has none, or if debug information changed what the compiler did.
  uint64_t lineOf(Life life, uint32_t version) {
    auto [entry, isNew] = lines_.try_emplace({life.track, version});
    if (isNew)
      entry->second = readLines(*life.track, version);
    const auto found = entry->second.find(life.index);
    return found != entry->second.end() ? found->second : 0;
  }

  void forget() { lines_.clear(); }

private:
  static std::pair<Level, std::string> keyOf(TrackSet& tracks, const Succession& units) {
    const Unit& unit = tracks.process().unit(units[0]);
    return {unit.level, unit.name};
  }

  /// Assembly has no locations but those of its MIR.
  uint64_t locationOf(Track& track, const Snapshot::Line& line) {
    if (track.level() != Level::Asm)
      return line.facts->location();
    const std::vector<Link>& links = ancestry_.sourcesOf({&track, line.life});
    if (links.empty() || links[0].from.track == nullptr || links[0].evidence != Evidence::Observed)
      return 0;
    const Life from = links[0].from;
    const Snapshot::Line* emitted =
        from.track->snapshot(versionSeenBy({&track, line.life}, links[0]))->find(from.index);
    return emitted != nullptr ? emitted->facts->location() : 0;
  }

  std::unordered_map<uint32_t, uint64_t> readLines(Track& track, uint32_t version) {
    std::unordered_map<uint32_t, uint64_t> lines;
    const auto twin = twins_.find(&track.units());
    if (twin == twins_.end())
      return lines;
    Track& other = *numbered_.trackOf(twin->second);
    const Process& process = track.set().process();
    const StepIndex step = process.changes[static_cast<size_t>(track.momentOf(version)) - 1].step;
    if (step != noStep && step >= numbered_.process().steps.size())
      return lines;
    const uint32_t theirs =
        step == noStep ? version : other.versionAt(numbered_.process().steps[step].after);
    if (theirs >= other.versionCount())
      return lines;
    const auto ours = track.snapshot(version);
    const auto same = other.snapshot(theirs);
    const auto opcodeOf = [](const Snapshot::Line& line) { return line.facts->opcode; };
    if (std::ranges::equal(ours->lines, same->lines, {}, opcodeOf, opcodeOf))
      for (size_t i = 0; i < ours->lines.size(); ++i)
        lines[ours->lines[i].life] = locationOf(other, same->lines[i]);
    return lines;
  }

  Ancestry& ancestry_;
  TrackSet& numbered_;
  std::map<const Succession*, UnitId> twins_;
  std::map<std::pair<const Track*, uint32_t>, std::unordered_map<uint32_t, uint64_t>> lines_;
};

struct Tally {
  uint64_t links = 0;
  uint64_t checked = 0;
  /// The new line has the line of an instruction that used the old one.
  uint64_t byUser = 0;
  uint64_t wrong = 0;
};

class Checker {
public:
  Checker(Ancestry& ancestry, Ancestry& numbered, bool listsWrong)
      : ancestry_(ancestry), oracle_(ancestry.tracksOf(0), numbered), listsWrong_(listsWrong) {}

  void checkLinks(Track& track) {
    for (uint32_t version = 0; version < track.versionCount(); ++version) {
      if (track.unitOf(version) == UnitId::None ||
          std::ranges::count(track.happeningsIn(version), LineEvent::Added, &Happening::event) == 0)
        continue;
      for (const auto& [life, links] : ancestry_.linksMadeIn(track, version))
        if (!links.empty())
          check({&track, life}, version, links);
    }
    oracle_.forget();
  }

  void followEmitted(Track& track) {
    for (const uint32_t life : track.livesIn(0)) {
      bool hasLine = false;
      bool isAmbiguous = false;
      std::string_view end = "unknown";
      std::set<Life> seen;
      for (Life line{&track, life}; seen.insert(line).second;) {
        const std::vector<Link>& links = ancestry_.sourcesOf(line);
        if (line.track->level() == Level::Mir && seen.size() == 2) {
          const Snapshot::Line* last =
              line.track->snapshot(line.track->versionAt(track.momentOf(0)))->find(line.index);
          hasLine = last != nullptr && last->facts->location() != 0;
        }
        if (links.empty()) {
          end = line.track->level() == Level::Llvm && line.track->birthOf(line.index) == 0 ? "input"
                                                                                           : end;
          break;
        }
        isAmbiguous |= links[0].evidence == Evidence::Candidate;
        if (links[0].from.track == nullptr) {
          end = "created";
          break;
        }
        line = links[0].from;
      }
      if (hasLine || (seen.size() == 1 && end == "unknown")) {
        ++ends_[end].first;
        ends_[end].second += isAmbiguous ? 1 : 0;
      }
    }
  }

  void print() const {
    std::map<std::string, Tally> totals;
    for (const auto& [key, tally] : tallies_) {
      if (listsWrong_)
        fmt::print("{} {}: {} links, {} checked, {} wrong\n", key.first, key.second, tally.links,
                   tally.checked, tally.wrong);
      Tally& total = totals[key.first];
      total = {total.links + tally.links, total.checked + tally.checked,
               total.byUser + tally.byUser, total.wrong + tally.wrong};
    }
    for (const auto& [kind, total] : totals)
      fmt::print(R"({{"kind":"{}","links":{},"checked":{},"by_user":{},"wrong":{}}})"
                 "\n",
                 kind, total.links, total.checked, total.byUser, total.wrong);
    for (const auto& [end, count] : ends_)
      fmt::print(R"({{"end":"{}","instructions":{},"ambiguous":{}}})"
                 "\n",
                 end, count.first, count.second);
  }

private:
  /// A replacement is often built where it is needed, or for another instruction first, and gets
  /// that one's line. So one that was observed is right if it took over a use, and one that was
  /// inferred, perhaps from those uses, only if it has the line of a user.
  bool isAgreedByUsers(Life line, uint32_t version, const Link& link, uint64_t own) {
    if (link.relation != Relation::Replaces && link.relation != Relation::PartOf)
      return false;
    const uint32_t previous = line.track->previousVersion(version);
    const auto before = line.track->snapshot(previous);
    const auto now = line.track->snapshot(version);
    const bool isObserved = link.evidence == Evidence::Observed;
    bool anySurvives = false;
    for (const Snapshot::Line& user : before->lines) {
      if (std::ranges::count(before->operandsOf(user), link.from.index) == 0)
        continue;
      const Snapshot::Line* later = now->find(user.life);
      anySurvives |= later != nullptr;
      if (oracle_.lineOf({line.track, user.life}, previous) == own ||
          (isObserved && later != nullptr &&
           std::ranges::count(now->operandsOf(*later), line.index) != 0))
        return true;
    }
    return isObserved && !anySurvives;
  }

  void check(Life line, uint32_t version, const std::vector<Link>& links) {
    const Link& best = links[0];
    Track& track = *line.track;
    const std::string kind =
        fmt::format("{} {}", nameOf(track.level()),
                    best.from.track == nullptr ? "created" : nameOf(best.evidence));
    const std::string detail = fmt::format("{} {} {}", track.authorOf(version).pass,
                                           nameOf(best, line), nameOf(best.basis));
    Tally& tally = tallies_[{kind, detail}];
    ++tally.links;
    const bool keepsLine = best.relation != Relation::Spills &&
                           best.relation != Relation::Reloads && best.relation != Relation::Same;
    const uint64_t own =
        best.from.track != nullptr && keepsLine ? oracle_.lineOf(line, version) : 0;
    if (own == 0)
      return;
    bool isChecked = false;
    bool byUser = false;
    for (const Link& link : links) {
      if (link.from.track == nullptr || link.evidence != best.evidence)
        continue;
      const uint64_t theirs = oracle_.lineOf(link.from, versionSeenBy(line, link));
      isChecked |= theirs != 0;
      if (theirs == own) {
        ++tally.checked;
        return;
      }
      byUser |= theirs != 0 && track.level() == Level::Llvm && link.from.track == &track &&
                isAgreedByUsers(line, version, link, own);
    }
    if (!isChecked)
      return;
    ++tally.checked;
    if (byUser)
      ++tally.byUser;
    else if (++tally.wrong <= 3 && listsWrong_)
      fmt::print("wrong: {} {} in {} at step {}\n    {}\n    {}\n", kind, detail,
                 track.set().process().unit(track.units()[0]).name,
                 numberOf(track.authorOf(version)).value_or(0), textOf(line, version),
                 textOf(best.from, versionSeenBy(line, best)));
  }

  Ancestry& ancestry_;
  Oracle oracle_;
  bool listsWrong_;
  std::map<std::pair<std::string, std::string>, Tally> tallies_;
  /// How many chains end so, and how many of those hold an ambiguous link.
  std::map<std::string_view, std::pair<uint64_t, uint64_t>> ends_;
};

} // namespace

int main(int count, char** arguments) {
  if (count < 3)
    return 2;
  const Recording tested(arguments[1]);
  const Recording numberedRecording(arguments[2]);
  Ancestry ancestry(tested);
  Ancestry numbered(numberedRecording);
  Checker checker(ancestry, numbered, count > 3);
  TrackSet& tracks = ancestry.tracksOf(0);
  for (const Succession& units : tracks.successions())
    if (const Unit& unit = tracks.process().unit(units[0]);
        unit.isSymbol && unit.kind != "global") {
      checker.checkLinks(*tracks.trackOf(units[0]));
      if (unit.level == Level::Asm)
        checker.followEmitted(*tracks.trackOf(units[0]));
    }
  checker.print();
}
