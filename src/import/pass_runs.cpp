#include "import/pass_runs.h"

#include "import/known_passes.h"

#include <utility>

namespace passtrace::importers {
namespace {

class RunFinder {
public:
  RunFinder(const DumpSeries& series, Compile& compile)
      : series_(series), dumps_(series.dumps), compile_(compile) {}

  PassRuns find() && {
    pairDumps();
    runs_.hasEveryPass = series_.hasEveryPass || looksComplete();
    findUnfinished();
    findOverlaps();
    findSaidUnchanged();
    linkInliners();
    linkFailures();
    return std::move(runs_);
  }

private:
  const Dump& dumpOf(const PassRun& run) const { return dumps_[run.firstDump()]; }
  const PassInfo& passOf(const PassRun& run) const { return compile_.pass(dumpOf(run).pass); }
  bool nests(const PassRun& run) const {
    const PassInfo& pass = passOf(run);
    return pass.level == Level::Mlir && runsOtherPasses(pass.name, pass.pipelineName);
  }

  void pairDumps() {
    std::map<std::pair<PassId, UnitId>, std::vector<RunIndex>> open;
    runs_.ofDump.assign(dumps_.size(), noRun);
    for (uint32_t i = 0; i < dumps_.size(); ++i) {
      const Dump& dump = dumps_[i];
      if (dump.kind == Dump::Between || dump.kind == Dump::PhaseEnd)
        continue;
      RunIndex index = runs_.all.size();
      const auto partner = open.find({dump.pass, dump.unit});
      if (dump.kind == Dump::Before) {
        open[{dump.pass, dump.unit}].push_back(index);
      } else if (dump.kind == Dump::After && partner != open.end() && !partner->second.empty()) {
        index = partner->second.back();
        partner->second.pop_back();
      }
      if (index == runs_.all.size())
        runs_.all.emplace_back();
      PassRun& run = runs_.all[runs_.ofDump[i] = index];
      (dump.kind == Dump::Before ? run.before : run.after) = i;
      run.status = dump.status;
      run.saidUnchanged = dump.kind == Dump::Unchanged;
      if (run.isPaired() && run.status == StepStatus::Ok)
        pairedPasses_.insert(dump.pass);
    }
  }

  /// A log of a short pipeline looks just like one of a few passes chosen from a long one. Nobody
  /// lists many passes, though, and a chosen pass tends to follow itself and to find work to do.
  bool looksComplete() const {
    constexpr size_t several = 5;
    constexpr size_t many = 16;
    std::unordered_set<std::string_view> names;
    std::unordered_map<UnitId, PassId> lastPass;
    bool followsItself = false;
    for (const PassRun& run : runs_.all) {
      const PassInfo& pass = passOf(run);
      if (names.insert(pass.name).second && (names.size() == many || isBookkeepingPass(pass.name)))
        return true;
      const Dump& dump = dumpOf(run);
      followsItself |= std::exchange(lastPass[dump.unit], dump.pass) == dump.pass &&
                       pass.level != Level::Mlir && showsChange(run.firstDump());
    }
    return names.size() >= several && !followsItself;
  }

  bool showsChange(uint32_t dump) const {
    return std::ranges::any_of(series_.sightingsOf(dump), [](const Sighting& sighting) {
      return sighting.difference > Difference::Numbering;
    });
  }

  /// The runs with a dump only before them that no later dump shows to have ended, last first.
  /// Returns whether there are others.
  bool findPossiblyRunning(std::vector<RunIndex>& running) {
    std::unordered_set<UnitId> dumpedLater;
    bool others = false;
    for (uint32_t i = dumps_.size(); i-- > 0;) {
      const RunIndex index = runs_.ofDump[i];
      if (index == noRun)
        continue;
      if (const PassRun& run = runs_.all[index]; run.after == noDump) {
        // Only MLIR runs passes inside passes, or on several threads.
        bool ended = passOf(run).level != Level::Mlir
                         ? !dumpedLater.empty()
                         : dumpedLater.contains(dumps_[i].unit) && !nests(run);
        for (UnitId unit = dumps_[i].unit; (unit = compile_.unit(unit).parent) != UnitId::None;)
          ended |= dumpedLater.contains(unit);
        others |= ended;
        if (!ended)
          running.push_back(index);
      }
      dumpedLater.insert(dumps_[i].unit);
    }
    return others;
  }

  /// Whether a pass that lacks its second dump cannot just have changed nothing.
  bool dumpsAfterUnchanged() const {
    return !series_.afterOnlyIfChanged && std::ranges::any_of(runs_.all, [&](const PassRun& run) {
      if (!run.isPaired() || run.status != StepStatus::Ok)
        return false;
      if (passOf(run).level != Level::Mlir)
        return runs_.hasEveryPass || pairedPasses_.contains(dumps_.back().pass);
      return !nests(run) && !showsChange(run.after);
    });
  }

  void findUnfinished() {
    if (runs_.all.empty())
      return;
    const bool skipsAfterDumps = findPossiblyRunning(possiblyRunning_);
    const RunIndex last = *std::ranges::find_if(runs_.ofDump | std::views::reverse,
                                                [](RunIndex run) { return run != noRun; });
    const Ending& ending = series_.ending;
    const bool cut = runs_.all[last].status == StepStatus::Unfinished;
    const bool lastIsOpen = runs_.all[last].after == noDump;
    const bool insideAnother = std::ranges::any_of(possiblyRunning_, [&](RunIndex run) {
      return compile_.isWithin(dumpOf(runs_.all[last]).unit, dumpOf(runs_.all[run]).unit);
    });

    std::vector<RunIndex> unfinished;
    if (!skipsAfterDumps && !pairedPasses_.empty() && !series_.afterOnlyIfChanged &&
        (cut || ending.early || (insideAnother && dumpsAfterUnchanged())))
      unfinished = possiblyRunning_;
    else if (lastIsOpen && ending.early && !ending.inBanner &&
             (runs_.hasEveryPass || !ending.passIsNamed))
      unfinished = {last};
    for (const RunIndex run : unfinished) {
      runs_.all[run].status = ending.status;
      runs_.all[run].lastsUntil = dumps_.size();
    }
    runs_.stoppedIn = cut ? last : unfinished.empty() ? noRun : unfinished[0];
  }

  /// Whether the second run, which began on the same unit while the first was open, may be on
  /// another operation. No pass runs itself, and few run others.
  bool mayBeOnNamesake(const PassRun& outer, const PassRun& inner) const {
    const auto ambiguous = series_.ambiguousUntil.find(dumpOf(inner).unit);
    return dumpOf(outer).pass == dumpOf(inner).pass ||
           (ambiguous != series_.ambiguousUntil.end() && inner.before < ambiguous->second &&
            !nests(outer));
  }

  /// Threads mix the dumps of operations that have one name. That puts in doubt all the runs on
  /// their unit, from when one begins until none is open.
  void findOverlaps() {
    struct Stretch {
      std::vector<RunIndex> open;
      std::vector<RunIndex> unmarked;
      bool isMixed = false;
    };
    std::unordered_map<UnitId, Stretch> stretches;
    for (uint32_t i = 0; i < dumps_.size(); ++i) {
      const RunIndex index = runs_.ofDump[i];
      if (index == noRun || (!runs_.all[index].isPaired() && runs_.all[index].lastsUntil == 0))
        continue;
      Stretch& stretch = stretches[dumps_[i].unit];
      if (i == runs_.all[index].before) {
        stretch.isMixed |= !stretch.open.empty() &&
                           mayBeOnNamesake(runs_.all[stretch.open.back()], runs_.all[index]);
        stretch.open.push_back(index);
        stretch.unmarked.push_back(index);
      } else {
        stretch.isMixed |= stretch.open.back() != index;
        stretch.open.erase(
            std::prev(std::ranges::find(stretch.open | std::views::reverse, index).base()));
      }
      if (stretch.isMixed)
        for (const RunIndex run : std::exchange(stretch.unmarked, {}))
          runs_.all[run].overlapsNamesake = true;
      if (stretch.open.empty())
        stretches.erase(dumps_[i].unit);
    }
  }

  /// Dumps are chosen by pass, so one that has a dump after some of its runs and not after others
  /// gets it only for a change.
  void findSaidUnchanged() {
    for (PassRun& run : runs_.all)
      run.saidUnchanged |=
          run.after == noDump && run.status == StepStatus::Ok &&
          (series_.afterOnlyIfChanged ||
           (passOf(run).level == Level::Mlir && pairedPasses_.contains(dumpOf(run).pass)));
    if (series_.ending.early || runs_.stoppedIn != noRun)
      for (const RunIndex run : possiblyRunning_)
        runs_.all[run].saidUnchanged = false;
  }

  bool isBelow(uint32_t dump, UnitId unit) {
    return dump < dumps_.size() && runs_.ofDump[dump] != noRun && dumps_[dump].unit != unit &&
           compile_.isWithin(dumps_[dump].unit, unit);
  }

  /// Any of the runs on inner operations that adjoin the inliner's dump may be nested in it.
  void linkInliners() {
    for (RunIndex index = 0; index < runs_.all.size(); ++index) {
      PassRun& inliner = runs_.all[index];
      const PassInfo& pass = passOf(inliner);
      if (pass.level != Level::Mlir || !isMlirInliner(pass.name) || inliner.saidUnchanged)
        continue;
      const UnitId unit = dumpOf(inliner).unit;
      const int direction = inliner.before != noDump ? 1 : -1;
      for (uint32_t i = inliner.firstDump() + direction; isBelow(i, unit); i += direction)
        if (PassRun& run = runs_.all[runs_.ofDump[i]]; !run.isPaired())
          run.inliner = index;
      if (inliner.after != noDump || inliner.lastsUntil != 0)
        continue;
      inliner.lastsUntil = inliner.before + 1;
      while (isBelow(inliner.lastsUntil, unit) &&
             compile_.pass(dumps_[inliner.lastsUntil].pass).pipelineName == "canonicalize")
        ++inliner.lastsUntil;
    }
  }

  /// A failure ends the pipeline, so a later one on the same or an outer operation is that of the
  /// pass which ran it.
  void linkFailures() {
    std::vector<RunIndex> failed;
    for (RunIndex index = 0; index < runs_.all.size(); ++index) {
      const PassRun& outer = runs_.all[index];
      if (outer.status != StepStatus::Failed || outer.before != noDump)
        continue;
      while (!failed.empty() &&
             compile_.isWithin(dumpOf(runs_.all[failed.back()]).unit, dumpOf(outer).unit)) {
        runs_.all[failed.back()].failedAround = index;
        failed.pop_back();
      }
      failed.push_back(index);
    }
  }

  const DumpSeries& series_;
  const std::deque<Dump>& dumps_;
  Compile& compile_;
  PassRuns runs_;
  std::unordered_set<PassId> pairedPasses_;
  std::vector<RunIndex> possiblyRunning_;
};

} // namespace

PassRuns findRuns(const DumpSeries& series, Compile& compile) {
  return RunFinder(series, compile).find();
}

} // namespace passtrace::importers
