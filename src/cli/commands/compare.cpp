#include "analysis/compare/compare.h"
#include "cli/compare_printers.h"
#include "cli/output_format.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "replay/cause/cause.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace passtrace::cli {
namespace {

/// The option that limits the growth of a total.
struct Limit {
  std::string_view option;
  std::string_view metric;
  std::optional<double> percent;
};

class Compare : public Command {
public:
  void declare(Options& options) override {
    options.positional("A", &pathA_, "The recording to compare against").required();
    options.positional("B", &pathB_, "The other recording, which with --unit-b defaults to A");
    options.option("--unit", &units_, "LIST", "Compare these units only, and limit their costs");
    options.option("--unit-b", &unitB_, "U", "Compare the function --unit of A with this one of B");
    std::vector<std::string> orders;
    orders.reserve(measureCount);
    for (const MeasureNames& names : measureNames)
      orders.emplace_back(names.option);
    options.option("--sort", &order_, "MEASURE", "Rank the functions by this (default: code)")
        .oneOf(orders);
    options.option("--explain", &explained_, "N",
                   "Functions to follow through both pipelines (default: up to 3)");
    options.flag("--no-replay", noReplay_, "Run no pass again to find a cause");
    options.flag("--costs-only", costsOnly_, "Do not compare the IR");
    for (Limit& limit : limits_)
      options.option(
          std::string(limit.option), &limit.percent, "PERCENT",
          fmt::format("Fail if the total '{}' grows by more", titleOfMetric(limit.metric)));
    options.flag("--allow-divergence", allowsDivergence_, "Fail only if a limit is passed");
    options.option("-n,--limit", &rows_, "ROWS", "Rows in each table, or 0 for all (default: 10)");
    options.option("--diffs", &diffs_, "N",
                   "Diffs to show in full (default: the start of 3, or all with --json)");
    format_.declare(options);
    replaying_.declare(options);
  }

  int run() override {
    format_.start();
    const CompareOptions options = makeOptions();
    const Comparison comparison =
        compareRecordings(open(pathA_, units_), open(pathB_.value_or(pathA_), unitB_), options);
    warnOfDamage(comparison.caveats);
    for (const Stop& stop : comparison.stops)
      printWarning(printable(stop.text));
    std::ranges::for_each(comparison.warnings, printWarning);
    const std::vector<std::string> excesses = checkLimits(comparison);
    startPager();
    if (format_.isJson()) {
      std::ranges::for_each(comparison.stops, printJsonRow<Stop>);
      std::ranges::for_each(comparison.functions, printJsonRow<ComparedFunction>);
      std::ranges::for_each(comparison.divergences, printJsonRow<Divergence>);
      std::ranges::for_each(comparison.costs, printJsonRow<CostChange>);
    } else {
      if (isMarkdown())
        for (const std::string& excess : excesses)
          printHeading("Failed: " + excess);
      constexpr size_t startOfDiff = 24;
      printComparison(comparison, {rows_ == 0 ? SIZE_MAX : rows_, diffs_ ? SIZE_MAX : startOfDiff});
    }
    if (comparison.unitsCompared != 0)
      printNote(fmt::format("{} were ignored", ir::whatIsIgnored(comparedEquality)));
    std::ranges::for_each(excesses, printNote);
    return (allowsDivergence_ || comparison.divergences.empty()) && excesses.empty() ? Done
                                                                                     : CheckFailed;
  }

private:
  Recording open(const std::string& path, const std::optional<std::string>& function) const {
    return costsOnly_ ? Recording(path)
                      : replaying_.open(path, {.unit = unitB_ ? function : std::nullopt});
  }

  CompareOptions makeOptions() const {
    if (unitB_ ? !units_ : !pathB_)
      fail("give two recordings, or two functions with --unit and --unit-b");
    if (order_ && costsOnly_)
      fail("--sort ranks the functions whose IR is compared, so it cannot go with --costs-only");
    CompareOptions options{.compareIr = !costsOnly_,
                           .explained = explained_.value_or(3),
                           .explainsOnlyLarge = !explained_,
                           .diffs = diffs_.value_or(format_.isJson() ? SIZE_MAX : 3)};
    if (unitB_)
      options.functions = {*units_, *unitB_};
    else
      options.units = NameFilter(units_.value_or(""));
    if (order_)
      options.order = static_cast<Measure>(
          std::ranges::find(measureNames, *order_, &MeasureNames::option) - measureNames.begin());
    options.findCause = [&](const PairedPipelines& pipelines, size_t row) {
      return findCause(pipelines, row, {!noReplay_, replaying_.asker(), printNote});
    };
    return options;
  }

  std::vector<std::string> checkLimits(const Comparison& comparison) const {
    std::vector<std::string> excesses;
    for (const auto& [option, metric, percent] : limits_) {
      if (!percent)
        continue;
      if (!std::isfinite(*percent))
        fail("{} takes a percentage, such as 5", option);
      const std::string what =
          fmt::format("'{}'{}", titleOfMetric(metric), units_ ? " of " + printable(*units_) : "");
      const auto total = std::ranges::find_if(comparison.costs, [&](const CostChange& cost) {
        return cost.by == "total" && cost.metric == metric && cost.change();
      });
      if (total == comparison.costs.end())
        fail("{} cannot be checked: {} was not measured in both recordings", option, what);
      if (!total->percent() && *total->b > 0)
        excesses.push_back(
            fmt::format("{} grew from 0 to {}, and {} is {}", what, *total->b, option, *percent));
      else if (total->percent().value_or(0) > *percent)
        excesses.push_back(fmt::format("{} grew by {:.1f}%, and {} is {}", what,
                                       total->percent().value_or(0), option, *percent));
    }
    return excesses;
  }

  std::string pathA_;
  std::optional<std::string> pathB_;
  std::optional<std::string> units_;
  std::optional<std::string> unitB_;
  std::optional<std::string> order_;
  std::optional<uint64_t> explained_;
  bool noReplay_ = false;
  bool costsOnly_ = false;
  bool allowsDivergence_ = false;
  std::array<Limit, 5> limits_{{{"--max-time", "time_ns"},
                                {"--max-alloc", "alloc_bytes"},
                                {"--max-code", "code_bytes"},
                                {"--max-instructions", "instructions"},
                                {"--max-spills", "spills"}}};
  uint64_t rows_ = 10;
  std::optional<uint64_t> diffs_;
  OutputFormat format_;
  Replaying replaying_;
};

const Registration<Compare> registration(
    {"compare", "Rank what changed between two compiles, and find the pass that did it",
     "passtrace compare before.rec after.rec --max-code 5"});

} // namespace
} // namespace passtrace::cli
