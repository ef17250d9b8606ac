#include "analysis/blame/history.h"

#include "analysis/blame/known_lines.h"
#include "analysis/blame/moves.h"
#include "ir/equality.h"

#include <algorithm>
#include <utility>

namespace passtrace {
namespace {

using format::UnitLines;

/// What is remembered of a version once the store has moved on from it.
struct Version {
  struct Line {
    uint32_t serial = 0;
    LineId id{};
    uint32_t life = 0;
    bool prints = false;
  };

  UnitId unit{};
  Moment moment{};
  std::vector<Line> lines;
  std::vector<ir::Placing> placings;
};

/// What is worked out once for each stored line of a unit, by serial.
struct Known {
  std::vector<uint64_t> contents;
  /// Indexes into `traits`, or `ir::noLine`.
  std::vector<uint32_t> traitsIndexes;
  std::vector<ir::LineTraits> traits;

  const ir::LineTraits& traitsOf(uint32_t serial) const { return traits[traitsIndexes[serial]]; }
};

uint64_t hashContent(const UnitLines& lines, size_t index) {
  const format::LineHead& head = lines.head(index);
  uint64_t hash =
      ir::mixHash(static_cast<uint64_t>(head.pattern), static_cast<uint64_t>(head.name));
  for (const format::Argument argument : lines.arguments(index))
    hash = ir::mixHash(hash, uint64_t{argument.value} << 2 | argument.kind);
  return hash;
}

class Tracer {
public:
  Tracer(IrStore& store, IrPrinter& printer, KnownLines observed)
      : store_(store), printer_(printer), observed_(std::move(observed)) {}

  void addVersion(UnitId unit, Moment moment, Author author) {
    history_.authors.emplace_back(moment, std::move(author));
    // Identity does not carry over from one unit to the next.
    const bool succeeds = unit != previous_.unit && !previous_.lines.empty();
    if (succeeds)
      learnTraits(previous_, selectLines(previous_, true));
    const Known replaced = unit != previous_.unit ? std::exchange(known_, {}) : Known();

    Version next = read(unit, moment);
    std::vector<ir::LineMatch> matches(next.lines.size());
    if (!succeeds)
      matchByIdentity(next, matches);
    const std::vector<uint32_t> textual = selectLines(next, succeeds);
    learnTraits(next, textual);
    std::vector<uint32_t> oldLeft = selectLines(previous_, succeeds);
    std::vector<uint32_t> left = textual;
    if (!succeeds && store_.process().unit(unit).level == Level::Mir)
      matchCopiedRuns(next, oldLeft, left, matches);
    const std::vector<ir::KnownMatch> observed =
        observed_.between(previous_.unit, previous_.moment, unit, moment);
    matchTextually(succeeds ? replaced : known_, oldLeft, next, left, observed, matches);
    for (const uint32_t index : textual)
      if (next.lines[index].id == LineId::None && next.placings[index] == ir::Placing::Apart)
        next.placings[index] = known_.traitsOf(next.lines[index].serial).placing;

    noteEvents(next, matches);
    for (const uint32_t index : textual)
      if (matches[index].previous != ir::noLine &&
          !std::ranges::binary_search(observed, index, {}, &ir::KnownMatch::line))
        history_.lives[next.lines[index].life] = Matching::Text;
    previous_ = std::move(next);
  }

  void addDeletion(Moment moment, Author author) {
    history_.authors.emplace_back(moment, std::move(author));
    Version nothing;
    noteEvents(nothing, {});
    previous_ = nothing;
  }

  std::vector<uint32_t> currentLives() const {
    std::vector<uint32_t> lives;
    lives.reserve(previous_.lines.size());
    for (const Version::Line& line : previous_.lines)
      lives.push_back(line.life);
    return lives;
  }

  History finish() && {
    for (uint32_t i = 0; i < previous_.lines.size(); ++i)
      if (previous_.lines[i].prints)
        history_.last.push_back({{previous_.unit, previous_.moment, i}, previous_.lines[i].life});
    return std::move(history_);
  }

private:
  static ir::Placing placingOf(LineRole role) {
    if (role == LineRole::Label)
      return ir::Placing::Label;
    return role == LineRole::Instruction ? ir::Placing::Inside : ir::Placing::Apart;
  }

  /// The lines that are to be matched by their text.
  static std::vector<uint32_t> selectLines(const Version& version, bool evenWithIdentity) {
    std::vector<uint32_t> indexes;
    for (uint32_t i = 0; i < version.lines.size(); ++i)
      if (version.lines[i].prints && (evenWithIdentity || version.lines[i].id == LineId::None))
        indexes.push_back(i);
    return indexes;
  }

  Version read(UnitId unit, Moment moment) {
    const UnitLines& lines = store_.linesAt(unit, moment);
    Version version{unit, moment};
    version.lines.resize(lines.size());
    version.placings.resize(lines.size());
    const size_t firstNew = known_.contents.size();
    for (size_t i = 0; i < lines.size(); ++i) {
      const format::LineHead& head = lines.head(i);
      const uint32_t serial = lines.serial(i);
      if (serial >= firstNew) {
        known_.contents.resize(std::max<size_t>(known_.contents.size(), serial + 1));
        known_.contents[serial] = hashContent(lines, i);
      }
      version.lines[i] = {serial, head.id, 0, head.pattern != FragmentId::None};
      version.placings[i] = placingOf(head.role);
    }
    known_.traitsIndexes.resize(known_.contents.size(), ir::noLine);
    return version;
  }

  void learnTraits(const Version& version, std::vector<uint32_t> indexes) {
    // A stored line with identity prints with other numbers from version to version.
    std::erase_if(indexes, [&](uint32_t index) {
      const Version::Line& line = version.lines[index];
      return line.id == LineId::None && known_.traitsIndexes[line.serial] != ir::noLine;
    });
    if (indexes.empty())
      return;
    const IrText text = printer_.printSome(version.unit, version.moment, indexes);
    const Level level = store_.process().unit(version.unit).level;
    for (size_t i = 0; i < indexes.size(); ++i) {
      known_.traitsIndexes[version.lines[indexes[i]].serial] = known_.traits.size();
      known_.traits.push_back(ir::traitsOf(text[i].text, level));
    }
  }

  void matchByIdentity(const Version& next, std::vector<ir::LineMatch>& matches) const {
    // Most lines follow the one that they followed before, so few need the table.
    std::unordered_map<LineId, uint32_t> unmatched;
    std::vector<uint32_t> placeOfSerial(known_.contents.size(), ir::noLine);
    for (uint32_t i = 0; i < previous_.lines.size(); ++i)
      placeOfSerial[previous_.lines[i].serial] = i;
    for (uint32_t i = 0; i < next.lines.size(); ++i) {
      const Version::Line& line = next.lines[i];
      if (line.id == LineId::None)
        continue;
      matches[i].previous = std::exchange(placeOfSerial[line.serial], ir::noLine);
      if (matches[i].previous == ir::noLine)
        unmatched.emplace(line.id, i);
    }
    for (uint32_t i = 0; i < previous_.lines.size(); ++i) {
      const Version::Line& old = previous_.lines[i];
      if (placeOfSerial[old.serial] == ir::noLine)
        continue;
      if (const auto found = unmatched.find(old.id); found != unmatched.end())
        matches[found->second] = {i, known_.contents[old.serial] !=
                                         known_.contents[next.lines[found->second].serial]};
    }
  }

  /// Machine registers keep their numbers, so a run of lines that was copied is the same code.
  /// Takes the lines that it pairs out of the two lists.
  void matchCopiedRuns(const Version& next, std::vector<uint32_t>& oldLeft,
                       std::vector<uint32_t>& left, std::vector<ir::LineMatch>& matches) const {
    std::vector<uint32_t> placeOfSerial(known_.contents.size(), ir::noLine);
    for (const uint32_t index : oldLeft)
      placeOfSerial[previous_.lines[index].serial] = index;
    std::vector<bool> taken(previous_.lines.size());
    const auto agree = [&](size_t old, size_t index) {
      return old < taken.size() && index < next.lines.size() &&
             previous_.lines[old].serial == next.lines[index].serial;
    };
    uint32_t expected = 0;
    for (const uint32_t index : left) {
      const bool continues = agree(expected, index);
      const uint32_t old = continues ? expected : placeOfSerial[next.lines[index].serial];
      if (old == ir::noLine || taken[old] || (!continues && !agree(old + 1, index + 1)))
        continue;
      taken[old] = true;
      matches[index].previous = old;
      expected = old + 1;
    }
    std::erase_if(oldLeft, [&](uint32_t index) { return taken[index]; });
    std::erase_if(left, [&](uint32_t index) { return matches[index].previous != ir::noLine; });
  }

  void matchTextually(const Known& oldKnown, std::span<const uint32_t> oldIndexes,
                      const Version& next, std::span<const uint32_t> indexes,
                      std::span<const ir::KnownMatch> observed,
                      std::vector<ir::LineMatch>& matches) const {
    const auto traitsOf = [](const Known& known, const Version& version, auto selected) {
      std::vector<const ir::LineTraits*> traits;
      traits.reserve(selected.size());
      for (const uint32_t index : selected)
        traits.push_back(&known.traitsOf(version.lines[index].serial));
      return traits;
    };
    const std::vector<ir::LineMatch> found =
        ir::matchByText(traitsOf(oldKnown, previous_, oldIndexes), traitsOf(known_, next, indexes),
                        amongSelected(observed, oldIndexes, indexes));
    for (size_t i = 0; i < found.size(); ++i)
      if (found[i].previous != ir::noLine)
        matches[indexes[i]] = {oldIndexes[found[i].previous], found[i].changed};
  }

  void note(LineEvent event, const Version& version, uint32_t index) {
    if (version.lines[index].prints)
      history_.happenings.push_back({event,
                                     version.lines[index].life,
                                     static_cast<uint32_t>(history_.authors.size() - 1),
                                     {version.unit, version.moment, index}});
  }

  void noteEvents(Version& next, std::span<const ir::LineMatch> matches) {
    std::vector<bool> survives(previous_.lines.size());
    for (const ir::LineMatch& match : matches)
      if (match.previous != ir::noLine)
        survives[match.previous] = true;
    for (uint32_t i = 0; i < survives.size(); ++i)
      if (!survives[i])
        note(LineEvent::Removed, previous_, i);

    const std::vector<uint32_t> moves = findMoves(previous_.placings, next.placings, matches);
    auto move = moves.begin();
    for (uint32_t i = 0; i < matches.size(); ++i) {
      Version::Line& line = next.lines[i];
      if (matches[i].previous == ir::noLine) {
        line.life = history_.lives.size();
        history_.lives.push_back(line.id != LineId::None || !observed_.empty() ? Matching::Identity
                                                                               : Matching::Text);
        note(LineEvent::Added, next, i);
        continue;
      }
      line.life = previous_.lines[matches[i].previous].life;
      if (matches[i].changed)
        note(LineEvent::Changed, next, i);
      if (move != moves.end() && *move == i)
        note(LineEvent::Moved, next, *move++);
    }
  }

  IrStore& store_;
  IrPrinter& printer_;
  KnownLines observed_;
  History history_;
  Version previous_;
  Known known_;
};

Author authorOf(const Process& process, StepIndex step, bool isFirst) {
  if (step == noStep)
    return {std::nullopt, isFirst ? "(input)" : "(unrecorded)"};
  return {process.idOf(step), process.pass(process.steps[step].pass).name};
}

} // namespace

History traceHistory(IrStore& store, IrPrinter& printer, const Succession& succession, Moment until,
                     const VersionVisitor& onVersion, const LinksOfUnit& linksOf) {
  const Process& process = store.process();
  Tracer tracer(store, printer, KnownLines(process, succession, linksOf));
  bool isFirst = true;
  // A change whose IR was not kept shows up in the next version, whose step did not make it.
  bool missedChange = false;
  for (const UnitId unit : succession)
    for (const uint32_t index : process.unit(unit).changes) {
      const Change& change = process.changes[index];
      const auto moment = static_cast<Moment>(index + 1);
      if (moment > until)
        break;
      const Author author = authorOf(process, missedChange ? noStep : change.step, isFirst);
      if (change.version != 0) {
        tracer.addVersion(unit, moment, author);
        if (onVersion)
          onVersion(unit, moment, tracer.currentLives());
      } else if (change.kind == ChangeKind::Deleted && unit == succession.back()) {
        tracer.addDeletion(moment, author);
      }
      missedChange = change.version == 0 && change.kind != ChangeKind::Deleted;
      isFirst = false;
    }
  return std::move(tracer).finish();
}

IrText printPlaces(IrPrinter& printer, std::span<const LinePlace> places) {
  IrText text;
  text.reserve(places.size());
  std::vector<uint32_t> indexes;
  for (size_t i = 0; i < places.size(); ++i) {
    indexes.push_back(places[i].index);
    if (i + 1 < places.size() && places[i + 1].moment == places[i].moment)
      continue;
    for (IrLine& line : printer.printSome(places[i].unit, places[i].moment, indexes))
      text.push_back(std::move(line));
    indexes.clear();
  }
  return text;
}

} // namespace passtrace
