#include "replay/origins/acts.h"

#include "replay/origins/plumbing.h"

#include <algorithm>
#include <unordered_set>

namespace passtrace {
namespace {

/// What may be behind an event, from the likeliest. Where lines are matched by their text, a new
/// object may seem to be a changed one, and the other way round.
std::vector<ActKind> causesOf(LineEvent event) {
  using enum ActKind;
  switch (event) {
  case LineEvent::Added: return {Created, Changed, Annotated, Moved};
  case LineEvent::Changed: return {Created, Changed, Annotated};
  case LineEvent::Moved: return {Moved, Created};
  case LineEvent::Inlined:
  case LineEvent::Removed: return {Replaced, Erased, Changed, Annotated, Moved};
  }
  return {};
}

} // namespace

Acts::Acts(const format::ProcessFile& file, const Process& process, const NameAddresses& name)
    : process_(process) {
  format::LaneContent lane = file.read(format::Lane::Lineage);
  forEachRecord(lane, [&](uint32_t stream, const format::RawRecord& raw) {
    if (raw.is<format::ActRecord>())
      add(stream, raw.as<format::ActRecord>());
    if (!raw.is<format::LineObjectsRecord>())
      return;
    const auto record = raw.as<format::LineObjectsRecord>();
    for (size_t i = 0; i < std::min(record.lines.size(), record.objects.size()); ++i)
      objectsByLine_.insert({{record.unit, record.version, record.lines[i]}, record.objects[i]});
  });
  for (auto& [path, code] : files_)
    if (!isForeignLibrary(path))
      name(code, path);
  for (auto& [stack, doer] : doers_)
    findOrigin(doer);
  dropNoise();
  groupIntoRewrites();
  for (const Act& act : acts_)
    byObject_[act.object].push_back(&act);
}

void Acts::add(uint32_t stream, const format::ActRecord& record) {
  constexpr int shift = format::ActRecord::fileShift;
  Stack stack{std::string(record.pattern)};
  for (const uint64_t frame : record.frames) {
    auto& file = *files_.try_emplace(std::string(record.files.at(frame >> shift))).first;
    const uint64_t address = frame & ((uint64_t{1} << shift) - 1);
    file.second.frames.try_emplace(address);
    stack.frames.push_back({&file, address});
  }
  auto& [known, doer] = *doers_.try_emplace(std::move(stack)).first;
  doer.stack = &known;
  acts_.push_back({record.kind, record.object, record.other, record.attempt,
                   process_.resolve({stream, record.stepOrdinal}), &doer});
}

/// Our hook around a pass or a pattern marks where its frames end, also in a stripped file.
void Acts::findOrigin(Doer& doer) {
  Origin& origin = doer.origin;
  origin.pattern = withoutCommonNamespaces(doer.stack->pattern);
  const std::vector<CodeAddress>& frames = doer.stack->frames;
  for (size_t i = 0; i < frames.size(); ++i) {
    const auto& [path, code] = *frames[i].file;
    if (isForeignLibrary(path) && !origin.stack.empty())
      return;
    for (const CompilerFrame& frame : code.frames.at(frames[i].address)) {
      // A small pass may be inlined in its driver.
      if (isDriver(frame) && (!origin.stack.empty() || !origin.pattern.empty()))
        return;
      if (isPlumbing(frame))
        continue;
      if (origin.stack.empty() && i + 1 < frames.size())
        doer.callSite = frames[i + 1];
      origin.stack.push_back(frame);
    }
  }
}

bool Acts::Doer::leadsTo(const Doer& other) const {
  return std::ranges::count(other.stack->frames, callSite) != 0;
}

bool Acts::Doer::mayBePlumbing() const {
  return origin.stack.empty() || origin.stack.front().function.empty();
}

/// On its way out, an object is unlinked and loses its operands. One that is never seen again is a
/// constant, or belongs to a unit that nobody asked about.
void Acts::dropNoise() {
  std::unordered_set<uint32_t> erased;
  std::unordered_set<uint32_t> shown;
  for (const Act& act : acts_)
    if (act.kind == ActKind::Erased)
      erased.insert(act.object);
  for (const auto& [line, object] : objectsByLine_)
    shown.insert(object);
  std::erase_if(acts_, [&](const Act& act) {
    if (!erased.contains(act.object))
      return !shown.contains(act.object);
    return act.kind == ActKind::Changed || act.kind == ActKind::Annotated ||
           act.kind == ActKind::Moved;
  });
}

/// A pattern is a rewrite. Other code makes what it needs and then puts that to use, so a rewrite
/// starts where making does, and takes in what its functions then do.
void Acts::groupIntoRewrites() {
  std::unordered_map<uint32_t, const Act*> replacements;
  std::unordered_map<uint32_t, uint32_t> ofAttempt;
  uint32_t count = 0;
  const Act* last = nullptr;
  const Act* newest = nullptr;
  const auto follows = [&](const Act& act) {
    if (last == nullptr || last->step != act.step || last->attempt != 0)
      return false;
    const bool isRelated = act.doer->leadsTo(*last->doer) || last->doer->leadsTo(*act.doer);
    if (last->kind == ActKind::Created)
      return isRelated || act.kind == ActKind::Created || act.other == last->object;
    if (act.kind == ActKind::Erased)
      return act.doer->callSite == last->doer->callSite;
    return act.object == last->object && isRelated;
  };

  for (Act& act : acts_) {
    // A replacement goes on in the users of what was replaced, and ends with its erasure.
    const auto cause = replacements.find(act.kind == ActKind::Erased    ? act.object
                                         : act.kind == ActKind::Changed ? act.other
                                                                        : 0);
    if (cause != replacements.end()) {
      act.doer = cause->second->doer;
      act.rewrite = cause->second->rewrite;
      continue;
    }
    if (act.attempt == 0)
      act.rewrite = follows(act) ? last->rewrite : ++count;
    else
      act.rewrite = ofAttempt.try_emplace(act.attempt, ++count).first->second;

    if (act.kind == ActKind::Created)
      newest = &act;
    if (act.kind == ActKind::Replaced) {
      replacements[act.object] = &act;
      // InstCombine's folds, for one, only return the new instruction to the loop that calls them.
      if (act.attempt == 0 && newest != nullptr && newest->object == act.other &&
          newest->rewrite == act.rewrite &&
          (act.doer->leadsTo(*newest->doer) || act.doer->mayBePlumbing()))
        act.doer = newest->doer;
    }
    last = &act;
  }
}

std::optional<Origin> Acts::originOf(StepIndex step, UnitId unit, uint32_t version, uint32_t line,
                                     LineEvent event) const {
  const auto [first, end] = objectsByLine_.equal_range({unit, version, line});
  for (const ActKind cause : causesOf(event))
    for (auto object = first; object != end; ++object) {
      const auto acts = byObject_.find(object->second);
      if (acts == byObject_.end())
        continue;
      const auto found = std::find_if(acts->second.rbegin(), acts->second.rend(), [&](auto* act) {
        return act->kind == cause && act->step != noStep && process_.isWithin(act->step, step);
      });
      if (found == acts->second.rend() || nameOf((*found)->doer->origin).empty())
        continue;
      Origin origin = (*found)->doer->origin;
      origin.rewrite = (*found)->rewrite;
      return origin;
    }
  return std::nullopt;
}

} // namespace passtrace
