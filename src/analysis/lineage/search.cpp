#include "analysis/lineage/search.h"

#include "analysis/assembly/addresses.h"
#include "analysis/lineage/variables.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace passtrace {
namespace {

class Search {
public:
  Search(Track& track, const LineChoice& choice)
      : track_(track), choice_(choice), choices_(track.history().lives.size()) {
    if (choice.variable)
      ofVariable_ = linesOfVariable(track, *choice.variable);
  }

  FoundLines inAllVersions() && {
    found_.sawIr = !choices_.empty();
    judgeHappenings();
    if (std::ranges::count(choices_, Choice::Unlocated) != 0)
      locateInOtherVersions();
    found_.unlocated = std::ranges::count(choices_, Choice::Unlocated);
    for (uint32_t life = 0; life < choices_.size(); ++life)
      if (choices_[life] == Choice::Chosen)
        found_.lines.push_back({&track_, life});
    return std::move(found_);
  }

  std::vector<Life> inVersion(uint32_t version) && {
    const std::vector<uint32_t> lives = track_.livesIn(version);
    std::vector<uint32_t> indexes(lives.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    const Moment moment = track_.momentOf(version);
    for (const IrLine& line : track_.printer().printSome(track_.unitOf(version), moment, indexes))
      if (isInstruction(line, track_.level()) &&
          judge(lives[line.index], line, moment) == Choice::Chosen)
        found_.lines.push_back({&track_, lives[line.index]});
    return std::move(found_.lines);
  }

private:
  enum class Choice : uint8_t { No, Unlocated, Chosen };

  void judgeHappenings() {
    std::vector<LinePlace> places;
    std::vector<uint32_t> lives;
    // Values are renumbered while a line stays as it is, so its last text is searched as well.
    for (const Happening& happening : track_.history().happenings)
      if (choice_.text || happening.event == LineEvent::Added ||
          happening.event == LineEvent::Changed) {
        places.push_back(happening.place);
        lives.push_back(happening.life);
      }
    if (choice_.text)
      for (const auto& [place, life] : track_.history().last) {
        places.push_back(place);
        lives.push_back(life);
      }
    // In batches, as the text of all that ever happened to a function is large.
    constexpr size_t batchSize = 8192;
    for (size_t first = 0; first < places.size(); first += batchSize) {
      const auto batch =
          std::span(places).subspan(first, std::min(batchSize, places.size() - first));
      const IrText text = printPlaces(track_.printer(), batch);
      for (size_t i = 0; i < text.size(); ++i)
        if (Choice& choice = choices_[lives[first + i]]; choice != Choice::Chosen)
          choice = std::max(choice, judge(lives[first + i], text[i], batch[i].moment));
    }
  }

  /// A log may define locations only in its dumps of the whole module, where a line did not change.
  void locateInOtherVersions() {
    for (uint32_t version = 0; version < track_.versionCount(); ++version) {
      const UnitId unit = track_.unitOf(version);
      if (unit == UnitId::None)
        continue;
      const Moment moment = track_.momentOf(version);
      const std::vector<uint32_t> lives = track_.livesIn(version);
      std::vector<uint32_t> indexes;
      for (uint32_t i = 0; i < lives.size(); ++i)
        if (choices_[lives[i]] == Choice::Unlocated)
          indexes.push_back(i);
      if (indexes.empty() || !track_.set().texts().printedWith(unit, moment))
        continue;
      for (const IrLine& line : track_.printer().printSome(unit, moment, indexes))
        if (const auto locations = track_.sources().locationsOf(line, moment)) {
          found_.sawLocations = found_.sawLocations || !locations->empty();
          choices_[lives[line.index]] =
              choice_.source && choice_.source->isAmong(*locations) ? Choice::Chosen : Choice::No;
        }
    }
  }

  Choice judge(uint32_t life, const IrLine& line, Moment moment) {
    const bool fits =
        (!choice_.variable || ofVariable_[life]) &&
        (!choice_.text || (track_.level() == Level::Asm ? matchesAssembly(line.text, *choice_.text)
                                                        : contains(line.text, *choice_.text)));
    if (!choice_.source || (!fits && found_.sawLocations))
      return fits ? Choice::Chosen : Choice::No;
    const std::optional<ir::SourceLocations> locations = track_.sources().locationsOf(line, moment);
    found_.sawLocations = found_.sawLocations || (locations && !locations->empty());
    if (!fits)
      return Choice::No;
    if (!locations)
      return Choice::Unlocated;
    return choice_.source->isAmong(*locations) ? Choice::Chosen : Choice::No;
  }

  Track& track_;
  const LineChoice& choice_;
  /// These two are by life.
  std::vector<Choice> choices_;
  std::vector<bool> ofVariable_;
  FoundLines found_;
};

} // namespace

FoundLines findLines(TrackSet& tracks, std::span<const UnitId> units, const LineChoice& choice) {
  std::set<const Succession*> wanted;
  for (const UnitId unit : units)
    wanted.insert(tracks.successionOf(unit));
  wanted.erase(nullptr);
  const std::vector successions(wanted.begin(), wanted.end());
  // No unit is in two successions, so the threads can share the store.
  std::vector<FoundLines> findings(successions.size());
  parallelFor(successions.size(), [&](size_t i) {
    const UnitId unit = successions[i]->front();
    findings[i] = Search(*tracks.trackOf(unit), choice).inAllVersions();
    if (findings[i].lines.empty())
      tracks.forget(unit);
  });
  FoundLines all;
  for (const FoundLines& found : findings) {
    all.lines.insert(all.lines.end(), found.lines.begin(), found.lines.end());
    all.unlocated += found.unlocated;
    all.sawIr = all.sawIr || found.sawIr;
    all.sawLocations = all.sawLocations || found.sawLocations;
  }
  return all;
}

std::vector<Life> findInstructions(Track& track, uint32_t version, const LineChoice& choice) {
  return Search(track, choice).inVersion(version);
}

} // namespace passtrace
