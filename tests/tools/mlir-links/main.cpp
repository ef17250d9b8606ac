// Usage: mlir-links REC
//
// Prints each recorded link from a line of MLIR as a row of JSON, with the source locations of both
// ends. The probe makes links without looking at locations, so tests can judge links by them.

#include "analysis/lineage/link.h"
#include "analysis/lineage/track_set.h"
#include "support/text.h"

#include <fmt/core.h>

#include <numeric>

namespace {

using namespace passtrace;

/// An operation's own location stands on its last line, and those of the ones in it in between.
struct End {
  std::string text;
  std::string location;
  std::string inside;
};

class Ends {
public:
  explicit Ends(TrackSet& tracks) : tracks_(tracks), printer_(tracks.store()) {}

  End at(const format::LineRef& line) {
    if (line.unit == UnitId::None)
      return {};
    const Moment moment = momentOf(line);
    const IrText& text = textOf(line.unit, moment);
    End end{std::string(trim(text.at(line.line).text))};
    if (tracks_.process().unit(line.unit).level != Level::Mlir) {
      end.location = ir::describe(tracks_.trackOf(line.unit)
                                      ->sources()
                                      .locationsOf(text[line.line], moment)
                                      .value_or(ir::SourceLocations()));
      return end;
    }
    const auto indentOf = [&](size_t i) { return text[i].text.find_first_not_of(' '); };
    size_t last = line.line;
    for (; last + 1 < text.size(); ++last) {
      const std::string_view next = trim(text[last + 1].text);
      if (indentOf(last + 1) < indentOf(line.line) ||
          (indentOf(last + 1) == indentOf(line.line) && !contains("}]^", next.substr(0, 1))) ||
          (indentOf(last) == indentOf(line.line) && next.starts_with('^') &&
           !text[last].text.ends_with('{')))
        break;
      end.inside += expanded(text[last].text, moment);
    }
    const std::string& own = text[last].text;
    end.location = expanded(own.substr(std::min(own.rfind(" loc("), own.size())), moment);
    return end;
  }

  Moment momentOf(const format::LineRef& line) {
    Track& track = *tracks_.trackOf(line.unit);
    return track.momentOf(track.versionNumbered(line.unit, line.version));
  }

private:
  const IrText& textOf(UnitId unit, Moment moment) {
    if (texts_.size() > 16)
      texts_.clear();
    const auto [entry, isNew] = texts_.try_emplace({unit, moment});
    if (isNew) {
      std::vector<uint32_t> all(tracks_.store().linesAt(unit, moment).size());
      std::iota(all.begin(), all.end(), 0);
      const bool isMlir = tracks_.process().unit(unit).level == Level::Mlir;
      entry->second =
          (isMlir ? printer_ : tracks_.trackOf(unit)->printer()).printSome(unit, moment, all);
    }
    return entry->second;
  }

  /// With the definitions of the aliases in it.
  std::string expanded(std::string_view text, Moment moment) {
    std::string all(text);
    for (size_t at = 0; (at = text.find("#loc", at)) != std::string_view::npos; ++at) {
      const size_t end = text.find_first_not_of("0123456789", at + 4);
      all += expanded(printer_.definitionOf(text.substr(at, end - at), moment), moment);
    }
    return all;
  }

  TrackSet& tracks_;
  IrPrinter printer_;
  std::map<std::pair<UnitId, Moment>, IrText> texts_;
};

} // namespace

int main(int count, char** arguments) {
  if (count != 2)
    return 2;
  const Recording recording(arguments[1]);
  TrackSet tracks(recording, 0);
  const Process& process = tracks.process();
  Ends ends(tracks);
  constexpr std::array relations{"same",    "replaces",   "copy",   "widens",  "part",   "selected",
                                 "emitted", "translated", "spills", "reloads", "nothing"};
  for (size_t unit = 1; unit < process.units.size(); ++unit)
    for (const format::LinkRecord& link : tracks.links().of(static_cast<UnitId>(unit))) {
      if (process.unit(link.from.unit).level != Level::Mlir &&
          process.units[unit].level != Level::Mlir)
        continue;
      const StepIndex step = process.changeAt(link.to.unit, ends.momentOf(link.to))->step;
      const End to = ends.at(link.to);
      const End from = ends.at(link.from);
      Json json;
      json.beginObject()
          .field("relation", relations[static_cast<size_t>(link.relation)])
          .field("evidence", nameOf(link.evidence))
          .field("pass", step != noStep ? process.pass(process.steps[step].pass).name : "")
          .field("line", fmt::format("{}.{}.{}", unit, link.to.version, link.to.line))
          .field("to", to.text)
          .field("to_location", to.location)
          .field("from", from.text)
          .field("from_location", from.location)
          .field("from_inside", from.inside);
      fmt::print("{}\n", json.endObject().take());
    }
}
