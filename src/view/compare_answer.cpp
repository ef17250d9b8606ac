#include "view/compare_answer.h"

#include "analysis/compare/measures.h"
#include "analysis/compare/summary.h"
#include "analysis/queries/command_line.h"
#include "analysis/queries/report.h"
#include "replay/cause/cause.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"
#include "view/listing.h"

#include <algorithm>
#include <ranges>

namespace passtrace::view {
namespace {

/// In a saved page: the divergences with a diff, the functions of each ranking with a curve, and
/// those for whose cause compilers are run.
constexpr size_t savedDiffs = 500;
constexpr size_t savedCurves = 100;
constexpr size_t savedReplays = 3;

std::string optionOf(Measure measure) {
  return std::string(measureNames[static_cast<size_t>(measure)].option);
}

/// The three measures of size have the same curves and causes.
Measure explainedAs(Measure order) {
  return order <= Measure::IrSize ? Measure::IrSize : order;
}

Request detailOf(const char* name, const ComparedFunction& function, Measure order) {
  return {name, {{"id", function.address.id()}, {"sort", optionOf(explainedAs(order))}}};
}

FindCause causeFinder(const JobContext& job, bool mayReplay) {
  return [&job, mayReplay](const PairedPipelines& pipelines, size_t row) {
    const auto progress = [&](std::string_view text) { job.report(text, std::nullopt); };
    return findCause(pipelines, row, {mayReplay, job.mayRun, progress});
  };
}

} // namespace

Both<Compile*> CompareAnswers::OpenCompiles::open(Both<const Recording*> recordings,
                                                  const SymbolAddress& address) {
  for (const size_t side : {0, 1})
    if (!compiles_[side] || compiles_[side]->process.index != address.process[side]) {
      compiles_[side].reset();
      compiles_[side] = std::make_unique<Compile>(*recordings[side],
                                                  recordings[side]->load(address.process[side]));
    }
  return matched(*compiles_[0], *compiles_[1]);
}

CompareAnswers::CompareAnswers(const Recording& a, const Recording& b,
                               std::vector<std::string> warnings)
    : recordings_{&a, &b},
      comparison_(compareRecordings(a, b, {.diffs = 0, .keepsUnchanged = true})) {
  std::ranges::move(comparison_.warnings, std::back_inserter(warnings));
  comparison_.warnings = std::move(warnings);
  for (const auto* functions : {&comparison_.functions, &comparison_.unchanged})
    for (const ComparedFunction& function : *functions) {
      functions_.push_back(&function);
      functionsById_.emplace(function.address.id(), &function);
    }
  for (const Divergence& row : comparison_.divergences)
    divergencesById_.emplace(row.address.id(), &row);
}

std::string CompareAnswers::answer(const Request& request) {
  if (request.name == "compare")
    return summary();
  if (request.name != "compare_divergence" && request.name != "compare_curve")
    return list(request, listingLimit, [](const std::string&) { return true; });
  const std::scoped_lock guard(lock_);
  return request.name == "compare_curve" ? explain(request, compiles_, {})
                                         : divergence(request.text("id"));
}

std::string CompareAnswers::cause(const Request& request, const JobContext& job) const {
  job.report("looking for the cause", std::nullopt);
  // Compiles of its own, so that it holds up no curve or diff.
  OpenCompiles compiles;
  return explain(request, compiles, causeFinder(job, /*mayReplay=*/true));
}

std::string CompareAnswers::summary() const {
  Json json;
  json.beginObject()
      .field("ignored", comparison_.unitsCompared != 0
                            ? std::optional(ir::whatIsIgnored(comparedEquality))
                            : std::nullopt)
      .field("stops", comparison_.stops)
      .field("warnings", comparison_.warnings)
      .field("caveats", comparison_.caveats)
      .field("functions", comparison_.functions.size())
      .field("divergences", comparison_.divergences.size())
      .field("first_causes", firstCausesOf(comparison_.divergences))
      .field("order", optionOf(comparison_.order));
  json.key("measures").beginArray();
  for (size_t i = 0; i < measureCount; ++i)
    json.beginObject()
        .field("key", measureNames[i].key)
        .field("option", measureNames[i].option)
        .field("title", measureNames[i].title)
        .field("measured_in", measuredIn(measureNames[i].key))
        .field("is_measured", isMeasured(functions_, static_cast<Measure>(i)))
        .field("explained_as", optionOf(explainedAs(static_cast<Measure>(i))))
        .endObject();
  return json.endArray().endObject().take();
}

std::string CompareAnswers::list(const Request& request, size_t limit,
                                 const WantsUnit& wantsUnit) const {
  const std::string find = request.text("find");
  const SearchWords words(find);
  // Demangling is slow.
  const auto nameOf = [&](const std::string& symbol) {
    return find.empty() ? std::string() : demangle(symbol);
  };
  Json json;
  json.beginObject();
  size_t notSaved = 0;
  const auto isWanted = [&](const std::string& unit) {
    const bool wanted = wantsUnit(unit);
    notSaved += wanted ? 0 : 1;
    return wanted;
  };
  if (request.name == "compare_functions") {
    const auto ranked = rankFunctions(functions_, orderIn(request));
    json.field("headline", headlineOfFunctions(comparison_, ranked.size()));
    const auto rows = std::views::transform(ranked, [](const auto* it) -> auto& { return *it; });
    writeListing(json, rows, limit, [&](const ComparedFunction& row) {
      return isWanted(row.unit[0]) && words.areIn({row.unit[0], nameOf(row.unit[0]), row.file});
    });
  } else if (request.name == "compare_divergences") {
    json.field("headline", headlineOfDivergences(comparison_));
    writeListing(json, comparison_.divergences, limit, [&](const Divergence& row) {
      return isWanted(row.unit) && words.areIn({row.unit, nameOf(row.unit), row.file,
                                                row.firstDiffersAt(), row.pipelineName});
    });
  } else if (request.name == "compare_costs") {
    json.field("headline", headlineOfCosts(comparison_));
    writeListing(json, comparison_.costs, limit, [&](const CostChange& row) {
      return words.areIn(
          {row.by, row.name, nameOf(row.name), row.pipelineName, titleOfMetric(row.metric)});
    });
  } else {
    fail("the viewer has no answer called '{}'", printable(request.name));
  }
  return json.field("not_saved", notSaved).endObject().take();
}

std::string CompareAnswers::divergence(const std::string& id) {
  std::optional<Divergence> row;
  if (divergencesById_.contains(id))
    row = *divergencesById_.at(id);
  if (row && row->kind != DivergenceKind::Missing) {
    const SymbolPair symbol = symbolAt(compiles_.open(recordings_, row->address), row->address);
    row->diff = diffOf(symbol, compareIr(symbol).divergence.value());
    for (const size_t side : {0, 1})
      symbol.compiles[side]->forget(symbol.levels[side]);
  }
  return Json().beginObject().field("divergence", row).endObject().take();
}

std::string CompareAnswers::explain(const Request& request, OpenCompiles& compiles,
                                    const FindCause& findCause) const {
  ComparedFunction function = functionIn(request);
  const Measure order = orderIn(request);
  explainFunction(compiles.open(recordings_, function.address), order, findCause, function);
  std::vector<std::string> words{recordings_[1]->path(), "--unit", function.unit[0]};
  if (order > Measure::IrSize)
    words.insert(words.end(), {"--sort", optionOf(order)});
  Json json;
  json.beginObject().field("function", function);
  return json.field("command", commandFor("compare", *recordings_[0], words)).endObject().take();
}

Measure CompareAnswers::orderIn(const Request& request) const {
  const auto* names = std::ranges::find(measureNames, request.text("sort"), &MeasureNames::option);
  if (names == measureNames.end())
    fail("there is no measure '{}'", printable(request.text("sort")));
  return static_cast<Measure>(names - measureNames.begin());
}

const ComparedFunction& CompareAnswers::functionIn(const Request& request) const {
  const auto found = functionsById_.find(request.text("id"));
  if (found == functionsById_.end())
    fail("this comparison has no such function; the address may be of another one");
  return *found->second;
}

std::vector<std::pair<SymbolAddress, Request>>
CompareAnswers::detailsToSave(const WantsUnit& wantsUnit) const {
  std::vector<std::pair<SymbolAddress, Request>> details;
  std::set<std::string> keys;
  const auto add = [&](const SymbolAddress& address, const Request& request) {
    if (keys.insert(request.key()).second)
      details.emplace_back(address, request);
  };
  const auto addDivergence = [&](const SymbolAddress& address) {
    add(address, {"compare_divergence", {{"id", address.id()}}});
  };
  for (const Divergence& row : comparison_.divergences)
    if (details.size() < savedDiffs && wantsUnit(row.unit))
      addDivergence(row.address);
  for (size_t i = 0; i < measureCount; ++i) {
    const auto order = static_cast<Measure>(i);
    if (!isMeasured(functions_, order))
      continue;
    size_t count = 0;
    for (const ComparedFunction* function : rankFunctions(functions_, order))
      if (wantsUnit(function->unit[0]) && ++count <= savedCurves) {
        addDivergence(function->address);
        add(function->address, detailOf("compare_curve", *function, order));
        if (order != Measure::Time)
          add(function->address, detailOf("compare_cause", *function, order));
      }
  }
  std::ranges::stable_sort(details, {}, [](const auto& it) { return it.first.process; });
  return details;
}

void CompareAnswers::save(Bundles& bundles, const WantsUnit& wantsUnit, const JobContext& job) {
  bundles.add({"compare"}, [&] { return summary(); });
  std::vector<Request> lists{{"compare_divergences"}, {"compare_costs"}};
  for (const MeasureNames& names : measureNames)
    lists.push_back({"compare_functions", {{"sort", std::string(names.option)}}});
  for (const Request& request : lists)
    bundles.add(request, [&] { return list(request, SIZE_MAX, wantsUnit); });

  std::set<std::string> replayed;
  for (const ComparedFunction& function : comparison_.functions)
    if (replayed.size() < savedReplays && wantsUnit(function.unit[0]) && canExplain(function))
      replayed.insert(detailOf("compare_cause", function, comparison_.order).key());
  for (const auto& [address, request] : detailsToSave(wantsUnit))
    bundles.add(request, [&] {
      return request.name == "compare_cause"
                 ? explain(request, compiles_, causeFinder(job, replayed.contains(request.key())))
                 : answer(request);
    });
}

} // namespace passtrace::view
