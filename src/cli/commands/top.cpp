#include "analysis/queries/ranking.h"
#include "analysis/queries/totals.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "cli/ranking_table.h"
#include "cli/replaying.h"
#include "support/error.h"

#include <algorithm>
#include <set>

namespace passtrace::cli {
namespace {

template <typename Enum>
Enum choiceOf(const std::vector<std::string>& names, std::string_view name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

/// Says why no row has what they were to be sorted by.
std::string explainUnmeasured(RankBy by, RankOrder order) {
  switch (order) {
  case RankOrder::Alloc:
  case RankOrder::Growth:
    return "memory was not measured in this recording; `passtrace report` says why";
  case RankOrder::Code:
    return "no row has a code size: only units, files and generics do, if an ELF object was "
           "written";
  case RankOrder::Added:
    return "no row has a size: only passes, units, files and generics do, if their IR was kept";
  case RankOrder::Frontend:
  case RankOrder::BackEnd:
    return "no row has a frontend time: only files do, if each had a process of its own";
  case RankOrder::Waited: return "time off the CPU was not measured in this recording";
  default:
    return by == RankBy::Phase ? "phases have no self time" : "this recording holds no times";
  }
}

class Top : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--by", &by_, "WHAT", "What to rank (default: pass)").oneOf(rankByNames());
    options.option("--sort", &sort_, "KEY", "What to rank by (default: time)")
        .oneOf(rankOrderNames());
    options.option("-n,--limit", &limit_, "N",
                   "Rows to print; 0 for all (default: 20, all in JSON)");
    options.option("--file", &file_, "TEXT", "Count only files with this in their name");
    options.flag("--all", all_, "List nested headers too, and every place or instance of a row");
    options.json(json_);
    replaying_.declare(options);
  }

  int run() override {
    const auto by = choiceOf<RankBy>(rankByNames(), by_);
    const auto order = choiceOf<RankOrder>(rankOrderNames(), sort_);
    if (file_ && (by == RankBy::Pass || by == RankBy::Phase))
      fail("--file does not apply to --by {}; try --by unit, or `passtrace steps --file`", by_);
    const Recording recording =
        order == RankOrder::Added ? replaying_.open(path_, {.file = file_}) : Recording(path_);
    Ranker ranker(by, file_);
    std::mutex lock;
    std::set<std::string> clocks;
    warnOfDamage(recording.caveats());
    visitTotals(recording, [&](ProcessTotals& totals) {
      ranker.add(totals.sharesBy(by));
      const std::scoped_lock guard(lock);
      warnOfDamage(totals.summary().caveats);
      clocks.insert(totals.summary().clock);
    });
    const bool folds = !json_ && !all_ && order != RankOrder::Self;
    const Ranking ranking =
        ranker.rank(order, limit_.value_or(json_ ? 0 : 20), folds ? Nested::Fold : Nested::Keep);
    if (ranking.rows.empty())
      printNote("the recording holds no " + by_ + (file_ ? " in such a file" : "") +
                "; `passtrace report` says what it does hold");
    else if (order != RankOrder::Time && !amountOf(ranking.total, order))
      printWarning(explainUnmeasured(by, order));
    if (json_) {
      for (const RankRow& row : ranking.rows)
        printJsonRow(row);
    } else if (!ranking.rows.empty()) {
      startPager();
      printRanking(ranking, {.by = by,
                             .order = order,
                             .clock = commonClock(clocks),
                             .nameWidth = 120,
                             .details = all_ ? SIZE_MAX : 3,
                             .withTotal = true});
    }
    return Done;
  }

private:
  std::string path_;
  std::string by_ = "pass";
  std::string sort_ = "time";
  std::optional<uint64_t> limit_;
  std::optional<std::string> file_;
  bool all_ = false;
  bool json_ = false;
  Replaying replaying_;
};

const Registration<Top>
    registration({"top", "Rank passes, units, files, headers or templates by their cost",
                  "passtrace top --by unit --sort alloc"});

} // namespace
} // namespace passtrace::cli
