#include "analysis/lineage/ancestry.h"

#include "analysis/assembly/emission.h"
#include "analysis/lineage/first_versions.h"
#include "analysis/lineage/rewrite_inference.h"
#include "format/checksum.h"

#include <algorithm>

namespace passtrace {

TrackSet& Ancestry::tracksOf(size_t process) {
  std::unique_ptr<Loaded>& loaded = processes_[process];
  if (!loaded)
    loaded = std::make_unique<Loaded>(recording_, process);
  return loaded->tracks;
}

bool Ancestry::hasSymbol(size_t process, std::string_view symbol) {
  if (symbols_.empty()) {
    symbols_.resize(recording_.processCount());
    recording_.visitInParallel([&](const Process& each) {
      std::vector<uint64_t>& hashes = symbols_[each.index];
      for (const Unit& unit : each.units)
        if (unit.isSymbol && !unit.changes.empty())
          hashes.push_back(format::hashBytes(
              withoutLtoSuffix(unit.renames.empty() ? unit.name : unit.renames.back().second)));
      std::ranges::sort(hashes);
    });
  }
  return std::ranges::binary_search(symbols_[process], format::hashBytes(withoutLtoSuffix(symbol)));
}

Ancestry::TrackLinks& Ancestry::linksOf(Track& track) {
  const auto [entry, isNew] = links_.try_emplace(&track);
  TrackLinks& links = entry->second;
  if (!isNew)
    return links;
  TrackSet& tracks = track.set();
  if (const format::EmissionRecord* emission = tracks.links().emissionOf(track.units()[0]))
    links.emitted = passtrace::linksOf(tracks.store(), *emission);
  for (const UnitId unit : track.units())
    for (const format::LinkRecord& record :
         links.emitted.empty() ? tracks.links().of(unit) : links.emitted) {
      const uint32_t life = record.to.unit == unit ? track.lifeOf(record.to) : noLife;
      if (record.relation == Relation::Replaces && record.from.unit == unit) {
        const uint32_t replaced = track.lifeOf(record.from);
        if (replaced == noLife || replaced == life || (life == noLife && record.to.unit == unit))
          continue;
        const uint32_t version = record.version != 0 ? track.versionNumbered(unit, record.version)
                                                     : track.deathOf(replaced);
        const Replacement replacement{
            {&track, replaced}, {life != noLife ? &track : nullptr, life}, version};
        links.byReplaced[replaced] = replacement;
        if (life != noLife && record.version != 0 && version != track.birthOf(life)) {
          links.byAbsorber.emplace(life, replacement);
          continue;
        }
      }
      const bool isOwnPast = record.relation == Relation::Same && record.from.unit == unit &&
                             track.lifeOf(record.from) == life;
      if (life != noLife && !isOwnPast)
        links.recorded[life].push_back(&record);
    }
  return links;
}

const std::vector<Link>& Ancestry::recordedSourcesOf(Life line) {
  TrackLinks& links = linksOf(*line.track);
  const auto [entry, isNew] = links.resolved.try_emplace(line.index);
  std::vector<Link>& sources = entry->second;
  const auto records = links.recorded.find(line.index);
  if (!isNew || records == links.recorded.end())
    return sources;
  for (const format::LinkRecord* record : records->second) {
    Track* track = line.track->set().trackOf(record->from.unit);
    const Life from{track, track != nullptr ? track->lifeOf(record->from) : noLife};
    if (record->relation == Relation::MadeFromNothing)
      sources.push_back({record->relation, record->evidence, Basis::Recorded});
    else if (from.index != noLife && from != line && track->birthOf(from.index) != noVersion &&
             std::ranges::count(sources, from, &Link::from) == 0)
      sources.push_back({record->relation, record->evidence, Basis::Recorded, from});
  }
  // An inlined `add` stands for the call too, but it is first of all a copy.
  std::ranges::stable_sort(sources, {}, [](const Link& link) {
    return std::tuple(link.evidence, link.relation == Relation::MadeFromNothing,
                      link.relation == Relation::Replaces);
  });
  return sources;
}

const NewLinks& Ancestry::linksMadeIn(Track& track, uint32_t version) {
  const auto [entry, isNew] = linksOf(track).byVersion.try_emplace(version);
  NewLinks& links = entry->second;
  if (!isNew || track.unitOf(version) == UnitId::None)
    return links;
  // Copies are recorded only on request, and say more than what they went on to replace.
  const bool mayHideCopies = copiesCode(track.authorOf(version).pass);
  NewLinks replacements;
  for (const Happening& happening : track.happeningsIn(version))
    if (happening.event == LineEvent::Added)
      if (const std::vector<Link>& recorded = recordedSourcesOf({&track, happening.life});
          !recorded.empty())
        (mayHideCopies && recorded[0].relation == Relation::Replaces ? replacements
                                                                     : links)[happening.life] =
            recorded;
  if (version == 0)
    inferFirstVersion(*this, track, links);
  else if (track.previousVersion(version) != noVersion)
    inferRewrites(track, version, inlinedCallsOf(track.set()), links);
  for (const auto& [life, recorded] : replacements) {
    std::vector<Link>& all = links[life];
    std::erase_if(all, [&](const Link& link) {
      return (link.relation != Relation::CopyOf && link.relation != Relation::Widens) ||
             link.evidence == Evidence::Candidate ||
             std::ranges::count(recorded, link.from, &Link::from) != 0;
    });
    all.insert(all.end(), recorded.begin(), recorded.end());
  }
  return links;
}

const std::vector<Link>& Ancestry::sourcesOf(Life line) {
  const std::vector<Link>& recorded = recordedSourcesOf(line);
  const uint32_t birth = line.track->birthOf(line.index);
  if (birth == noVersion || (!recorded.empty() && (recorded[0].relation != Relation::Replaces ||
                                                   !copiesCode(line.track->authorOf(birth).pass))))
    return recorded;
  const NewLinks& links = linksMadeIn(*line.track, birth);
  const auto found = links.find(line.index);
  return found != links.end() ? found->second : recorded;
}

std::vector<Ancestry::Replacement> Ancestry::absorbedBy(Life line) {
  std::vector<Replacement> absorbed;
  for (auto [entry, end] = linksOf(*line.track).byAbsorber.equal_range(line.index); entry != end;
       ++entry)
    absorbed.push_back(entry->second);
  std::ranges::sort(absorbed, {}, [](const Replacement& one) {
    return std::pair(one.version, one.replaced.index);
  });
  return absorbed;
}

std::optional<Ancestry::Replacement> Ancestry::recordedReplacementOf(Life line) {
  const auto& all = linksOf(*line.track).byReplaced;
  const auto found = all.find(line.index);
  return found != all.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace passtrace
