#include "analysis/compare/compare.h"
#include "cli/command.h"
#include "cli/output_format.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "cli/table.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace passtrace::cli {
namespace {

struct Metric {
  std::string_view key;
  std::string_view title;
  /// The option that limits its growth, if there is one.
  std::string_view option;
};

constexpr std::array<Metric, 4> metrics{{{"time_ns", "time", "--max-time"},
                                         {"alloc_bytes", "allocated", "--max-alloc"},
                                         {"code_bytes", "code", "--max-code"},
                                         {"decisions", "decisions", ""}}};

std::string amountText(const CostChange& cost, std::optional<uint64_t> amount) {
  if (!amount)
    return "-";
  if (cost.metric == "decisions")
    return formatCount(*amount);
  return cost.metric == "time_ns" ? formatDuration(*amount) : formatBytes(*amount);
}

std::string stepText(std::optional<StepId> step) {
  return step ? std::to_string(static_cast<uint64_t>(*step)) : "-";
}

std::string causeText(const Divergence& divergence) {
  const std::string side = divergence.onlyIn == "a" ? "A" : "B";
  std::string cause = divergence.pass;
  if (divergence.kind == DivergenceKind::Input)
    cause = "(input)";
  else if (divergence.kind == DivergenceKind::Pipeline)
    cause += " (run only in " + side + ")";
  else if (divergence.kind == DivergenceKind::Missing)
    cause += (cause.empty() ? "(exists only in " : " (exists only in ") + side + ")";
  return cause;
}

class Compare : public Command {
public:
  void declare(Options& options) override {
    options.positional("A", &pathA_, "The recording to compare against").required();
    options.positional("B", &pathB_, "The other recording").required();
    options.option("--unit", &units_, "LIST", "Compare the IR of these units only");
    options.flag("--costs-only", costsOnly_, "Do not compare the IR");
    for (size_t i = 0; i < limits_.size(); ++i)
      options.option(std::string(metrics[i].option), &limits_[i], "PERCENT",
                     fmt::format("Fail if the total '{}' grows by more", metrics[i].title));
    options.option("-n,--limit", &rows_, "ROWS", "Rows in each table, or 0 for all (default: 10)");
    options.option("--diffs", &diffs_, "N", "Diffs to show (default: 3, or all with --json)");
    format_.declare(options);
    replaying_.declare(options);
  }

  int run() override {
    format_.start();
    rows_ = rows_ == 0 ? SIZE_MAX : rows_;
    const Comparison comparison = compareRecordings(
        open(pathA_), open(pathB_),
        {!costsOnly_, NameFilter(units_), diffs_.value_or(format_.isJson() ? SIZE_MAX : 3)});
    if (!NameFilter(units_).selectsAll() && !costsOnly_ &&
        comparison.unitsCompared + comparison.unitsNotCompared == 0)
      fail("no unit with IR matches '{}'; `passtrace top --by unit` lists them", printable(units_));
    const std::vector<std::string> excesses = checkLimits(comparison);
    warnOfDamage(comparison.caveats);
    for (const Caveat& caveat : comparison.caveats)
      if (caveat.name == "back_end_on_one_side")
        printWarning(caveat.explanation);
    if (comparison.unitsNotCompared != 0)
      printWarning(fmt::format("the IR of {} was not compared: it was lost or filtered out, or the "
                               "recordings have different filters",
                               plural(comparison.unitsNotCompared, "unit")));
    else if (!costsOnly_ && comparison.unitsCompared == 0 && comparison.divergences.empty())
      printWarning("no IR was compared, as a recording has none");
    if (comparison.unitsWithoutDefinitions != 0)
      printWarning(fmt::format(
          "the metadata, attribute groups and types of {} were not all compared, as a log holds no "
          "definitions of them; LLVM prints those with -print-module-scope",
          plural(comparison.unitsWithoutDefinitions, "unit")));
    startPager();
    if (format_.isJson()) {
      std::ranges::for_each(comparison.divergences, printJsonRow<Divergence>);
      std::ranges::for_each(comparison.costs, printJsonRow<CostChange>);
    } else {
      printDivergences(comparison);
      printCosts(comparison.costs);
    }
    if (comparison.unitsCompared != 0)
      printNote(fmt::format("{} were ignored", ir::whatIsIgnored(comparedEquality)));
    std::ranges::for_each(excesses, printNote);
    return comparison.divergences.empty() && excesses.empty() ? Done : CheckFailed;
  }

private:
  Recording open(const std::string& path) const {
    return costsOnly_ ? Recording(path) : replaying_.open(path);
  }

  std::vector<std::string> checkLimits(const Comparison& comparison) const {
    std::vector<std::string> excesses;
    for (size_t i = 0; i < limits_.size(); ++i) {
      if (!limits_[i])
        continue;
      if (!std::isfinite(*limits_[i]))
        fail("{} takes a percentage, such as 5", metrics[i].option);
      const auto total = std::ranges::find_if(comparison.costs, [&](const CostChange& cost) {
        return cost.by == "total" && cost.metric == metrics[i].key && cost.percent();
      });
      if (total == comparison.costs.end())
        fail("{} cannot be checked: '{}' was not measured in both recordings", metrics[i].option,
             metrics[i].title);
      if (*total->percent() > *limits_[i])
        excesses.push_back(fmt::format("'{}' grew by {:.1f}%, and {} is {}", metrics[i].title,
                                       *total->percent(), metrics[i].option, *limits_[i]));
    }
    return excesses;
  }

  void printDivergences(const Comparison& comparison) const {
    const std::vector<Divergence>& all = comparison.divergences;
    if (all.empty()) {
      if (comparison.unitsCompared != 0)
        printLine(fmt::format("No divergence in {}.\n", plural(comparison.unitsCompared, "unit")));
      return;
    }
    printLine(paint(Colour::Bold,
                    fmt::format("The IR diverges in {} of {}.", formatCount(all.size()),
                                plural(std::max(comparison.unitsCompared, all.size()), "unit"))));
    Table table({{"step A", Table::Right},
                 {"step B", Table::Right},
                 {"level"},
                 {"at the end"},
                 {"first differs at", Table::Left, 60},
                 {"unit", Table::Left, 80}});
    std::map<std::string, uint64_t> causes;
    for (const Divergence& row : all)
      if (++causes[causeText(row)]; static_cast<size_t>(&row - all.data()) < rows_)
        table.addRow({stepText(row.stepA), stepText(row.stepB), std::string(nameOf(row.level)),
                      row.sameAtEnd ? "same" : "differs", causeText(row), demangle(row.unit)});
    if (all.size() > rows_)
      table.addRow({"", "", "", "", "", fmt::format("({} more)", formatCount(all.size() - rows_))});
    table.print();
    if (all.size() > rows_)
      printCauses(causes);
    for (const Divergence& row : all)
      if (row.diff) {
        printLine(paint(Colour::Bold, printable(fmt::format("{} in {}, at {}", demangle(row.unit),
                                                            row.file, causeText(row)))
                                          .insert(0, "\n")));
        printDiff(*row.diff);
      }
    printLine();
  }

  void printCauses(const std::map<std::string, uint64_t>& causes) const {
    std::vector<std::pair<std::string, uint64_t>> ranked(causes.begin(), causes.end());
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, uint64_t>::second);
    Table table({{"units", Table::Right}, {"first differ at"}});
    for (const auto& [cause, count] : std::span(ranked).first(std::min(rows_, ranked.size())))
      table.addRow({formatCount(count), cause});
    printLine();
    table.print();
  }

  void printCosts(std::span<const CostChange> costs) const {
    while (!costs.empty()) {
      const CostChange& first = costs[0];
      const bool isTotal = first.by == "total";
      const auto titleOf = [](const CostChange& cost) {
        return std::string(std::ranges::find(metrics, cost.metric, &Metric::key)->title);
      };
      const size_t count = std::ranges::count_if(costs, [&](const CostChange& cost) {
        return cost.by == first.by && (isTotal || cost.metric == first.metric);
      });
      const size_t shown = isTotal ? count : std::min(count, rows_);
      Table table({{"A", Table::Right},
                   {"B", Table::Right},
                   {"change", Table::Right},
                   {isTotal ? "total" : titleOf(first) + ", by " + first.by, Table::Left, 80}});
      for (const CostChange& cost : costs.first(shown))
        table.addRow({amountText(cost, cost.a), amountText(cost, cost.b),
                      cost.percent() ? fmt::format("{:+.1f}%", *cost.percent()) : "-",
                      isTotal ? titleOf(cost) : demangle(cost.name)});
      if (shown < count)
        table.addRow({"", "", "", fmt::format("({} more)", formatCount(count - shown))});
      table.print();
      costs = costs.subspan(count);
      if (!costs.empty())
        printLine();
    }
  }

  std::string pathA_;
  std::string pathB_;
  std::string units_;
  bool costsOnly_ = false;
  /// In the order of `metrics`.
  std::array<std::optional<double>, 3> limits_;
  uint64_t rows_ = 10;
  std::optional<uint64_t> diffs_;
  OutputFormat format_;
  Replaying replaying_;
};

const Registration<Compare>
    registration({"compare", "Find where two compiles diverge, and how their costs changed",
                  "passtrace compare before.rec after.rec --max-time 5"});

} // namespace
} // namespace passtrace::cli
