#include "analysis/lineage/chain.h"

#include "analysis/blame/source_text.h"
#include "ir/debug_info.h"
#include "ir/lines.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace passtrace {
namespace {

class ChainWalker {
public:
  ChainWalker(Ancestry& ancestry, Folding folding)
      : ancestry_(ancestry), folds_(folding == Folding::FoldTrivial) {}

  std::vector<ChainRow> walk(Life line, uint32_t version) && {
    for (std::set<Life> seen; seen.insert(line).second;) {
      const std::vector<Link>& links = ancestry_.sourcesOf(line);
      addLife(line, version, links);
      if (links.empty() || links[0].from.track == nullptr)
        break;
      version = versionSeenBy(line, links[0]);
      line = links[0].from;
    }
    addSource();
    return std::move(rows_);
  }

private:
  void addLife(Life line, uint32_t version, const std::vector<Link>& links) {
    Track& track = *line.track;
    std::vector<const Happening*> happenings;
    std::vector<LinePlace> places;
    for (const Happening* happening : track.happeningsOf(line.index))
      if (happening->author <= version && happening->event != LineEvent::Removed) {
        happenings.push_back(happening);
        places.push_back(happening->place);
      }
    if (happenings.empty())
      return;
    const IrText text = printPlaces(track.printer(), places);
    // That it is one line in all those versions is itself a guess, if only its text says so.
    const bool byText =
        track.history().lives[line.index] == Matching::Text && version != happenings[0]->author;
    for (size_t i = happenings.size(); i-- > 0;) {
      const bool isTrivial = i != 0 ? isTrivialChange(track, *happenings[i], text[i - 1], text[i])
                                    : isTrivialLink(line, links);
      if (isTrivial && folds_ && (i != 0 || !rows_.empty())) {
        ++folded_;
        continue;
      }
      ChainRow& row = addRow(track, *happenings[i], text[i]);
      if (i == 0)
        describeBirth(row, line, version, links);
      if (byText && row.evidence == Evidence::Observed)
        std::tie(row.evidence, row.basis) = std::pair(Evidence::Inferred, "text");
    }
  }

  /// In MIR, nearly every pass touches flags and registers.
  static bool isTrivialChange(const Track& track, const Happening& happening, const IrLine& before,
                              const IrLine& after) {
    const Level level = track.level();
    if (happening.event == LineEvent::Moved)
      return level == Level::Mir;
    const LineFacts old = factsOf(before.text, level);
    const LineFacts now = factsOf(after.text, level);
    return level == Level::Mir || now.isPhi ? old.opcode == now.opcode : old.shape == now.shape;
  }

  static bool isTrivialLink(Life line, const std::vector<Link>& links) {
    return links.size() == 1 && links[0].relation == Relation::Same &&
           links[0].from.track == line.track;
  }

  ChainRow& addRow(Track& track, const Happening& happening, const IrLine& text) {
    const Process& process = track.set().process();
    const LinePlace& place = happening.place;
    const auto locations =
        track.sources().locationsOf(text, place.moment).value_or(ir::SourceLocations());
    if (!locations.empty() && locations[0].line != 0)
      std::tie(source_, compile_) = std::pair(locations, &process);
    return rows_.emplace_back(ChainRow{.author = track.authorOf(happening.author),
                                       .level = track.level(),
                                       .event = nameOf(happening.event),
                                       .text = bareText(text.text, track.level()),
                                       .basis = "identity",
                                       .unit = process.nameAt(place.unit, place.moment),
                                       .file = std::string(process.fileOf(place.unit)),
                                       .location = ir::describe(locations),
                                       .folded = std::exchange(folded_, 0),
                                       .lineEvent = happening.event,
                                       .place = place,
                                       .process = process.index});
  }

  static ChainRow::Relative describeRelative(Life line, const Link& link, uint32_t version) {
    const Track& track = *link.from.track;
    return {nameOf(link, line), textOf(link.from, version),
            track.set().process().nameAt(track.unitOf(version), track.momentOf(version)),
            link.evidence};
  }

  void describeBirth(ChainRow& row, Life line, uint32_t version, const std::vector<Link>& links) {
    Track& track = *line.track;
    if (links.empty()) {
      const bool isInput = track.birthOf(line.index) == 0 && !row.author.step &&
                           ancestry_.linksMadeIn(track, 0).empty();
      row.event = isInput ? "input" : "unknown";
      row.evidence = isInput ? Evidence::Observed : Evidence::Inferred;
      row.basis = isInput ? "identity" : nameOf(Basis::Elimination);
    } else {
      row.event = nameOf(links[0], line);
      row.evidence = links[0].evidence;
      row.basis = nameOf(links[0].basis);
    }
    const auto addOther = [&](const Link& link, uint32_t at) {
      if (++row.otherCount <= mostCandidates)
        row.others.push_back(describeRelative(line, link, at));
    };
    for (const Link& link : links) {
      if (link.from.track == nullptr)
        continue;
      if (row.evidence == Evidence::Candidate && link.evidence == Evidence::Candidate)
        row.candidates.push_back(describeRelative(line, link, versionSeenBy(line, link)));
      else if (&link != links.data())
        addOther(link, versionSeenBy(line, link));
    }
    if (!folds_)
      for (const Ancestry::Replacement& absorbed : ancestry_.absorbedBy(line))
        if (absorbed.version <= version &&
            absorbed.version > track.birthOf(absorbed.replaced.index))
          addOther({Relation::Replaces, Evidence::Observed, Basis::Recorded, absorbed.replaced},
                   absorbed.version - 1);
  }

  /// The location of the oldest line that has one.
  void addSource() {
    if (compile_ == nullptr)
      return;
    ChainRow row{.author = {std::nullopt, "(source)"},
                 .level = Level::Frontend,
                 .event = "source",
                 .basis = nameOf(Basis::Location),
                 .unit = rows_.back().unit,
                 .file = rows_.back().file,
                 .location = ir::describe(source_),
                 .folded = folded_};
    const ir::SourceLocation& location = source_[0];
    row.text = sourceLineOf(
                   {sourcePath(sourcePath(compile_->directory, location.directory), location.file),
                    location.line, location.checksum, compile_->compiledUnixNs()})
                   .value_or(row.location);
    rows_.push_back(std::move(row));
  }

  Ancestry& ancestry_;
  bool folds_;
  std::vector<ChainRow> rows_;
  uint64_t folded_ = 0;
  ir::SourceLocations source_;
  const Process* compile_ = nullptr;
};

} // namespace

std::vector<ChainRow> chainOf(Ancestry& ancestry, Life line, uint32_t version, Folding folding) {
  return ChainWalker(ancestry, folding).walk(line, version);
}

std::vector<std::string> notesOnChain(std::span<const ChainRow> chain) {
  std::vector<std::string> notes;
  if (std::ranges::any_of(chain, [](const ChainRow& row) { return !row.candidates.empty(); }))
    notes.emplace_back("after an ambiguous link, the chain goes on with the first candidate");
  if (std::ranges::count(chain, "unknown", &ChainRow::event) != 0)
    notes.emplace_back("a chain ends in 'unknown' where nothing ties an instruction to the level "
                       "above; compile with -g, or record with --lineage");
  return notes;
}

void writeJson(Json& json, const ChainRow::Relative& relative) {
  json.beginObject()
      .field("event", relative.event)
      .field("text", relative.text)
      .field("unit", relative.unit)
      .field("matched_by", nameOf(relative.evidence))
      .endObject();
}

void writeFields(Json& json, const ChainRow& row) {
  json.field("step", numberOf(row.author))
      .field("pass", row.author.pass)
      .field("level", nameOf(row.level))
      .field("event", row.event)
      .field("text", row.text)
      .field("matched_by", nameOf(row.evidence))
      .field("basis", row.basis)
      .field("instruction", row.instruction)
      .field("unit", row.unit)
      .field("file", row.file)
      .field("location", row.location.empty() ? std::nullopt : std::optional(row.location))
      .field("candidates", row.candidates)
      .field("others", row.others)
      .field("other_count", row.otherCount)
      .field("folded", row.folded);
}

} // namespace passtrace
