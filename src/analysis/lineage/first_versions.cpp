#include "analysis/lineage/first_versions.h"

#include "analysis/blame/read_back.h"
#include "analysis/lineage/copy_matching.h"
#include "analysis/lineage/lowering_inference.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace passtrace {
namespace {

class FirstVersion {
public:
  FirstVersion(Ancestry& ancestry, Track& track, NewLinks& links)
      : ancestry_(ancestry), track_(track), tracks_(track.set()), process_(tracks_.process()),
        moment_(track.momentOf(0)), change_(process_.changes[static_cast<size_t>(moment_) - 1]),
        name_(process_.nameAt(change_.unit, moment_)), links_(links) {}

  void infer() {
    const Level level = track_.level();
    if (level == Level::Asm)
      linkLowered(Level::Mir, inferEmission);
    else if (level == Level::Mir)
      linkLowered(Level::Llvm, inferSelection);
    else if (change_.step != noStep)
      linkToOtherFunctions();
    else if (level == Level::Llvm && change_.size != 0)
      linkHandedOver();
  }

private:
  using Line = Snapshot::Line;
  struct Source {
    Track* track = nullptr;
    std::shared_ptr<const Snapshot> lines;
  };

  static Source sourceAt(TrackSet& tracks, UnitId unit, Moment moment) {
    Track* track = tracks.trackOf(unit);
    const uint32_t version = track->versionAt(moment);
    return version != noVersion ? Source{track, track->snapshot(version)} : Source{};
  }

  /// To the function of this name at the level above: in this module if that has one.
  bool linkLowered(Level above, decltype(inferSelection)* infer) {
    std::vector<UnitId> units = tracks_.unitsNamed(name_, above);
    std::erase_if(units, [&](UnitId unit) { return process_.changeAt(unit, moment_) == nullptr; });
    if (units.empty())
      return false;
    const auto rankOf = [&](UnitId unit) {
      return std::pair(process_.unit(unit).parent == process_.unit(change_.unit).parent,
                       process_.changeAt(unit, moment_));
    };
    Track* source = tracks_.trackOf(std::ranges::max(units, {}, rankOf));
    if (const uint32_t version = source->versionAt(moment_); version != noVersion)
      infer({source, version}, track_, links_);
    return true;
  }

  const Snapshot& now() {
    if (!now_)
      now_ = track_.snapshot(0);
    return *now_;
  }

  /// Only a module that was read back has a past. A frontend may give two modules the same
  /// function.
  void linkHandedOver() {
    const UnitId module = process_.unit(change_.unit).parent;
    const std::string_view name = process_.unit(module).name;
    const auto earlier = std::span(process_.units).first(static_cast<size_t>(module));
    const bool wasSeen = std::ranges::any_of(
        earlier, [&](const Unit& unit) { return unit.isFile && unit.name == name; });
    const bool isFile = std::ranges::any_of(std::array{".o", ".bc", ".ll", ")", "<stdin>"},
                                            [&](const char* end) { return name.ends_with(end); });
    const bool readsBack = readsItsModulesBack(process_);
    if ((wasSeen || !readsBack) && linkToSameFunction(tracks_, moment_))
      return;
    if (!linkLowered(Level::Mlir, inferTranslation) && (isFile || readsBack))
      linkToEarlierProcess(isFile || wasSeen);
  }

  /// ThinLTO, and any compiler that writes a module out and reads it again.
  bool linkToSameFunction(TrackSet& tracks, Moment moment) {
    const Process& process = tracks.process();
    const std::vector<UnitId> units = tracks.unitsNamed(name_, Level::Llvm);
    for (const UnitId unit : std::views::reverse(units)) {
      if (&tracks == &tracks_ && tracks.successionOf(unit) == &track_.units())
        continue;
      const Change* last = finalStateBefore(process, unit, moment);
      if (last == nullptr || last->size != change_.size)
        continue;
      const auto end = static_cast<Moment>(last - process.changes.data() + 1);
      const Source source = sourceAt(tracks, unit, end);
      if (source.lines->opcodes() != now().opcodes())
        continue;
      for (size_t i = 0; i < now().lines.size(); ++i)
        links_.try_emplace(now().lines[i].life,
                           std::vector<Link>{{Relation::Same,
                                              Evidence::Inferred,
                                              Basis::Order,
                                              {source.track, source.lines->lines[i].life},
                                              source.track->versionAt(end)}});
      return true;
    }
    return false;
  }

  /// The module's `source_filename`, which outlasts bitcode.
  static std::string sourceFileOf(TrackSet& tracks, UnitId function, Moment moment) {
    const UnitId module = tracks.process().unit(function).parent;
    if (module == UnitId::None || !tracks.store().keptAt(module, moment))
      return {};
    std::vector<uint32_t> head(std::min<size_t>(tracks.store().linesAt(module, moment).size(), 3));
    std::iota(head.begin(), head.end(), 0);
    for (const IrLine& line : IrPrinter(tracks.store()).printSome(module, moment, head))
      for (const std::string_view text : splitLines(line.text))
        if (text.starts_with("source_filename"))
          return std::string(text);
    return {};
  }

  void linkToEarlierProcess(bool mayBeFromOtherModule) {
    const std::string file = sourceFileOf(tracks_, change_.unit, process_.lastMoment());
    std::vector<TrackSet*> others;
    for (size_t index = process_.index; index-- > 0;) {
      if (!ancestry_.hasSymbol(index, name_))
        continue;
      TrackSet& tracks = ancestry_.tracksOf(index);
      const Moment end = tracks.process().lastMoment();
      const std::vector<UnitId> units = tracks.unitsNamed(name_, Level::Llvm);
      if (!units.empty() && sourceFileOf(tracks, units.back(), end) == file &&
          linkToSameFunction(tracks, end))
        return;
      if (mayBeFromOtherModule)
        others.push_back(&tracks);
    }
    // An import, or full LTO. Several compiles may have had an inline function.
    NewLinks known = std::exchange(links_, {});
    std::unordered_map<uint32_t, std::vector<Life>> candidates;
    for (TrackSet* tracks : others | std::views::reverse) {
      linkToSameFunction(*tracks, tracks->process().lastMoment());
      for (const auto& [life, links] : std::exchange(links_, {}))
        candidates[life].push_back(links[0].from);
    }
    links_ = std::move(known);
    for (const auto& [life, lives] : candidates)
      links_.try_emplace(life, linksTo(lives, Relation::Same, Basis::Order));
  }

  /// Outlining and specialising make a function from lines of the others that the step changed.
  void linkToOtherFunctions() {
    constexpr size_t mostSources = 64;
    const Step& step = process_.steps[change_.step];
    std::vector<UnitId> units =
        tracks_.unitsNamed(name_.substr(0, name_.find('.', 1)), track_.level());
    std::erase_if(units, [&](UnitId unit) { return !tracks_.store().keptAt(unit, step.before); });
    if (units.empty())
      for (auto i = static_cast<size_t>(step.before); i < static_cast<size_t>(step.after); ++i)
        if (const Change& change = process_.changes[i];
            change.step == change_.step && process_.unit(change.unit).level == track_.level() &&
            units.size() < mostSources && tracks_.store().keptAt(change.unit, step.before))
          units.push_back(change.unit);
    std::vector<CopySource> sources;
    for (const UnitId unit : units)
      if (const Source source = sourceAt(tracks_, unit, step.before); source.track != nullptr)
        sources.push_back({source.track, source.lines, units.size() == 1});
    std::vector<const Line*> added;
    for (const Line& line : now().lines)
      if (!links_.contains(line.life))
        added.push_back(&line);
    matchCopies(now(), added, sources, CopyKind::Plain, links_);
    for (const Line* line : added)
      links_.try_emplace(line->life, madeFromNothing());
  }

  Ancestry& ancestry_;
  Track& track_;
  TrackSet& tracks_;
  const Process& process_;
  Moment moment_;
  const Change& change_;
  std::string_view name_;
  NewLinks& links_;
  std::shared_ptr<const Snapshot> now_;
};

} // namespace

void inferFirstVersion(Ancestry& ancestry, Track& track, NewLinks& links) {
  FirstVersion(ancestry, track, links).infer();
}

} // namespace passtrace
