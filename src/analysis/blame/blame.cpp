#include "analysis/blame/blame.h"

#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// A label's text starts with the blank line before it.
std::string_view withoutBlankLines(std::string_view text) {
  const size_t start = std::min(text.find_first_not_of('\n'), text.size());
  return text.substr(start, text.find_last_not_of('\n') + 1 - start);
}

} // namespace

std::vector<BlamedLine> blameLines(IrStore& store, UnitId unit, Moment moment) {
  const Process& process = store.process();
  Succession succession;
  for (Succession& candidate : successionsOf(process))
    if (const auto own = std::ranges::find(candidate, unit); own != candidate.end())
      succession.assign(candidate.begin(), own + 1);
  if (const Change* last = process.changeAt(unit, moment);
      last && last->kind == ChangeKind::Deleted)
    moment = static_cast<Moment>(last - process.changes.data());
  if (!store.keptAt(unit, moment))
    fail("the IR of {} was not kept at this point; record with --ir changed and no filter",
         printable(process.labelAt(unit, moment)));

  IrPrinter printer(store);
  const History history = traceHistory(store, printer, succession, moment);
  std::vector<const Author*> added(history.lives.size());
  std::vector<const Author*> changed(history.lives.size());
  std::vector<LinePlace> written(history.lives.size());
  for (const Happening& happening : history.happenings)
    if (happening.event == LineEvent::Added || happening.event == LineEvent::Changed) {
      written[happening.life] = happening.place;
      (happening.event == LineEvent::Added ? added : changed)[happening.life] =
          &history.authors[happening.author].second;
    }

  std::vector<LinePlace> places;
  places.reserve(history.last.size());
  for (const auto& [place, life] : history.last)
    places.push_back(place);
  // A new printer numbers metadata as `show` does.
  IrPrinter fresh(store);
  const IrText text = printPlaces(fresh, places);
  std::vector<BlamedLine> lines;
  for (size_t i = 0; i < text.size(); ++i) {
    const uint32_t life = history.last[i].second;
    // A line may print nothing at first, as the label of an entry block does.
    const Author* origin = added[life] != nullptr ? added[life] : changed[life];
    // The brace that ends a function has no identity, and needs none.
    const bool isEnd = text[i].text == "}" && !lines.empty();
    const Matching matching = isEnd ? lines.back().matching : history.lives[life];
    for (const std::string_view piece : splitLines(withoutBlankLines(text[i].text)))
      lines.push_back({std::string(piece), *origin,
                       changed[life] ? std::optional(*changed[life]) : std::nullopt, matching,
                       written[life]});
  }
  return lines;
}

} // namespace passtrace
