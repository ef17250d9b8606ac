#include "analysis/lineage/trace.h"

#include "analysis/decisions/query.h"
#include "analysis/lineage/descendants.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

namespace passtrace {
namespace {

struct TimedEvent {
  Moment moment{};
  Life line;
  BlameEvent event;
  ir::SourceLocations locations;
};

TimedEvent describe(Life line, const IrLine& text, const LinePlace& place, uint32_t version,
                    LineEvent event) {
  Track& track = *line.track;
  const Process& process = track.set().process();
  const Moment moment = track.momentOf(version);
  ir::SourceLocations locations =
      track.sources().locationsOf(text, place.moment).value_or(ir::SourceLocations());
  BlameEvent row{.author = track.authorOf(version),
                 .event = event,
                 .text = std::string(trim(text.text)),
                 .location = ir::describe(locations),
                 .matching = track.history().lives[line.index],
                 .unit = process.nameAt(place.unit, moment),
                 .level = track.level(),
                 .file = std::string(process.fileOf(place.unit)),
                 .place = place};
  return {moment, line, std::move(row), std::move(locations)};
}

std::vector<TimedEvent> eventsOf(Track& track, const std::set<uint32_t>& lives) {
  std::vector<const Happening*> happenings;
  for (const uint32_t life : lives)
    std::ranges::copy(track.happeningsOf(life), std::back_inserter(happenings));
  std::ranges::sort(happenings);
  std::vector<LinePlace> places;
  places.reserve(happenings.size());
  for (const Happening* happening : happenings)
    places.push_back(happening->place);
  const IrText text = printPlaces(track.printer(), places);
  std::vector<TimedEvent> events;
  events.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i)
    events.push_back(describe({&track, happenings[i]->life}, text[i], places[i],
                              happenings[i]->author, happenings[i]->event));
  return events;
}

std::vector<TimedEvent> eventsOf(std::span<const Descendants::Line> lines) {
  std::map<const Succession*, std::pair<Track*, std::set<uint32_t>>> byTrack;
  for (const Descendants::Line& line : lines) {
    auto& [track, lives] = byTrack[&line.life.track->units()];
    track = line.life.track;
    lives.insert(line.life.index);
  }
  const std::vector<std::pair<const Succession*, std::pair<Track*, std::set<uint32_t>>>> work(
      byTrack.begin(), byTrack.end());
  std::vector<std::vector<TimedEvent>> parts(work.size());
  parallelFor(work.size(),
              [&](size_t i) { parts[i] = eventsOf(*work[i].second.first, work[i].second.second); });
  std::vector<TimedEvent> events;
  for (std::vector<TimedEvent>& part : parts)
    std::ranges::move(part, std::back_inserter(events));
  return events;
}

TimedEvent describeFolded(const Descendants::Folded& folded) {
  Track& callee = *folded.line.track;
  const Process& process = callee.set().process();
  const Moment moment = folded.caller->momentOf(folded.version);
  const uint32_t version =
      callee.versionAt(process.steps[process.changes[static_cast<size_t>(moment) - 1].step].before);
  const LinePlace place = *callee.placeOf(folded.line.index, version);
  TimedEvent made = describe(folded.line, printPlaces(callee.printer(), {&place, 1})[0], place,
                             version, LineEvent::Removed);
  made.moment = moment;
  made.event.author = folded.caller->authorOf(folded.version);
  made.event.unit = process.nameAt(folded.caller->unitOf(folded.version), moment);
  made.event.place.reset();
  return made;
}

/// A machine function is always freed in the end.
bool survives(Life line) {
  const uint32_t death = line.track->deathOf(line.index);
  return death == noVersion ||
         (line.track->level() == Level::Mir && line.track->unitOf(death) == UnitId::None);
}

void addRemarks(const Decisions& decisions, std::vector<TimedEvent>& events) {
  std::multimap<std::pair<std::string, uint64_t>, DecisionRow> byLine;
  for (DecisionRow& row : findDecisions(decisions, {.grouping = DecisionGrouping::Step}).rows)
    if (row.line != 0 && !row.explainsMiss)
      byLine.emplace(std::pair(std::filesystem::path(row.file).filename(), row.line),
                     std::move(row));
  std::set<Life> done;
  for (TimedEvent& last : std::views::reverse(events)) {
    if (last.locations.empty() || !done.insert(last.line).second)
      continue;
    const ir::SourceLocation& location = last.locations[0];
    std::set<std::string_view> said;
    for (auto [entry, end] =
             byLine.equal_range({std::filesystem::path(location.file).filename(), location.line});
         entry != end; ++entry)
      if (const DecisionRow& row = entry->second;
          withoutLtoSuffix(row.unit) == withoutLtoSuffix(last.event.unit) &&
          (row.column == 0 || location.column == 0 || row.column == location.column) &&
          said.insert(row.text).second)
        last.event.remarks.push_back(row);
  }
}

} // namespace

void traceLines(Ancestry& ancestry, TrackSet& tracks, std::span<const UnitId> units,
                const LineChoice& choice, Keep keep, LineTrace& trace) {
  const FoundLines found = findLines(tracks, units, choice);
  trace.unlocated += found.unlocated;
  trace.sawIr |= found.sawIr;
  trace.sawLocations |= found.sawLocations;
  Descendants family;
  if (found.lines.size() > mostFollowedLines) {
    trace.tooManyToFollow = true;
    for (const Life line : found.lines)
      family.lines.push_back({line});
  } else if (!found.lines.empty()) {
    family = findDescendants(ancestry, tracks, found.lines);
  }
  if (keep == Keep::Survivors) {
    std::erase_if(family.lines, [](const Descendants::Line& line) { return !survives(line.life); });
    family.folded.clear();
  }

  std::vector<TimedEvent> events = eventsOf(family.lines);
  std::map<Life, Link> links;
  std::set<Life> inlined;
  for (const auto& [life, link] : family.lines)
    if (link) {
      links.emplace(life, *link);
      if (link->from.track != life.track && link->relation == Relation::CopyOf)
        inlined.insert(link->from);
    }
  for (const Descendants::Folded& folded : family.folded) {
    events.push_back(describeFolded(folded));
    inlined.insert(folded.line);
  }
  std::ranges::stable_sort(events, {}, &TimedEvent::moment);
  if (keep == Keep::Survivors && !events.empty()) {
    const Decisions decisions(ancestry.recording().file(tracks.process().index), tracks.process());
    trace.sawDecisions |=
        !tracks.process().property(format::property::decisions).empty() || !decisions.all().empty();
    addRemarks(decisions, events);
  }

  std::map<Life, uint64_t> numbers;
  for (auto& [moment, line, event, locations] : events) {
    if (!event.place) {
      event.instruction = ++trace.instructions;
      event.parent = {numbers[line], "folded", Evidence::Inferred};
    } else if (const auto [entry, isNew] = numbers.try_emplace(line, trace.instructions + 1);
               isNew) {
      event.instruction = ++trace.instructions;
      if (const auto link = links.find(line);
          link != links.end() && numbers.contains(link->second.from))
        event.parent = {numbers[link->second.from], nameOf(link->second, line),
                        link->second.evidence};
    } else {
      event.instruction = entry->second;
    }
    if (event.event == LineEvent::Removed && event.place) {
      if (line.track->losesBody(line.track->deathOf(line.index)) && inlined.contains(line))
        event.event = LineEvent::Inlined;
      else if (const auto replacement =
                   trace.tooManyToFollow ? std::nullopt : ancestry.recordedReplacementOf(line);
               replacement && replacement->version != noVersion)
        event.replacedBy = replacement->by.track != nullptr
                               ? textOf(replacement->by, replacement->version)
                               : "a constant";
    }
    trace.events.push_back(std::move(event));
  }
}

void writeJson(Json& json, const BlameEvent::Parent& parent) {
  json.beginObject()
      .field("instruction", parent.instruction)
      .field("event", parent.relation)
      .field("matched_by", nameOf(parent.evidence))
      .endObject();
}

void writeFields(Json& json, const BlameEvent& event) {
  json.field("step", numberOf(event.author))
      .field("pass", event.author.pass)
      .field("event", nameOf(event.event))
      .field("text", event.text)
      .field("location", event.location.empty() ? std::nullopt : std::optional(event.location))
      .field("matched_by", nameOf(event.matching))
      .field("instruction", event.instruction)
      .field("unit", event.unit)
      .field("level", nameOf(event.level))
      .field("file", event.file)
      .field("from", event.parent)
      .field("replaced_by", event.replacedBy)
      .field("remarks", event.remarks);
}

} // namespace passtrace
