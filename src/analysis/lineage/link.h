#pragma once

#include "analysis/lineage/track.h"

namespace passtrace {

/// What a link rests on.
enum class Basis : uint8_t {
  /// The compiler's probe wrote it.
  Recorded,
  /// Instructions that used the one now use the other.
  Uses,
  Location,
  /// They stand at the same place in runs of like instructions.
  Order,
  /// No earlier instruction fits.
  Elimination,
};

struct Link {
  Relation relation{};
  Evidence evidence{};
  Basis basis{};
  /// None for `MadeFromNothing`.
  Life from;
  /// The version of `from` that the line was made from, where that is not the latest.
  uint32_t version = noVersion;
};

/// What a step did to make `line`: "inlined", "replaced", "selected" and so on.
std::string_view nameOf(const Link& link, Life line);
std::string_view nameOf(Evidence evidence);
std::string_view nameOf(Basis basis);

/// The version of a source as the step that made `line` found it.
uint32_t versionSeenBy(Life line, const Link& link);

/// By the life of a line that one version added.
using NewLinks = std::unordered_map<uint32_t, std::vector<Link>>;

/// The most that one line lists.
constexpr size_t mostCandidates = 8;

inline std::vector<Link> madeFromNothing() {
  return {{Relation::MadeFromNothing, Evidence::Inferred, Basis::Elimination}};
}

/// One inferred link, or candidates if there are several lines.
std::vector<Link> linksTo(const std::vector<Life>& lines, Relation relation, Basis basis);

} // namespace passtrace
