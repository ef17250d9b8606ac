#include "cli/command.h"
#include "cli/gpu_printers.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "gpu/report/wording.h"
#include "support/error.h"
#include "support/text.h"

namespace passtrace::cli {
namespace {

using gpu::Dispatch;
using gpu::Site;

template <typename Row> void printJsonRows(const Dispatch& dispatch, const std::vector<Row>& rows) {
  Json json;
  for (const Row& row : rows) {
    json.beginObject();
    if constexpr (std::is_same_v<Row, gpu::Payload>)
      json.field("id", dispatch.sites[row.site].id)
          .field("name", dispatch.sites[row.site].name)
          .field("wave", row.wave)
          .field("time", row.time)
          .field("words", row.words);
    else if constexpr (std::is_same_v<Row, Site>)
      writeFields(json, row, dispatch.clock);
    else
      writeFields(json, row);
    printLine(
        json.field("dispatch", dispatch.name).field("clock", dispatch.clock).endObject().take());
  }
}

class GpuReport : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--max-conflicts", &mostConflicts_, "N",
                   "Exit with 1 if a site has more conflict cycles, summed over waves");
    options.option("--max-line-ratio", &worstLineRatio_, "R",
                   "Exit with 1 if a site touches more than R times the ideal cache lines");
    options.option("--limit", &limit_, "N", "Rows in each table (default: 10; 0 for all)");
    options.json(json_);
    options.option("--rows", &rows_, "KIND", "What --json prints (default: sites)")
        .oneOf({"sites", "races", "payloads", "instructions", "lines", "occupancy", "dispatches"});
  }

  int run() override {
    if (rows_ && !json_)
      fail("--rows chooses what --json prints; add --json");
    if (worstLineRatio_ && !(*worstLineRatio_ >= 1))
      fail("--max-line-ratio must be at least 1");
    const Recording recording(path_);
    warnOfDamage(recording.caveats());
    const std::vector<Dispatch> dispatches = gpu::loadDispatches(recording);
    if (dispatches.empty())
      fail("{} holds no GPU trace; make one with `passtrace gpu run` or `passtrace gpu decode`",
           printable(path_));
    for (const Dispatch& dispatch : dispatches) {
      if (json_) {
        printJson(dispatch);
        continue;
      }
      if (&dispatch != &dispatches.front())
        printLine();
      printDispatch(dispatch, limit_ == 0 ? SIZE_MAX : limit_);
    }
    return mostConflicts_ || worstLineRatio_ ? check(dispatches) : Done;
  }

private:
  void printJson(const Dispatch& dispatch) const {
    const std::string rows = rows_.value_or("sites");
    if (rows == "dispatches") {
      Json json;
      writeFields(json.beginObject(), dispatch);
      printLine(json.endObject().take());
      return;
    }
    for (const Caveat& caveat : dispatch.caveats)
      printNote(describeCaveat(caveat));
    if (rows == "sites")
      printJsonRows(dispatch, dispatch.sites);
    else if (rows == "races")
      printJsonRows(dispatch, dispatch.races);
    else if (rows == "payloads")
      printJsonRows(dispatch, dispatch.payloads);
    else if (rows == "occupancy")
      printJsonRows(dispatch, dispatch.computeUnits);
    else
      printJsonRows(dispatch, rows == "lines" ? dispatch.hotLines : dispatch.hotInstructions);
  }

  /// Why a site fails the check, or nothing.
  std::string excess(const Site& site) const {
    if (mostConflicts_ && site.conflictCycles > mostConflicts_)
      return fmt::format("{}, and --max-conflicts is {}",
                         plural(*site.conflictCycles, "conflict cycle"), *mostConflicts_);
    if (worstLineRatio_ && site.lines &&
        static_cast<double>(site.lines->touched) >
            *worstLineRatio_ * static_cast<double>(site.lines->ideal))
      return fmt::format("{} where {} would do, and --max-line-ratio is {}",
                         plural(site.lines->touched, "cache line"), formatCount(site.lines->ideal),
                         *worstLineRatio_);
    return "";
  }

  int check(const std::vector<Dispatch>& dispatches) const {
    bool hasAddresses = false;
    int status = Done;
    for (const Dispatch& dispatch : dispatches)
      for (const Site& site : dispatch.sites) {
        hasAddresses |= site.activeLanes.has_value();
        if (const std::string problem = excess(site); !problem.empty()) {
          printError(fmt::format("{}: {}", printable(placeOf(site)), problem));
          status = CheckFailed;
        }
      }
    if (status != Done)
      return status;
    if (!hasAddresses)
      fail("{} holds no addresses, so there is nothing to check; instrument with --addresses",
           printable(path_));
    for (const Dispatch& dispatch : dispatches)
      for (const Caveat& caveat : dispatch.caveats)
        if (caveat.name == "run_stopped" || caveat.name == "unfinished")
          fail("{} cannot pass the check, as {}", printable(path_), printable(caveat.explanation));
    return Done;
  }

  std::string path_;
  std::optional<uint64_t> mostConflicts_;
  std::optional<double> worstLineRatio_;
  uint64_t limit_ = 10;
  bool json_ = false;
  std::optional<std::string> rows_;
};

const Registration<GpuReport> registration(
    {"gpu report", "Explain a GPU trace: scopes, barriers, bank conflicts, cache lines",
     "passtrace gpu report --max-conflicts 0"});

} // namespace
} // namespace passtrace::cli
