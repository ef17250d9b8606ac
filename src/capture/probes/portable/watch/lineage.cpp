#include "capture/probes/portable/watch/lineage.h"

#include "capture/probes/portable/state.h"
#include "format/lineage_records.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace passtrace::portable::watch {

/// A line that an operation was made from.
struct Source {
  format::LineRef line;
  Relation relation{};
  Evidence evidence{};
};

/// One operation, from its making until nothing refers to it.
struct OperationLife {
  /// An operation whose uses this one was given. It counts while that one has the same `handover`.
  struct Inheritance {
    std::shared_ptr<OperationLife> from;
    uint64_t handover;
  };

  /// Where it was last seen. Version 0 until it has been.
  format::LineRef line;
  /// The same in another unit. One that prints whole has the lines of the units in it too.
  format::LineRef otherLine;
  std::vector<Source> sources;
  std::vector<Inheritance> inherited;
  /// Numbers the last time that it was replaced, or is 0. A conversion may undo that.
  uint64_t handover = 0;
  bool isMadeByPattern = false;
  bool isDestroyed = false;

  bool wasSeen() const { return line.version != 0; }
  format::LineRef lastLineBefore(format::LineRef next) const {
    return otherLine.unit == next.unit && otherLine.version + 1 == next.version ? otherLine : line;
  }
};

namespace {

using format::LinkRecord;
using LifeHandle = std::shared_ptr<OperationLife>;

/// More are of no use to a reader.
constexpr size_t mostCandidates = 8;

struct LineageState {
  explicit LineageState(const Host& /*host*/) {}

  const LifeHandle& lifeOf(Address op) {
    LifeHandle& life = operations[op];
    return life ? life : life = std::make_shared<OperationLife>();
  }

  std::mutex mutex;
  std::unordered_map<Address, LifeHandle> operations;
  std::unordered_map<Address, std::vector<Source>> translated;
  std::unordered_map<UnitId, uint32_t> shownVersions;
  uint64_t handovers = 0;
};

[[gnu::tls_model("initial-exec")]] thread_local Rewrite* currentRewrite;
[[gnu::tls_model("initial-exec")]] thread_local Address translatedOperation;
std::atomic<bool> anyTranslated;

/// The state, locked. Addresses are unique in a process, so all hosts share it.
class Locked {
public:
  LineageState* operator->() const { return &state_; }

private:
  static LineageState& find() {
    static const Host& anyHost = *new Host;
    return processState<LineageState>(anyHost);
  }

  LineageState& state_ = find();
  std::scoped_lock<std::mutex> lock_{state_.mutex};
};

/// The operations whose uses came to this one, also by way of others.
std::vector<const OperationLife*> predecessorsOf(const OperationLife& life) {
  std::vector<const OperationLife*> found{&life};
  std::unordered_set<const OperationLife*> listed{&life};
  for (size_t i = 0; i < found.size(); ++i)
    for (const auto& [from, handover] : found[i]->inherited)
      if (from->handover == handover && listed.insert(from.get()).second)
        found.push_back(from.get());
  found.erase(found.begin());
  return found;
}

bool isCopy(const OperationLife& life) {
  return !life.sources.empty() && life.sources[0].relation == Relation::CopyOf;
}

/// The lines that stand for an operation, for a link from something that was made from it. One that
/// came and went between two looks hands on what it was made from.
std::vector<Source> sourcesThrough(const OperationLife& life, Relation relation) {
  if (life.wasSeen())
    return {{life.line, relation, Evidence::Observed}};
  std::vector<Source> sources = life.sources;
  if (!isCopy(life) && !life.inherited.empty())
    for (const OperationLife* older : predecessorsOf(life)) {
      if (older->wasSeen()) {
        sources = {{older->line, Relation::PartOf, Evidence::Observed}};
        break;
      }
      if (sources.empty())
        sources = older->sources;
    }
  for (Source& source : sources)
    source.relation = relation == Relation::CopyOf && !isCopy(life) ? Relation::PartOf : relation;
  return sources;
}

void writeSources(format::Stream& stream, format::LineRef line, std::span<const Source> sources) {
  for (const Source& source : sources)
    stream.write(LinkRecord{source.relation, line, source.line, source.evidence});
}

/// Says whether it wrote any.
bool writeReplacements(format::Stream& stream, format::LineRef line, const OperationLife& life) {
  bool any = false;
  for (const OperationLife* older : predecessorsOf(life))
    if (const format::LineRef from = older->line;
        older->wasSeen() && older->isDestroyed && (from.unit == line.unit || !life.wasSeen())) {
      stream.write(LinkRecord{Relation::Replaces, line, from, Evidence::Observed,
                              from.unit == line.unit ? line.version : from.version + 1});
      any = true;
    }
  return any;
}

void writeLinks(format::Stream& stream, format::LineRef line, const OperationLife& life,
                bool isCast) {
  const bool replaces = !life.inherited.empty() && writeReplacements(stream, line, life);
  if (life.wasSeen())
    stream.write(LinkRecord{Relation::Same, line, life.lastLineBefore(line)});
  else if (isCopy(life))
    writeSources(stream, line, life.sources);
  else if (!replaces && isCast && life.isMadeByPattern)
    stream.write(LinkRecord{Relation::MadeFromNothing, line});
  else if (!replaces)
    writeSources(stream, line, sourcesThrough(life, Relation::PartOf));
}

class LineageWatcher final : public recorder::IrWatcher {
public:
  bool wantsLines(UnitId /*unit*/, Level level) override {
    return level == Level::Mlir || (level == Level::Llvm && anyTranslated);
  }

  void seeLines(format::Stream& stream, const recorder::ShownLines& lines) override {
    const Locked state;
    uint32_t& shown = state->shownVersions[lines.unit];
    // Operations may give way to others of the same text, which makes no version.
    const bool isNew = std::exchange(shown, lines.version) != lines.version;
    for (const recorder::LineObject& object : lines.objects) {
      const format::LineRef line{lines.unit, lines.version, object.line};
      const auto address = reinterpret_cast<Address>(object.object);
      if (lines.level == Level::Llvm) {
        if (const auto sources = state->translated.extract(address))
          writeSources(stream, line, sources.mapped());
        continue;
      }
      OperationLife& life = *state->lifeOf(address);
      if (isNew)
        writeLinks(stream, line, life, object.isConversionCast);
      life = {.line = line, .otherLine = life.line.unit != line.unit ? life.line : life.otherLine};
    }
    anyTranslated = !state->translated.empty();
  }
};

} // namespace

recorder::IrWatcher& lineageWatcher() {
  static auto& watcher = *new LineageWatcher;
  return watcher;
}

bool followsOperations() {
  return recorder::irWatcher == &lineageWatcher();
}

void noteCreated(Address op) {
  const Locked state;
  state->operations.erase(op);
  if (currentRewrite != nullptr)
    currentRewrite->made.emplace_back(state->lifeOf(op))->isMadeByPattern = true;
}

void noteCopied(Address original, Address copy) {
  noteCreated(copy);
  const Locked state;
  std::vector<Source> sources = sourcesThrough(*state->lifeOf(original), Relation::CopyOf);
  state->lifeOf(copy)->sources = std::move(sources);
}

void noteReplaced(Address op, std::span<const Address> heirs) {
  const Locked state;
  const LifeHandle life = state->lifeOf(op);
  life->handover = ++state->handovers;
  for (const Address heir : heirs)
    if (heir != op)
      state->lifeOf(heir)->inherited.push_back({life, life->handover});
  if (Rewrite* rewrite = currentRewrite;
      rewrite != nullptr && (!heirs.empty() || life == rewrite->root))
    rewrite->gone.push_back(life);
}

void noteDestroyed(Address op) {
  const Locked state;
  const auto known = state->operations.extract(op);
  if (!known)
    return;
  known.mapped()->isDestroyed = true;
  if (currentRewrite != nullptr && known.mapped() == currentRewrite->root)
    currentRewrite->gone.push_back(known.mapped());
}

Rewrite::Rewrite(Address root)
    : root(Locked()->lifeOf(root)), outer_(std::exchange(currentRewrite, nullptr)) {}

Rewrite::~Rewrite() {
  currentRewrite = outer_;
}

void Rewrite::begin() {
  made.clear();
  gone.clear();
  currentRewrite = this;
}

void Rewrite::finish() {
  currentRewrite = nullptr;
  if (made.empty())
    return;
  const Locked state;
  // What the pattern made stands in the place of what it took away, apart from its own work.
  std::unordered_set<const OperationLife*> listed;
  for (const LifeHandle& life : made)
    listed.insert(life.get());
  Lives places;
  std::ranges::copy_if(gone, std::back_inserter(places),
                       [&](const LifeHandle& life) { return listed.insert(life.get()).second; });
  const bool isCertain = places == Lives{root};
  if (places.empty())
    places = {root};

  std::vector<Source> sources;
  for (const LifeHandle& place : places)
    std::ranges::copy(sourcesThrough(*place, Relation::PartOf), std::back_inserter(sources));
  if (sources.size() > mostCandidates)
    return;
  for (Source& source : sources)
    source.evidence = std::max(source.evidence, isCertain            ? Evidence::Observed
                                                : places.size() == 1 ? Evidence::Inferred
                                                                     : Evidence::Candidate);
  for (const LifeHandle& life : made)
    if (life->sources.empty())
      life->sources = sources;
}

void Rewrite::abandon() {
  currentRewrite = nullptr;
  if (gone.empty())
    return;
  const Locked state;
  for (const LifeHandle& life : gone)
    life->handover = life->isDestroyed ? life->handover : 0;
}

Translation::Translation(Address op) : outer_(std::exchange(translatedOperation, op)) {}

Translation::~Translation() {
  translatedOperation = outer_;
}

bool followsInstructions() {
  return translatedOperation != 0 || anyTranslated;
}

void resetInstruction(Address instruction, bool isNew) {
  const Locked state;
  state->translated.erase(instruction);
  if (isNew && translatedOperation != 0)
    state->translated[instruction] =
        sourcesThrough(*state->lifeOf(translatedOperation), Relation::TranslatedFrom);
  anyTranslated = !state->translated.empty();
}

} // namespace passtrace::portable::watch
