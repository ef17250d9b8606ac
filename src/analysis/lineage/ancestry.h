#pragma once

#include "analysis/lineage/inlining.h"
#include "analysis/lineage/link.h"

namespace passtrace {

/// Where each instruction of a recording came from: what the probes saw, and what follows from the
/// IR where they saw nothing.
class Ancestry {
public:
  explicit Ancestry(const Recording& recording) : recording_(recording) {}

  const Recording& recording() const { return recording_; }
  TrackSet& tracksOf(size_t process);
  /// Whether a process has a unit of this name, without reading its IR.
  bool hasSymbol(size_t process, std::string_view symbol);

  /// What the line was made from, the best first. It is empty for a line of the compiler's input,
  /// and where nothing is known.
  const std::vector<Link>& sourcesOf(Life line);

  struct Replacement {
    Life replaced;
    /// None for a constant.
    Life by;
    uint32_t version = 0;
  };
  /// Those that were recorded in which the line took over an instruction after it was made.
  std::vector<Replacement> absorbedBy(Life line);
  /// What took the line's place, if that was recorded.
  std::optional<Replacement> recordedReplacementOf(Life line);

  /// The links of all instructions that a version added.
  const NewLinks& linksMadeIn(Track& track, uint32_t version);
  InlinedCalls& inlinedCallsOf(const TrackSet& tracks) {
    return processes_.at(tracks.process().index)->inlined;
  }

private:
  struct Loaded {
    Loaded(const Recording& recording, size_t process) : tracks(recording, process) {}
    TrackSet tracks;
    InlinedCalls inlined{tracks};
  };
  struct TrackLinks {
    /// By the life of the new line. The other is looked up only when it is wanted, as it may need
    /// another function's history.
    std::unordered_map<uint32_t, std::vector<const format::LinkRecord*>> recorded;
    std::vector<format::LinkRecord> emitted;
    std::unordered_map<uint32_t, Replacement> byReplaced;
    std::unordered_multimap<uint32_t, Replacement> byAbsorber;
    NewLinks resolved;
    std::map<uint32_t, NewLinks> byVersion;
  };

  TrackLinks& linksOf(Track& track);
  const std::vector<Link>& recordedSourcesOf(Life line);

  const Recording& recording_;
  std::map<size_t, std::unique_ptr<Loaded>> processes_;
  std::map<const Track*, TrackLinks> links_;
  /// By process: hashes, in order.
  std::vector<std::vector<uint64_t>> symbols_;
};

} // namespace passtrace
