#include "import/attribution.h"

#include "format/unknown_size.h"
#include "import/known_passes.h"
#include "import/pass_runs.h"

#include <array>
#include <utility>

namespace passtrace::importers {
namespace {

using StepFlags = format::StepBeginRecord::Flags;

/// Counts dumps from 1. A run's time is that of the first dump after its end.
using DumpTime = uint32_t;

/// The last two runs of some kind. Two are enough to leave a change in doubt.
struct RecentRuns {
  std::array<RunIndex, 2> runs{noRun, noRun};
  void add(RunIndex run) { runs = {run, runs[0]}; }
};

struct UnitTrack {
  DumpTime seenAt = 0;
  /// Those that have ended: on this unit, and on the functions of this LLVM module.
  RecentRuns onIt;
  RecentRuns inside;
  std::vector<RunIndex> running;
  std::vector<UnitId> children;
  bool listed = false;
  bool present = false;
  bool shared = false;
};

struct RunTrack {
  EventIndex event = noEvent;
  DumpTime endedAt = 0;
  /// How many of the units that it ran on were next seen with no other run in between.
  uint32_t unitsAccountedFor = 0;
  bool inDoubt = false;
  bool hasNestedRuns = false;
};

/// A change, before it has its place among the steps.
struct Finding {
  Sighting sighting;
  RunIndex author = noRun;
  /// The latest run that may have made it.
  RunIndex suspect = noRun;
};

class Attributor {
public:
  Attributor(const DumpSeries& series, Compile& compile)
      : series_(series), compile_(compile), runs_(findRuns(series, compile)),
        runTracks_(runs_.all.size()), unitTracks_(compile.unitCount() + 1) {}

  bool addSteps() {
    for (dump_ = 0; dump_ < series_.dumps.size(); ++dump_) {
      for (auto due = endings_.begin(); due != endings_.end() && due->first <= dump_;
           due = endings_.erase(due))
        endRun(due->second);
      takeDump();
    }
    for (RunIndex run = 0; run < runs_.all.size(); ++run)
      if (isAccountedFor(run))
        compile_.event(runTracks_[run].event).flags |= StepFlags::IrWatched;
    for (const auto& [dump, text] : series_.errors)
      addError(runTracks_[runs_.ofDump[dump]].event, text);
    compile_.addCaveat(
        "passes_may_be_missing",
        "the log has so few passes that others may have run between them, so a step's changes are "
        "known only from dumps on both sides of it; if it has every pass, import with --all-passes",
        lackedEveryPass_ ? 1 : 0);
    compile_.job().lackedEveryPass |= lackedEveryPass_;
    return addEnding();
  }

private:
  DumpTime now() const { return dump_ + 1; }
  UnitTrack& track(UnitId unit) { return unitTracks_[static_cast<size_t>(unit)]; }
  UnitId parentOf(UnitId unit) { return compile_.unit(unit).parent; }
  const Dump& dumpOf(RunIndex run) const { return series_.dumps[runs_.all[run].firstDump()]; }

  /// The units that a run may change, with all that is in them.
  std::span<const UnitId> scopeOf(RunIndex run) {
    const Dump& dump = dumpOf(run);
    scope_ = compile_.ownerOf(dump.unit);
    const UnitInfo& owner = compile_.unit(scope_);
    if (owner.members.empty())
      return {&scope_, 1};
    if (!dump.showsModule)
      return owner.members;
    scope_ = owner.parent;
    return {&scope_, 1};
  }

  void takeDump() {
    const Dump& dump = series_.dumps[dump_];
    const RunIndex run = runs_.ofDump[dump_];
    switch (dump.kind) {
    case Dump::PhaseEnd: compile_.add({.kind = Event::PhaseEnd, .text = dump.text}); break;
    case Dump::Unchanged: addUnchanged(run); break;
    case Dump::After: takeDumpAfter(run); break;
    case Dump::Between:
    case Dump::Before:
      examineSightings();
      for (const Finding& finding : findings_)
        addChange(finding, isRenumberedBySuspect(finding) ? finding.suspect : noRun);
      if (run != noRun)
        beginRun(run);
      break;
    }
  }

  static bool isRenumberedBySuspect(const Finding& finding) {
    return finding.sighting.difference == Difference::Numbering && finding.sighting.followsItself;
  }

  void beginRun(RunIndex index) {
    const PassRun& run = runs_.all[index];
    const bool hasIr = !series_.sightingsOf(dump_).empty();
    addStep(index, hasIr ? StepFlags::InputKnown : 0U);
    if (run.saidUnchanged) {
      compile_.event(runTracks_[index].event).flags |= hasIr ? StepFlags::IrWatched : 0U;
      return;
    }
    for (const UnitId unit : scopeOf(index))
      track(unit).running.push_back(index);
    if (run.after == noDump)
      endings_.emplace(std::max(run.lastsUntil, dump_ + 1), index);
  }

  void endRun(RunIndex run) {
    runTracks_[run].endedAt = now();
    UnitId module{};
    for (const UnitId unit : scopeOf(run)) {
      std::vector<RunIndex>& running = track(unit).running;
      if (const auto own = std::ranges::find(running | std::views::reverse, run);
          own.base() != running.begin())
        running.erase(std::prev(own.base()));
      track(unit).onIt.add(run);
      if (const Level level = compile_.unit(unit).level;
          level == Level::Llvm || level == Level::Mir)
        module = parentOf(unit);
    }
    if (module != UnitId::None)
      track(module).inside.add(run);
  }

  void takeDumpAfter(RunIndex index) {
    endRun(index);
    examineSightings();
    const bool begun = runTracks_[index].event != noEvent;
    const bool changed = std::ranges::count(findings_, index, &Finding::author) != 0;
    // What the step may not have done stays out of it, where it would pass for the step's work.
    const auto isInside = [&](const Finding& finding) {
      const Difference difference = finding.sighting.difference;
      return finding.author == index || (begun && finding.author == noRun) ||
             (finding.suspect == index && finding.author == noRun &&
              (difference == Difference::Numbering ? isRenumberedBySuspect(finding) : !changed));
    };
    for (const Finding& finding : findings_)
      if (!isInside(finding))
        addChange(finding, noRun);
    if (!begun)
      addStep(index, 0);
    if (!series_.sightingsOf(dump_).empty())
      compile_.event(runTracks_[index].event).flags |= StepFlags::OutputKnown;
    for (const Finding& finding : findings_)
      if (isInside(finding))
        addChange(finding, index);
  }

  void addUnchanged(RunIndex run) {
    bool believed = !series_.filteredUnits.contains(dumpOf(run).unit);
    bool hasIr = true;
    for (const UnitId unit : scopeOf(run)) {
      believed &= !series_.filteredUnits.contains(unit);
      findSuspects(unit, track(unit).seenAt, SharedUnit::No);
      hasIr &= suspects_.empty() && track(unit).present;
    }
    addStep(run, believed && hasIr ? StepFlags::IrWatched : 0U);
  }

  RunIndex innermostRunning(UnitId unit) {
    RunIndex innermost = noRun;
    for (; unit != UnitId::None; unit = parentOf(unit))
      if (const std::vector<RunIndex>& running = track(unit).running; !running.empty())
        innermost = innermost == noRun ? running.back() : std::max(innermost, running.back());
    return innermost;
  }

  EventIndex eventOf(RunIndex run) const { return run == noRun ? noEvent : runTracks_[run].event; }

  void addStep(RunIndex run, uint32_t flags) {
    std::vector<RunIndex> chain{run};
    for (RunIndex outer = runs_.all[run].failedAround; outer != noRun && eventOf(outer) == noEvent;
         outer = runs_.all[outer].failedAround)
      chain.push_back(outer);
    for (const RunIndex each : chain | std::views::reverse) {
      const Dump& dump = dumpOf(each);
      const RunIndex failedAround = runs_.all[each].failedAround;
      const UnitId within = runs_.all[each].overlapsNamesake ? parentOf(dump.unit) : dump.unit;
      const RunIndex parent = failedAround != noRun ? failedAround : innermostRunning(within);
      if (parent != noRun)
        runTracks_[parent].hasNestedRuns = true;
      runTracks_[each].event = compile_.add({.status = runs_.all[each].status,
                                             .parent = eventOf(parent),
                                             .unit = dump.unit,
                                             .pass = dump.pass});
    }
    compile_.event(eventOf(run)).flags |= flags;
  }

  /// `holder` is for a change that has no author. Without one, it goes between steps.
  void addChange(const Finding& finding, RunIndex holder) {
    const Sighting& sighting = finding.sighting;
    const bool hasAuthor = finding.author != noRun;
    Event change{.kind = Event::Change,
                 .parent = eventOf(hasAuthor         ? finding.author
                                   : holder != noRun ? holder
                                                     : innermostRunning(sighting.unit)),
                 .unit = sighting.unit,
                 .version = sighting.version,
                 .size = sighting.sizeUnknown ? format::unknownSize : sighting.size};
    if (sighting.difference == Difference::Gone) {
      change.change = ChangeKind::Deleted;
      // Any step around a deletion would be blamed for it.
      change.parent = eventOf(finding.author);
    } else if (hasAuthor && sighting.linesUnknown) {
      Event withoutIr = change;
      withoutIr.change = ChangeKind::Changed;
      withoutIr.version = 0;
      compile_.add(withoutIr);
    } else if (hasAuthor) {
      change.change =
          sighting.difference == Difference::First ? ChangeKind::Created : ChangeKind::Changed;
    }
    compile_.add(change);
  }

  void examineSightings() {
    findings_.clear();
    for (const Sighting& sighting : series_.sightingsOf(dump_))
      examine(sighting);
    // Not sooner: a new unit needs the time at which its parent was last seen without it.
    for (const Sighting& sighting : series_.sightingsOf(dump_))
      track(sighting.unit).seenAt = now();
    for (const Sighting& sighting : series_.sightingsOf(dump_))
      if (sighting.outermost && !track(sighting.unit).children.empty())
        examineUnchangedParts(sighting.unit);
  }

  void examineUnchangedParts(UnitId outermost) {
    for (std::vector<UnitId> parents{outermost}; !parents.empty();) {
      std::vector<UnitId>& children = track(parents.back()).children;
      parents.pop_back();
      std::erase_if(children,
                    [&](UnitId child) { return !(track(child).listed = track(child).present); });
      for (const UnitId child : children) {
        if (track(child).seenAt != now())
          examine({.unit = child, .shared = track(child).shared});
        track(child).seenAt = now();
        if (!track(child).children.empty())
          parents.push_back(child);
      }
    }
  }

  /// When the unit was last known to be absent, or 0.
  DumpTime lastAbsent(UnitId unit) {
    DumpTime time = 0;
    while ((unit = parentOf(unit)) != UnitId::None)
      time = std::max(time, track(unit).seenAt);
    return time;
  }

  void examine(const Sighting& sighting) {
    const UnitId unit = sighting.unit;
    const bool isFirst = sighting.difference == Difference::First;
    const bool isGone = sighting.difference == Difference::Gone;
    const DumpTime since = isFirst ? lastAbsent(unit) : track(unit).seenAt;
    notePresence(sighting);
    findSuspects(unit, since, sighting.shared || isFirst ? SharedUnit::Yes : SharedUnit::No);

    // No pass deletes the unit that it runs on, and few create it.
    const auto ranOnIt = [&](RunIndex run) { return compile_.ownerOf(dumpOf(run).unit) == unit; };
    if (isGone)
      std::erase_if(suspects_, ranOnIt);
    const bool createdByStep = isFirst && sighting.createdByStep;
    if (createdByStep)
      suspects_ = {runs_.ofDump[dump_]};
    else
      weighInliner(isFirst || isGone || sighting.symbolsDiffer);

    const bool certain =
        createdByStep || (suspects_.size() == 1 && !sighting.doubtful && since != 0 &&
                          !(isFirst && ranOnIt(suspects_[0])) && isOnlyCause(sighting, since));
    noteSuspects(unit, certain);
    if (sighting.difference == Difference::None)
      return;
    const bool isChange = sighting.difference != Difference::Numbering;
    if (const RunIndex next = runs_.ofDump[dump_]; isChange && suspects_.empty() && next != noRun)
      doubt(runs_.all[next].inliner);
    findings_.push_back({sighting, certain && isChange ? suspects_[0] : noRun,
                         suspects_.empty() ? noRun : latestSuspect()});
  }

  void notePresence(const Sighting& sighting) {
    UnitTrack& unit = track(sighting.unit);
    unit.present = sighting.difference != Difference::Gone;
    unit.shared = sighting.shared;
    // A machine function is no part of its module's text.
    if (compile_.unit(sighting.unit).level != Level::Mir && !std::exchange(unit.listed, true))
      track(parentOf(sighting.unit)).children.push_back(sighting.unit);
  }

  enum class SharedUnit : uint8_t { No, Yes };

  /// The runs that may have changed the unit since then.
  void findSuspects(UnitId unit, DumpTime since, SharedUnit shared) {
    suspects_.clear();
    const auto addRecent = [&](const RecentRuns& recent) {
      for (const RunIndex run : recent.runs)
        if (run != noRun && runTracks_[run].endedAt > since &&
            std::ranges::find(suspects_, run) == suspects_.end())
          suspects_.push_back(run);
    };
    for (UnitId outer = unit; outer != UnitId::None; outer = parentOf(outer)) {
      addRecent(track(outer).onIt);
      if (shared == SharedUnit::Yes)
        addRecent(track(outer).inside);
    }
    // A pass waits while one that it started runs, and a container does nothing itself.
    const RunIndex running = innermostRunning(unit);
    const auto excusesIt = [&](RunIndex run) {
      return isBracketed(run, since) || compile_.pass(dumpOf(running).pass).container;
    };
    if (running != noRun && std::ranges::none_of(suspects_, excusesIt))
      suspects_.push_back(running);
  }

  /// Whether the run lasted from that dump to this one.
  bool isBracketed(RunIndex index, DumpTime since) const {
    const PassRun& run = runs_.all[index];
    return run.isPaired() && since > run.before && dump_ <= run.after;
  }

  RunIndex latestSuspect() const {
    return *std::ranges::max_element(suspects_, {},
                                     [&](RunIndex run) { return runTracks_[run].endedAt; });
  }

  /// The inliner may have run on either side of a pass that it started, but leaves alone an
  /// operation whose calls stay as they are.
  void weighInliner(bool mayHaveInlined) {
    const auto nested = std::ranges::find_if(
        suspects_, [&](RunIndex run) { return runs_.all[run].inliner != noRun; });
    if (nested == suspects_.end())
      return;
    const RunIndex inliner = runs_.all[*nested].inliner;
    std::erase(suspects_, inliner);
    if (mayHaveInlined)
      suspects_.push_back(inliner);
  }

  /// Whether the one suspect is all that ran.
  bool isOnlyCause(const Sighting& sighting, DumpTime since) {
    const RunIndex run = suspects_[0];
    if (runs_.all[run].overlapsNamesake)
      return false;
    if (isBracketed(run, since)) {
      const PassInfo& pass = compile_.pass(dumpOf(run).pass);
      return runs_.hasEveryPass || runTracks_[run].hasNestedRuns || dump_ != runs_.all[run].after ||
             pass.level != Level::Mlir || !runsOtherPasses(pass.name, pass.pipelineName);
    }
    lackedEveryPass_ |= !runs_.hasEveryPass;
    const Dump& dump = series_.dumps[dump_];
    const auto isFiltered = [&](UnitId unit) { return series_.filteredUnits.contains(unit); };
    const bool hiddenPassRan =
        dump.followsHiddenPass || series_.passesAfterHidden.contains(dump.pass);
    return runs_.hasEveryPass && !isFiltered(sighting.unit) &&
           !(sighting.shared && isFiltered(parentOf(sighting.unit))) &&
           !(hiddenPassRan && sighting.difference != Difference::None);
  }

  void doubt(RunIndex run) {
    if (run != noRun)
      runTracks_[run].inDoubt = true;
  }

  void noteSuspects(UnitId unit, bool certain) {
    for (const RunIndex run : suspects_) {
      const std::span<const UnitId> scope = scopeOf(run);
      const bool ranOnIt = std::ranges::binary_search(scope, unit);
      // A pass on a function is judged by that function, unless its own dump shows more.
      if (!ranOnIt && !dumpOf(run).showsModule && !compile_.isWithin(unit, scope[0]))
        continue;
      if (!certain || series_.dumps[dump_].partial)
        doubt(run);
      else if (ranOnIt && runTracks_[run].endedAt != 0)
        ++runTracks_[run].unitsAccountedFor;
    }
  }

  bool isAccountedFor(RunIndex run) {
    return !runTracks_[run].inDoubt && !runs_.all[run].overlapsNamesake &&
           runTracks_[run].unitsAccountedFor >= scopeOf(run).size();
  }

  void addError(EventIndex step, std::string_view text) {
    compile_.add({.kind = Event::Error, .parent = step, .text = compile_.addText(text)});
  }

  bool addEnding() {
    const Ending& ending = series_.ending;
    EventIndex step = eventOf(runs_.stoppedIn);
    if (step == noEvent && ending.early)
      step = compile_.add({.status = ending.status, .unit = ending.unit, .pass = ending.pass});
    if (step != noEvent)
      for (const std::string& text : ending.errors)
        addError(step, text);
    return step == noEvent;
  }

  const DumpSeries& series_;
  Compile& compile_;
  const PassRuns runs_;
  std::vector<RunTrack> runTracks_;
  std::vector<UnitTrack> unitTracks_;
  /// Runs with no dump after them, by the first dump that follows their end.
  std::multimap<uint32_t, RunIndex> endings_;
  uint32_t dump_ = 0;
  bool lackedEveryPass_ = false;

  UnitId scope_{};
  std::vector<RunIndex> suspects_;
  std::vector<Finding> findings_;
};

} // namespace

bool addSteps(const DumpSeries& series, Compile& compile) {
  return Attributor(series, compile).addSteps();
}

} // namespace passtrace::importers
