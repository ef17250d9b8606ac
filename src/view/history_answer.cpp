#include "analysis/blame/source_locations.h"
#include "ir/debug_info.h"
#include "support/text.h"
#include "view/answers.h"

#include <algorithm>

namespace passtrace::view {
namespace {

/// Pairs of a first life and how many follow on from it.
std::vector<uint32_t> runsOf(std::span<const uint32_t> lives, uint32_t offset) {
  std::vector<uint32_t> runs;
  for (size_t i = 0; i < lives.size(); ++i) {
    if (i == 0 || lives[i] != lives[i - 1] + 1)
      runs.insert(runs.end(), {lives[i] + offset, 0});
    ++runs.back();
  }
  return runs;
}

class HistoryWriter {
public:
  HistoryWriter(IrStore& store, SourceFiles& sources)
      : store_(store), printer_(store), texts_(store), reader_(printer_, texts_),
        sources_(sources) {
    json_.beginObject().key("events").beginArray();
  }

  void add(const Succession& succession, const RecordedLinks& links) {
    const Process& process = store_.process();
    const History history = traceHistory(
        store_, printer_, succession, process.lastMoment(),
        [&](UnitId, Moment moment, std::span<const uint32_t> lives) {
          lives_[moment] = runsOf(lives, firstLife_);
        },
        [&](UnitId unit) { return links.of(unit); });
    std::vector<LinePlace> places;
    places.reserve(history.happenings.size());
    for (const Happening& happening : history.happenings)
      places.push_back(happening.place);
    const IrText text = printPlaces(printer_, places);
    for (size_t i = 0; i < text.size(); ++i)
      writeEvent(history, history.happenings[i], text[i]);
    firstLife_ += history.lives.size();
  }

  std::string finish() && {
    json_.endArray().key("lives").beginObject();
    for (const auto& [moment, runs] : lives_)
      json_.field(std::to_string(static_cast<uint32_t>(moment)), runs);
    std::vector<std::string> absent;
    std::ranges::copy_if(files_, std::back_inserter(absent), [](const std::string& path) {
      std::error_code unreadable;
      return !std::filesystem::exists(path, unreadable);
    });
    json_.endObject().field("files", files_).field("absent", absent).field("places", places_);
    return json_.endObject().take();
  }

private:
  void writeEvent(const History& history, const Happening& happening, const IrLine& line) {
    const Level level = store_.process().unit(happening.place.unit).level;
    const auto locations = reader_.locationsOf(line, happening.place.moment);
    const std::optional<size_t> place = locations ? numberOf(*locations) : std::nullopt;
    json_.beginObject()
        .field("life", firstLife_ + happening.life)
        .field("moment", static_cast<uint32_t>(history.authors[happening.author].first))
        .field("event", nameOf(happening.event))
        .field("text", trim(ir::withoutDebugInfo(line.text, level, buffer_)));
    if (place && !ir::isDebugLine(line.text, level))
      json_.field("place", *place);
    if (history.lives[happening.life] == Matching::Text)
      json_.field("by_text", true);
    json_.endObject();
  }

  std::optional<size_t> numberOf(const ir::SourceLocations& places) {
    std::vector<uint64_t> numbers;
    for (const ir::SourceLocation& place : places) {
      // Line 0 is code that belongs to no one line.
      if (place.line == 0)
        continue;
      // MIR names a file without its folder, which the IR before it gave.
      std::string& directory = directories_[place.file];
      if (!place.directory.empty())
        directory = place.directory;
      const auto [file, isNew] = fileNumbers_.try_emplace({directory, place.file}, files_.size());
      const Process& process = store_.process();
      if (isNew)
        files_.push_back(sourcePath(sourcePath(process.directory, directory), place.file));
      if (mentioned_.emplace(file->second, place.line).second)
        sources_.allow({.path = files_[file->second],
                        .line = place.line,
                        .checksum = place.checksum,
                        .compiledUnixNs = process.compiledUnixNs()});
      numbers.insert(numbers.end(), {file->second, place.line, place.column});
    }
    if (numbers.empty())
      return std::nullopt;
    const auto [entry, isNew] = placeNumbers_.try_emplace(numbers, places_.size());
    if (isNew)
      places_.push_back(std::move(numbers));
    return entry->second;
  }

  IrStore& store_;
  IrPrinter printer_;
  DefinitionTexts texts_;
  SourceReader reader_;
  SourceFiles& sources_;
  Json json_;
  std::string buffer_;
  uint32_t firstLife_ = 0;
  std::map<Moment, std::vector<uint32_t>> lives_;
  std::vector<std::string> files_;
  std::map<std::pair<std::string, std::string>, size_t> fileNumbers_;
  std::map<std::string, std::string> directories_;
  std::set<std::pair<size_t, uint64_t>> mentioned_;
  /// Each is a file, line and column, and three more for each call that it was inlined through.
  std::vector<std::vector<uint64_t>> places_;
  std::map<std::vector<uint64_t>, size_t> placeNumbers_;
};

} // namespace

std::string historyAnswer(IrStore& store, const RecordedLinks& links, const UnitGroup& group,
                          SourceFiles& sources) {
  HistoryWriter writer(store, sources);
  for (const Succession& succession : group.successions)
    writer.add(succession, links);
  return std::move(writer).finish();
}

} // namespace passtrace::view
