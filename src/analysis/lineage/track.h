#pragma once

#include "analysis/blame/history.h"
#include "analysis/blame/source_locations.h"
#include "analysis/lineage/line_facts.h"
#include "analysis/lineage/recorded_links.h"
#include "ir/text_match.h"

#include <deque>

namespace passtrace {

constexpr uint32_t noLife = UINT32_MAX;
constexpr uint32_t noVersion = UINT32_MAX;

/// The instructions of one version.
struct Snapshot {
  struct Line {
    uint32_t life = 0;
    const LineFacts* facts = nullptr;
    uint32_t firstOperand = 0;
    /// The life of its label.
    uint32_t block = noLife;
  };
  std::vector<Line> lines;
  std::vector<uint32_t> operands;
  /// By life: its place in `lines`, or `ir::noLine`.
  std::vector<uint32_t> places;

  /// Their lives. One that no line defines is `noLife`.
  std::span<const uint32_t> operandsOf(const Line& line) const {
    return std::span(operands).subspan(line.firstOperand, line.facts->uses.size());
  }
  std::vector<uint64_t> opcodes() const;
  const Line* find(uint32_t life) const {
    return life < places.size() && places[life] != ir::noLine ? &lines[places[life]] : nullptr;
  }
};

class TrackSet;

/// One function at one level, with each of its lines followed through all its versions. A version
/// is known by its place in `History::authors`.
class Track {
public:
  Track(TrackSet& set, const Succession& units);
  Track(const Track&) = delete;

  TrackSet& set() const { return set_; }
  const Succession& units() const { return units_; }
  Level level() const;
  const History& history() const { return history_; }
  IrPrinter& printer() { return printer_; }
  SourceReader& sources() { return sources_; }

  uint32_t versionCount() const { return versions_.size(); }
  Moment momentOf(uint32_t version) const { return history_.authors[version].first; }
  const Author& authorOf(uint32_t version) const { return history_.authors[version].second; }
  /// None for the version that stands for its deletion.
  UnitId unitOf(uint32_t version) const { return versions_[version].unit; }
  /// The last one with lines at or before `moment`, or `noVersion`.
  uint32_t versionAt(Moment moment) const;
  uint32_t previousVersion(uint32_t version) const {
    return versionAt(static_cast<Moment>(static_cast<uint32_t>(momentOf(version)) - 1));
  }
  const Change& changeOf(uint32_t version) const;
  /// Whether the step took the function's code away as a whole.
  bool losesBody(uint32_t version) const;
  /// Whether the probe gave the lines an identity.
  bool hasIds() const { return !byUnit_.empty() && !byUnit_.rbegin()->second.lifeById.empty(); }
  /// The one that a unit's own numbering calls so, or `noVersion`.
  uint32_t versionNumbered(UnitId unit, uint32_t number) const;
  std::span<const Happening> happeningsIn(uint32_t version) const;

  /// In order of time. There are none for a line that prints nothing, such as an argument.
  std::span<const Happening* const> happeningsOf(uint32_t life) const;
  /// These give `noVersion` for a line that prints nothing, and for one that is still there.
  uint32_t birthOf(uint32_t life) const;
  uint32_t deathOf(uint32_t life) const;

  /// `noLife` if there is no such line.
  uint32_t lifeOf(const format::LineRef& line);
  /// The life of each stored line.
  std::vector<uint32_t> livesIn(uint32_t version);
  /// Where the line is stored in that version, or where it last was.
  std::optional<LinePlace> placeOf(uint32_t life, uint32_t version);

  /// The last few are kept.
  std::shared_ptr<const Snapshot> snapshot(uint32_t version);

private:
  struct Version {
    UnitId unit{};
    /// The lives of its lines that have no id, in order.
    std::vector<uint32_t> livesWithoutId;
  };
  struct UnitIndex {
    std::vector<uint32_t> lifeById;
    std::vector<const LineFacts*> factsBySerial;
  };

  void indexHappenings();
  void learnFacts(uint32_t version);

  TrackSet& set_;
  const Succession& units_;
  IrPrinter printer_;
  SourceReader sources_;
  History history_;
  std::vector<Version> versions_;
  std::map<UnitId, UnitIndex> byUnit_;
  std::vector<const Happening*> byLife_;
  std::vector<uint32_t> firstOfLife_;
  std::deque<LineFacts> facts_;
  std::deque<std::pair<uint32_t, std::shared_ptr<const Snapshot>>> snapshots_;
};

/// One line, from the step that added it to the one that removed it.
struct Life {
  Track* track = nullptr;
  uint32_t index = noLife;

  auto operator<=>(const Life&) const = default;
};

/// As `bareText` gives it, in that version or the last that had the line.
std::string textOf(Life line, uint32_t version);

} // namespace passtrace
