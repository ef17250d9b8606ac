#include "analysis/lineage/link.h"

#include <algorithm>

namespace passtrace {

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
