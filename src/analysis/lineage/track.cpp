#include "analysis/lineage/track.h"

#include "analysis/lineage/track_set.h"
#include "support/key_numbers.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>

namespace passtrace {

std::vector<uint64_t> Snapshot::opcodes() const {
  std::vector<uint64_t> all;
  all.reserve(lines.size());
  for (const Line& line : lines)
    all.push_back(line.facts->opcode);
  return all;
}

Track::Track(TrackSet& set, const Succession& units)
    : set_(set), units_(units), printer_(set.store()), sources_(printer_, set.texts()) {
  IrStore& store = set.store();
  std::map<Moment, Version> stored;
  const auto remember = [&](UnitId unit, Moment moment, std::span<const uint32_t> lives) {
    const format::UnitLines& lines = store.linesAt(unit, moment);
    Version& version = stored[moment] = {unit};
    std::vector<uint32_t>& lifeById = byUnit_[unit].lifeById;
    for (size_t i = 0; i < lives.size(); ++i) {
      const auto id = static_cast<size_t>(lines.head(i).id);
      if (id == 0) {
        version.livesWithoutId.push_back(lives[i]);
      } else if (id < 16 * format::maxUnitLines) {
        if (id >= lifeById.size())
          lifeById.resize(id + id / 2 + 1, noLife);
        lifeById[id] = lives[i];
      }
    }
  };
  history_ = traceHistory(store, printer_, units, store.process().lastMoment(), remember,
                          [&](UnitId unit) { return set.links().of(unit); });
  for (const auto& [moment, author] : history_.authors)
    versions_.push_back(std::move(stored[moment]));
  indexHappenings();
}

void Track::indexHappenings() {
  firstOfLife_.assign(history_.lives.size() + 2, 0);
  for (const Happening& happening : history_.happenings)
    ++firstOfLife_[happening.life + 2];
  std::partial_sum(firstOfLife_.begin(), firstOfLife_.end(), firstOfLife_.begin());
  byLife_.resize(history_.happenings.size());
  for (const Happening& happening : history_.happenings)
    byLife_[firstOfLife_[happening.life + 1]++] = &happening;
}

Level Track::level() const {
  return set_.process().unit(units_[0]).level;
}

uint32_t Track::versionAt(Moment moment) const {
  auto version = static_cast<uint32_t>(
      std::ranges::upper_bound(history_.authors, moment, {}, &std::pair<Moment, Author>::first) -
      history_.authors.begin() - 1);
  while (version != noVersion && versions_[version].unit == UnitId::None)
    --version;
  return version;
}

const Change& Track::changeOf(uint32_t version) const {
  return set_.process().changes[static_cast<size_t>(momentOf(version)) - 1];
}

bool Track::losesBody(uint32_t version) const {
  const Change& change = changeOf(version);
  // The inliner leaves an `unreachable` in a function that is no longer called.
  const bool isByCaller = change.step != noStep &&
                          set_.process().steps[change.step].unit != change.unit &&
                          contains(authorOf(version).pass, "Inliner");
  return change.kind == ChangeKind::Deleted ||
         (level() == Level::Llvm && change.size <= (isByCaller ? 1 : 0));
}

uint32_t Track::versionNumbered(UnitId unit, uint32_t number) const {
  const Process& process = set_.process();
  const std::vector<uint32_t>& changes = process.unit(unit).changes;
  for (size_t i = number - 1; i < changes.size(); ++i)
    if (process.changes[changes[i]].version == number)
      return versionAt(static_cast<Moment>(changes[i] + 1));
  return noVersion;
}

std::span<const Happening> Track::happeningsIn(uint32_t version) const {
  const auto found = std::ranges::equal_range(history_.happenings, version, {}, &Happening::author);
  return {found.begin(), found.end()};
}

std::span<const Happening* const> Track::happeningsOf(uint32_t life) const {
  return {byLife_.begin() + firstOfLife_[life], byLife_.begin() + firstOfLife_[life + 1]};
}

uint32_t Track::birthOf(uint32_t life) const {
  const auto all = happeningsOf(life);
  return all.empty() ? noVersion : all.front()->author;
}

uint32_t Track::deathOf(uint32_t life) const {
  const auto all = happeningsOf(life);
  return all.empty() || all.back()->event != LineEvent::Removed ? noVersion : all.back()->author;
}

uint32_t Track::lifeOf(const format::LineRef& line) {
  const auto at = [&](const std::vector<uint32_t>& lives) {
    return line.line < lives.size() ? lives[line.line] : noLife;
  };
  if (line.version == 0)
    return at(byUnit_[line.unit].lifeById);
  const uint32_t version = versionNumbered(line.unit, line.version);
  if (version == noVersion)
    return noLife;
  return byUnit_[line.unit].lifeById.empty() ? at(versions_[version].livesWithoutId)
                                             : at(livesIn(version));
}

std::vector<uint32_t> Track::livesIn(uint32_t version) {
  const auto& [unit, livesWithoutId] = versions_[version];
  const std::vector<uint32_t>& lifeById = byUnit_[unit].lifeById;
  if (lifeById.empty())
    return livesWithoutId;
  const format::UnitLines& lines = set_.store().linesAt(unit, momentOf(version));
  std::vector<uint32_t> lives(lines.size());
  for (size_t i = 0, next = 0; i < lives.size(); ++i) {
    const auto id = static_cast<size_t>(lines.head(i).id);
    lives[i] = id == 0 ? livesWithoutId[next++] : lifeById.at(id);
  }
  return lives;
}

std::optional<LinePlace> Track::placeOf(uint32_t life, uint32_t version) {
  if (deathOf(life) <= version)
    return happeningsOf(life).back()->place;
  const std::vector<uint32_t> lives = livesIn(version);
  const auto found = std::ranges::find(lives, life);
  if (found == lives.end())
    return std::nullopt;
  return LinePlace{unitOf(version), momentOf(version),
                   static_cast<uint32_t>(found - lives.begin())};
}

void Track::learnFacts(uint32_t version) {
  static const LineFacts none;
  const UnitId unit = unitOf(version);
  const Moment moment = momentOf(version);
  const Level language = level();
  const format::UnitLines& lines = set_.store().linesAt(unit, moment);
  std::vector<const LineFacts*>& known = byUnit_[unit].factsBySerial;
  std::vector<uint32_t> unknown;
  for (uint32_t i = 0; i < lines.size(); ++i) {
    if (lines.serial(i) >= known.size())
      known.resize(lines.serial(i) * 3 / 2 + 1);
    if (known[lines.serial(i)] != nullptr)
      continue;
    known[lines.serial(i)] = &none;
    if (const format::LineHead& head = lines.head(i);
        head.role == LineRole::Instruction || !hasRoles(language) ||
        (head.role == LineRole::Label && head.id == LineId::None))
      unknown.push_back(i);
  }
  if (unknown.empty())
    return;
  for (const IrLine& line : printer_.printSome(unit, moment, unknown)) {
    LineFacts& facts = facts_.emplace_back(factsOf(
        line.text, language, sources_.locationsOf(line, moment).value_or(ir::SourceLocations())));
    facts.isInstruction = isInstruction(line, language);
    known[lines.serial(line.index)] = &facts;
    if (line.id == LineId::None || language != Level::Llvm)
      continue;
    // Its values are renumbered from version to version.
    facts.defines.clear();
    facts.uses.clear();
    for (const format::Argument argument : lines.arguments(line.index))
      if (argument.kind == format::Argument::Local)
        facts.uses.push_back(argument.value);
  }
}

std::shared_ptr<const Snapshot> Track::snapshot(uint32_t version) {
  for (const auto& [known, snapshot] : snapshots_)
    if (known == version)
      return snapshot;
  learnFacts(version);
  const UnitIndex& index = byUnit_[unitOf(version)];
  const std::vector<uint32_t> lives = livesIn(version);
  const format::UnitLines& lines = set_.store().linesAt(unitOf(version), momentOf(version));
  const auto factsAt = [&](size_t i) { return index.factsBySerial[lines.serial(i)]; };

  // A name stands for its latest definition, or in a phi for its first.
  KeyNumbers names;
  std::vector<uint32_t> definers;
  for (size_t i = 0; i < lives.size(); ++i)
    for (const uint64_t name : factsAt(i)->defines)
      if (names.add(name) == definers.size())
        definers.push_back(lives[i]);
  const bool usesIds = level() == Level::Llvm && !index.lifeById.empty();
  const auto definerOf = [&](uint64_t value) {
    const std::vector<uint32_t>& table = usesIds ? index.lifeById : definers;
    const uint64_t place = usesIds ? value : names.find(value);
    return place < table.size() ? table[place] : noLife;
  };

  auto made = std::make_shared<Snapshot>();
  made->places.assign(history_.lives.size(), ir::noLine);
  uint32_t block = noLife;
  for (size_t i = 0; i < lives.size(); ++i) {
    const LineFacts* facts = factsAt(i);
    block = lines.head(i).role == LineRole::Label ? lives[i] : block;
    if (facts->isInstruction) {
      made->places[lives[i]] = made->lines.size();
      made->lines.push_back({lives[i], facts, static_cast<uint32_t>(made->operands.size()), block});
      for (const uint64_t value : facts->uses)
        made->operands.push_back(definerOf(value));
    }
    for (const uint64_t name : facts->defines)
      definers[names.find(name)] = lives[i];
  }
  if (snapshots_.size() == 2)
    snapshots_.pop_front();
  return snapshots_.emplace_back(version, std::move(made)).second;
}

std::string textOf(Life line, uint32_t version) {
  const std::optional<LinePlace> place = line.track->placeOf(line.index, version);
  const std::string text = place ? printPlaces(line.track->printer(), {&*place, 1})[0].text : "";
  return text.empty() ? "an argument" : bareText(text, line.track->level());
}

} // namespace passtrace
