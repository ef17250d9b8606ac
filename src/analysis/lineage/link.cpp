#include "analysis/lineage/link.h"
#include "analysis/lineage/inlining.h"

#include <algorithm>

namespace passtrace {

std::string_view nameOf(const Link& link, Life line) {
  constexpr std::array names{"forwarded", "replaced", "copied",  "vectorised",
                             "expanded",  "selected", "emitted", "translated",
                             "spilled",   "reloaded", "created"};
  // MLIR's inliner moves the body of a function that has one caller.
  const bool isCarried = link.relation == Relation::Same && link.from.track != line.track;
  if ((link.relation == Relation::CopyOf || isCarried) &&
      isInliner(line.track->authorOf(line.track->birthOf(line.index)).pass))
    return "inlined";
  if (isCarried)
    return "carried";
  return names[static_cast<size_t>(link.relation)];
}

std::string_view nameOf(Evidence evidence) {
  return std::array{"observed", "inferred", "ambiguous"}[static_cast<size_t>(evidence)];
}

std::string_view nameOf(Basis basis) {
  return std::array{"probe", "uses", "location", "order",
                    "elimination"}[static_cast<size_t>(basis)];
}

uint32_t versionSeenBy(Life line, const Link& link) {
  if (link.version != noVersion)
    return link.version;
  const Life source = link.from;
  const Track& track = *source.track;
  const Process& process = track.set().process();
  Moment moment = process.lastMoment();
  if (&track.set() == &line.track->set())
    moment = static_cast<Moment>(
        static_cast<uint32_t>(line.track->momentOf(line.track->birthOf(line.index))) - 1);
  const uint32_t version = track.versionAt(moment);
  const uint32_t birth = track.birthOf(source.index);
  return std::max(std::min(version == noVersion ? 0 : version, track.deathOf(source.index) - 1),
                  birth == noVersion ? 0 : birth);
}

std::vector<Link> linksTo(const std::vector<Life>& lines, Relation relation, Basis basis) {
  std::vector<Link> links;
  for (const Life line : lines)
    if (links.size() < mostCandidates && std::ranges::count(links, line, &Link::from) == 0)
      links.push_back({relation, Evidence::Candidate, basis, line});
  if (links.size() == 1)
    links[0].evidence = Evidence::Inferred;
  return links;
}

} // namespace passtrace
