#include "view/saved_page.h"

#include "analysis/queries/selection.h"
#include "format/unknown_size.h"
#include "replay/check/checks.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"
#include "view/bundles.h"
#include "view/compare_answer.h"
#include "view/gpu_answer.h"
#include "view/overview_answer.h"
#include "view/page.h"
#include "view/why_answer.h"

#include <algorithm>
#include <set>

namespace passtrace::view {
namespace {

/// Summed over all versions. Renumbered lines compress poorly, so this may be a page of 250 MB.
constexpr uint64_t maxSavedLines = 10'000'000;
/// Each chain reads the function's versions again, so all of them cost the square of its size.
constexpr size_t maxSavedChains = 2000;
/// The work on one process is cut into this many parts, for the cores to share.
constexpr size_t partsPerProcess = 16;

/// For each process to save, the first unit of each group to save.
using Selection = std::map<size_t, std::set<UnitId>>;

Selection select(const Recording& recording, const std::vector<std::string>& names) {
  Selection selection;
  std::set<std::string> found;
  uint64_t lines = 0;
  std::mutex lock;
  recording.visitInParallel([&](const Process& process) {
    const UnitGroups groups(process);
    std::set<UnitId> chosen;
    bool isWanted = names.empty();
    const std::scoped_lock guard(lock);
    for (const std::string& name : names)
      for (const UnitId unit : findUnits(process, name)) {
        const UnitGroup* group = groups.of(unit);
        if (group != nullptr)
          chosen.insert(group->first());
        // The kernel of a dispatch has no IR, and so no group.
        if (group != nullptr || process.unit(unit).level == Level::Gpu) {
          isWanted = true;
          found.insert(name);
        }
      }
    for (const UnitGroup& group : groups.all())
      if (names.empty() || chosen.contains(group.first())) {
        chosen.insert(group.first());
        for (const Version& version : versionsOf(process, group))
          lines += format::sizeIfKnown(version.change->size).value_or(0);
      }
    if (isWanted)
      selection[process.index] = std::move(chosen);
  });
  for (const std::string& name : names)
    if (!found.contains(name))
      failUnknownUnit(recording, name);
  if (lines > maxSavedLines)
    fail("the page would hold {} lines of IR, and the limit is {}; choose fewer units with --unit",
         formatCount(lines), formatCount(maxSavedLines));
  return selection;
}

void saveUnitGroup(Bundles& bundles, Session& session, OpenProcess& open, IrStore& store,
                   const UnitGroup& group) {
  const Process& process = open.process;
  const std::string key = keyOf(process, group);
  const auto about = [&](const char* name) { return Request{name, {{"unit", key}}}; };
  bundles.add(about("pipeline"),
              [&] { return pipelineAnswer(session.recording(), process, open.groups, group); });
  bundles.add(about("unit_decisions"), [&] { return session.decisions().ofGroup(open, group); });
  const std::vector<Version> versions = versionsOf(process, group);
  std::set<std::pair<const Version*, const Version*>> diffs;
  for (const PipelineRow& row : rowsOf(process, group, versions))
    if (row.hasDiff())
      diffs.emplace(row.version, row.before);
  for (const auto& [version, before] : diffs) {
    Request request = about("diff");
    request.parameters["version"] = version->name;
    request.parameters["before"] = before != nullptr ? before->name : "";
    DiffAnswer quiet;
    bundles.add(request, [&] {
      return (quiet = diffAnswer(store, before, *version, DebugInfo::Hide)).json;
    });
    request.parameters["debug"] = "show";
    if (quiet.hidSome)
      bundles.add(request,
                  [&] { return diffAnswer(store, before, *version, DebugInfo::Show).json; });
  }
  bundles.add(about("history"), [&] { return session.historyOf(open, store, group); });
}

/// The names and keys of what was saved, to narrow the lists to.
struct Saved {
  std::set<std::string> keys;
  std::set<std::string> symbols;
  std::set<std::string> sources;
};

std::optional<SourceExtent> sourceExtentOf(const SaveOptions& options) {
  if (!options.withSource)
    return std::nullopt;
  return options.units.empty() ? SourceExtent::WholeFile : SourceExtent::NamedLines;
}

/// For every version it would be too much, so it is for the last.
void saveWhy(Bundles& bundles, Session& session, const Process& process,
             std::span<const UnitGroup* const> groups, const SaveOptions& options) {
  std::set<std::string_view> names;
  for (const UnitGroup* group : groups)
    for (const UnitId unit : group->units()) {
      names.insert(withoutLtoSuffix(process.unit(unit).name));
      for (const auto& [moment, name] : process.unit(unit).renames)
        names.insert(withoutLtoSuffix(name));
    }
  const auto isSaved = [&](const std::string& it) { return names.contains(withoutLtoSuffix(it)); };
  const WhyOptions why{.withSource = options.withSource, .mayShow = isSaved};
  for (const UnitGroup* group : groups) {
    const std::vector<LineAddress> lines = lastInstructionsOf(session, process, *group);
    if (lines.size() > maxSavedChains)
      continue;
    for (const LineAddress& it : lines)
      bundles.add({"why", {{"unit", it.unit}, {"line", it.line}}},
                  [&] { return whyAnswer(session, it, why); });
  }
}

void saveProcess(Bundles& bundles, Session& session, size_t index, const std::set<UnitId>& chosen,
                 const SaveOptions& options, Saved& saved) {
  const std::shared_ptr<OpenProcess> open = session.open(index);
  const Process& process = open->process;
  const Request timeline{"timeline", {{"process", std::to_string(index)}}};
  for (const Request& request : {timeline, Request{"openings", timeline.parameters}})
    bundles.add(request, [&] { return session.answer(request); });
  if (const Request gpu{"gpu", timeline.parameters}; session.catalog().processes[index].isGpu)
    bundles.add(gpu, [&] {
      return gpuAnswer(session.recording(), process, sourceExtentOf(options), saved.sources);
    });

  std::vector<const UnitGroup*> groups;
  for (const UnitId unit : chosen) {
    groups.push_back(open->groups.of(unit));
    saved.keys.insert(keyOf(process, *groups.back()));
    saved.symbols.insert(symbolOf(process, *groups.back()));
  }
  // The page asks what a step changed only where that is more than the step's own unit.
  for (StepIndex step = 0; step < process.steps.size(); ++step) {
    const std::vector<const UnitGroup*> changed = changedWithin(process, open->groups, step);
    const UnitId unit = process.steps[step].unit;
    if (changed.size() > 1 || (changed.size() == 1 && changed[0] != open->groups.of(unit)))
      bundles.add({"changes", {{"step", std::to_string(process.firstStepId + step)}}},
                  [&] { return changesAnswer(process, open->groups, step); });
  }

  std::vector<Bundles> parts(std::min(partsPerProcess, (groups.size() + 15) / 16),
                             Bundles(options.secrets));
  parallelFor(parts.size(), [&](size_t part) {
    IrStore store(session.recording().file(index), process);
    for (size_t i = part; i < groups.size(); i += parts.size())
      saveUnitGroup(parts[part], session, *open, store, *groups[i]);
    parts[part].close();
  });
  for (Bundles& part : parts)
    bundles.append(std::move(part));

  if (!options.units.empty())
    saveWhy(bundles, session, process, groups, options);
}

/// With no compiler run, as nobody has asked for one.
void saveChecks(Bundles& bundles, const Recording& recording, const SaveOptions& options,
                const CheckScope& scope) {
  const JobContext quiet{.report = [](std::string_view, std::optional<double>) {}};
  bundles.add({"checks"}, [&] { return checksAnswer(recording, options.rules); });
  for (const std::string_view check : {validIrCheck, debugInfoCheck, rulesCheck})
    bundles.add({"check", {{"check", std::string(check)}}},
                [&] { return checkAnswer(recording, check, options.rules, quiet, scope); });
}

} // namespace

SavedPage savePage(Session& session, const Recording* other, const SaveOptions& options) {
  const Selection selection = select(session.recording(), options.units);
  const bool savesAll = options.units.empty();
  Bundles bundles(options.secrets);
  bundles.add({"session"},
              [&] { return sessionAnswer(session.recording(), other, options.units); });
  for (const char* name : {"report", "instantiations", "advice"})
    bundles.add({name}, [&] { return session.answer({name}); });
  bundles.add({"problems"}, [&] {
    return problemsAnswer(session.recording(), [](const Words& /*command*/) { return false; });
  });
  std::vector<size_t> leftOut;
  for (size_t process = 0; process < session.recording().processCount(); ++process)
    if (!selection.contains(process))
      leftOut.push_back(process);
  bundles.add({"processes"}, [&] { return processesAnswer(session.catalog(), leftOut); });
  bundles.close();

  Saved saved;
  for (const auto& [process, chosen] : selection)
    saveProcess(bundles, session, process, chosen, options, saved);
  bundles.close();

  const auto isSaved = [&](const std::string& name) {
    return savesAll || saved.symbols.contains(name);
  };
  bundles.add({"units"}, [&] {
    return session.listUnits(SIZE_MAX, [&](auto& row) { return saved.keys.contains(row.key); });
  });
  bundles.add({"decisions"}, [&] {
    return session.decisions().list(SIZE_MAX, [&](auto& row) { return isSaved(row.unit); });
  });
  if (other != nullptr)
    CompareAnswers(session.recording(), *other).save(bundles, isSaved, options.job);

  const auto hasProcess = [&](size_t process) { return selection.contains(process); };
  bundles.add({"dispatches"}, [&] { return dispatchesAnswer(session.catalog(), hasProcess); });
  saveChecks(bundles, session.recording(), options, {hasProcess, isSaved});

  for (const std::string& path : session.sources().allowed())
    bundles.add({"source", {{"path", path}}}, [&] {
      const std::optional<SourceExtent> extent = sourceExtentOf(options);
      if (!extent)
        fail("this page was saved with --no-source");
      std::string answer = session.sources().answer(session.recording(), path, *extent);
      saved.sources.insert(path);
      return answer;
    });
  return {.html = std::string(viewerPage()) + std::move(bundles).html(),
          .units = saved.keys.size(),
          .sources = {saved.sources.begin(), saved.sources.end()}};
}

} // namespace passtrace::view
