#include "view/session.h"

#include "support/error.h"
#include "support/text.h"
#include "view/gpu_answer.h"
#include "view/listing.h"
#include "view/overview_answer.h"
#include "view/timeline_answer.h"

#include <algorithm>
#include <set>

namespace passtrace::view {
namespace {

constexpr size_t keptProcesses = 4;

} // namespace

std::string Session::answer(const Request& request) {
  const std::string& name = request.name;
  if (name == "report")
    return report_.get([&] { return reportAnswer(recording_); });
  if (name == "advice")
    return advice_.get([&] { return adviceAnswer(recording_); });
  if (name == "instantiations")
    return instantiationsAnswer(recording_);
  if (name == "processes")
    return processesAnswer(catalog());
  if (name == "matches")
    return matchesAnswer(recording_, catalog(), request.text("find"));
  if (name == "units") {
    const SearchWords words(request.text("find"));
    const std::string symbol = request.text("symbol");
    return listUnits(listingLimit, [&](const UnitRow& row) {
      return (symbol.empty() || row.symbol == symbol) &&
             words.areIn({row.symbol, row.name, row.file});
    });
  }
  if (name == "decisions")
    return decisions_.search(request);
  if (name == "dispatches")
    return dispatchesAnswer(catalog(), [](size_t) { return true; });
  if (name == "source")
    return sources_.answer(recording_, request.text("path"), SourceExtent::WholeFile);
  if (name == "pipeline" || name == "diff" || name == "history" || name == "unit_decisions")
    return answerForUnit(request);
  if (name == "timeline" || name == "openings" || name == "gpu")
    return answerForProcess(request);
  if (name == "changes") {
    const StepLocation location = recording_.locate(static_cast<StepId>(request.number("step")));
    const std::shared_ptr<OpenProcess> held = open(location.process);
    requireStep(held->process, location.step);
    return changesAnswer(held->process, held->groups, location.step);
  }
  fail("the viewer has no answer called '{}'", printable(name));
}

std::string Session::answerForProcess(const Request& request) {
  const std::shared_ptr<OpenProcess> held = open(request.number("process"));
  if (request.name == "timeline")
    return timelineAnswer(held->process);
  if (request.name == "openings")
    return openingsAnswer(held->process, held->groups);
  std::set<std::string> sources;
  return gpuAnswer(recording_, held->process, SourceExtent::WholeFile, sources);
}

std::pair<std::shared_ptr<OpenProcess>, const UnitGroup*>
Session::findGroup(const std::string& key) {
  const std::vector<std::string_view> parts = split(key, '.');
  const std::optional<uint64_t> index = parts.size() == 2 ? parseUnsigned(parts[0]) : std::nullopt;
  const std::shared_ptr<OpenProcess> held = index ? open(*index) : nullptr;
  const UnitGroup* group = held ? held->groups.find(key) : nullptr;
  if (group == nullptr)
    fail("this recording has no unit '{}'; the address may be of another one", printable(key));
  return {held, group};
}

std::string Session::historyOf(OpenProcess& open, IrStore& store, const UnitGroup& group) {
  const RecordedLinks& links = open.links.get(
      [&] { return RecordedLinks(recording_.file(open.process.index), open.process); });
  return historyAnswer(store, links, group, sources_);
}

Ancestry& Session::ancestryFor(size_t process) {
  if (std::exchange(ancestryProcess_, process) != process || !ancestry_)
    ancestry_.emplace(recording_);
  return *ancestry_;
}

std::string Session::answerForUnit(const Request& request) {
  const auto [held, group] = findGroup(request.text("unit"));
  const Process& process = held->process;
  if (request.name == "pipeline")
    return pipelineAnswer(recording_, process, held->groups, *group);
  if (request.name == "unit_decisions")
    return decisions_.ofGroup(*held, *group);
  const auto newStore = [&] { return IrStore(recording_.file(process.index), process); };
  if (request.name == "history") {
    IrStore store = newStore();
    return historyOf(*held, store, *group);
  }
  const std::vector<Version> versions = versionsOf(process, *group);
  const std::string before = request.text("before");
  const std::scoped_lock guard(held->storeLock);
  return diffAnswer(held->store.get(newStore),
                    before.empty() ? nullptr : &versionNamed(versions, before),
                    versionNamed(versions, request.text("version")),
                    request.text("debug").empty() ? DebugInfo::Hide : DebugInfo::Show)
      .json;
}

std::shared_ptr<OpenProcess> Session::open(size_t process) {
  if (process >= recording_.processCount())
    fail("this recording has no process {}; the address may be of another one", process);
  std::unique_lock guard(openLock_);
  const auto kept = std::ranges::find(open_, process, [](auto& it) { return it->process.index; });
  if (kept != open_.end()) {
    std::rotate(open_.begin(), kept, kept + 1);
  } else {
    open_.push_front(std::make_shared<OpenProcess>(recording_, process));
    open_.resize(std::min(open_.size(), keptProcesses));
  }
  return open_.front();
}

const Catalog& Session::catalog() {
  return catalog_.get([&] { return makeCatalog(recording_); });
}

std::string sessionAnswer(const Recording& recording, const Recording* other,
                          const std::optional<std::vector<std::string>>& savedUnits) {
  Json json;
  json.beginObject()
      .field("recording", recording.path().native())
      .field("other", other != nullptr ? std::optional(other->path().native()) : std::nullopt)
      .field("saved", savedUnits.has_value())
      .field("saved_units", savedUnits);
  return json.endObject().take();
}

std::string Session::listUnits(size_t limit, const std::function<bool(const UnitRow&)>& matches) {
  Json json;
  writeListing(json.beginObject(), catalog().units, limit, matches);
  return json.endObject().take();
}

} // namespace passtrace::view
