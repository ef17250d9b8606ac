#include "view/why_answer.h"

#include "analysis/queries/command_line.h"
#include "replay/origins/origins.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::view {
namespace {

/// A line in one version of its track.
struct AddressedLine {
  Life life;
  uint32_t version = 0;

  bool isInstruction() const { return life.track->snapshot(version)->find(life.index) != nullptr; }
};

AddressedLine lineAt(Session& session, const LineAddress& address) {
  const auto [open, group] = session.findGroup(address.unit);
  const std::vector<Version> versions = versionsOf(open->process, *group);
  const std::vector<std::string_view> parts = split(address.line, '.');
  const Version& version = versionNamed(versions, parts.empty() ? "" : parts[0]);
  const uint64_t index = parseUnsigned(parts.size() == 2 ? parts[1] : "").value_or(UINT64_MAX);
  if (version.unit != UnitId::None) {
    Track& track = *session.ancestryFor(open->process.index)
                        .tracksOf(open->process.index)
                        .trackOf(version.unit);
    const uint32_t number = track.versionAt(version.moment);
    if (const std::vector<uint32_t> lives = track.livesIn(number); index < lives.size())
      return {{&track, lives[index]}, number};
  }
  fail("this unit has no line '{}'", printable(address.line));
}

std::vector<ChainRow> chainAt(Session& session, const AddressedLine& line) {
  if (!line.isInstruction())
    return {};
  return chainOf(session.ancestryFor(line.life.track->set().process().index), line.life,
                 line.version, Folding::FoldTrivial);
}

/// As much of the line as `--grep` is sure to find. That sees the debug information which a chain
/// leaves out, and has other numbers for `!N` and `#N`.
std::string textToFind(const AddressedLine& line) {
  constexpr size_t longest = 200;
  Track& track = *line.life.track;
  const LinePlace place = track.placeOf(line.life.index, line.version).value();
  const std::string whole = printPlaces(track.printer(), {&place, 1})[0].text;
  std::string text = textOf(line.life, line.version).substr(0, longest);
  if (track.level() != Level::Asm)
    text = text.substr(0, text.find_first_of("!#", 1));
  while (!contains(whole, text) || text.ends_with(' ') || text.ends_with(','))
    text.pop_back();
  return text;
}

std::string whyCommand(const Recording& recording, const AddressedLine& line) {
  Track& track = *line.life.track;
  // `why` takes such a function as it stood before.
  if (track.losesBody(line.version))
    return "";
  std::vector<std::string> words{
      "--unit",
      track.set().process().nameAt(track.unitOf(line.version), track.momentOf(line.version)),
      "--level", std::string(nameOf(track.level()))};
  // An input is what the next step found, and `why` asks what a step left.
  if (const std::optional<uint64_t> step = numberOf(track.authorOf(line.version)))
    words.insert(words.end(), {"--step", std::to_string(*step)});
  else if (line.version + 1 != track.versionCount())
    return "";
  words.push_back("--grep=" + textToFind(line));
  return commandFor("why", recording, words);
}

/// The parameters of the address at which the pipeline shows the row's instruction.
void writeAddress(Json& json, Session& session, const ChainRow& row) {
  const std::shared_ptr<OpenProcess> open = row.place ? session.open(row.process) : nullptr;
  const UnitGroup* group = open ? open->groups.of(row.place->unit) : nullptr;
  if (group == nullptr)
    return;
  const std::vector<Version> versions = versionsOf(open->process, *group);
  const auto version = std::ranges::lower_bound(versions, row.place->moment, {}, &Version::moment);
  if (version == versions.end())
    return;
  json.key("address").beginObject();
  json.field("unit", keyOf(open->process, *group)).field("version", version->name);
  // Of several versions that one step made, only the last is shown.
  if (version->moment == row.place->moment)
    json.field("line", fmt::format("{}.{}.0", version->name, row.place->index));
  json.endObject();
}

void leaveOutOtherUnits(std::vector<ChainRow>& chain, const WhyOptions& options,
                        std::vector<std::string>& notes) {
  const auto isHidden = [&](const auto& row) { return !options.mayShow(row.unit); };
  if (const auto hidden = std::ranges::find_if(chain, isHidden); hidden != chain.end()) {
    notes.push_back(fmt::format("the chain goes on in {}, which this page was saved without",
                                demangleName(hidden->unit)));
    chain.erase(hidden, chain.end());
  }
  for (ChainRow& row : chain) {
    std::erase_if(row.candidates, isHidden);
    std::erase_if(row.others, isHidden);
  }
}

void writeOrigin(Json& json, const std::optional<Origin>& origin) {
  json.field("by", origin ? std::optional(describe(*origin)) : std::nullopt);
  writeOriginFields(json, origin);
}

} // namespace

std::string whyAnswer(Session& session, const LineAddress& address, const WhyOptions& options) {
  const AddressedLine line = lineAt(session, address);
  std::vector<ChainRow> chain = chainAt(session, line);
  std::vector<std::string> notes = options.notes;
  std::ranges::copy(notesOnChain(chain), std::back_inserter(notes));
  if (chain.empty())
    notes = {"this line is not an instruction"};
  const std::string command = chain.empty() ? "" : whyCommand(session.recording(), line);
  if (options.mayShow)
    leaveOutOtherUnits(chain, options, notes);

  Json json;
  json.beginObject().field("notes", notes).field("command", command).key("rows").beginArray();
  for (ChainRow& row : chain) {
    if (row.event == "source" && !options.withSource)
      row.text = row.location;
    writeFields(json.beginObject(), row);
    json.field("unit_name", demangle(withoutLtoSuffix(row.unit)));
    writeAddress(json, session, row);
    json.endObject();
  }
  return json.endArray().endObject().take();
}

std::string originsAnswer(Session& session, const LineAddress& address, const JobContext& job) {
  const AddressedLine line = lineAt(session, address);
  const Track& track = *line.life.track;
  std::vector<std::optional<OriginQuestion>> ofChain;
  for (const ChainRow& row : chainAt(session, line))
    ofChain.push_back(questionAbout(row.author, row.place, row.lineEvent));
  std::vector<std::optional<OriginQuestion>> ofLife;
  for (const Happening* it : track.happeningsOf(line.life.index))
    ofLife.push_back(questionAbout(track.authorOf(it->author), it->place, it->event));
  std::vector<OriginQuestion> questions;
  for (const auto* some : {&ofChain, &ofLife})
    for (const std::optional<OriginQuestion>& question : *some)
      if (question)
        questions.push_back(*question);

  job.report("replaying, to watch the compiler's own code", std::nullopt);
  const Origins origins(session.recording(), questions, job.mayRun);
  Json json;
  json.beginObject().field("notes", std::vector(origins.notes().begin(), origins.notes().end()));
  for (const auto& [name, some] : {std::pair("why", &ofChain), std::pair("history", &ofLife)}) {
    json.key(name).beginArray();
    for (const std::optional<OriginQuestion>& question : *some) {
      writeOrigin(json.beginObject(), origins.of(question));
      json.endObject();
    }
    json.endArray();
  }
  return json.endObject().take();
}

std::vector<LineAddress> lastInstructionsOf(Session& session, const Process& process,
                                            const UnitGroup& group) {
  const std::vector<Version> versions = versionsOf(process, group);
  if (versions.empty() || versions.back().unit == UnitId::None)
    return {};
  const Version& last = versions.back();
  Track& track = *session.ancestryFor(process.index).tracksOf(process.index).trackOf(last.unit);
  const uint32_t version = track.versionAt(last.moment);
  std::vector<LineAddress> addresses;
  for (size_t index = 0; const uint32_t life : track.livesIn(version)) {
    if (AddressedLine{{&track, life}, version}.isInstruction())
      addresses.push_back({keyOf(process, group), fmt::format("{}.{}", last.name, index)});
    ++index;
  }
  return addresses;
}

} // namespace passtrace::view
