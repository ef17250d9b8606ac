#include "replay/check/checks.h"

#include "analysis/queries/damage.h"
#include "analysis/queries/selection.h"
#include "replay/check/debug_info.h"
#include "replay/check/mlir_locations.h"
#include "replay/check/valid_ir.h"
#include "replay/engine/replayer.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace {
namespace {

bool runsLlvmOrMlir(const Process& process) {
  return std::ranges::any_of(process.passes, [](const Pass& pass) {
    return pass.level == Level::Llvm || pass.level == Level::Mir || pass.level == Level::Mlir;
  });
}

CheckOutcome outcomeOf(const CheckSummary& summary) {
  return summary.findings != 0                            ? CheckOutcome::Findings
         : summary.unchecked != 0 || summary.checked == 0 ? CheckOutcome::Incomplete
                                                          : CheckOutcome::Clean;
}

/// `result` is true of the compiles that were checked.
CheckSummary conclude(CheckSummary summary, const std::string& result) {
  summary.outcome = outcomeOf(summary);
  if (summary.checked == 0)
    summary.text =
        summary.unchecked != 0 ? "not checked" : "the recording has no passes of LLVM or MLIR";
  else if (summary.unchecked != 0)
    summary.text =
        fmt::format("of {} checked, {}; {} not checked", plural(summary.checked, "compile"), result,
                    formatCount(summary.unchecked));
  else
    summary.text = result;
  return summary;
}

class StepChecker {
public:
  StepChecker(const Recording& recording, const StepChecks& checks)
      : recording_(recording), checks_(checks) {}

  std::vector<CheckSummary> run() && {
    warnOfDamage(validity_, recording_.caveats());
    warnOfDamage(losses_, recording_.caveats());
    for (size_t index = 0; index < recording_.processCount(); ++index) {
      if (!checks_.wantsProcess(index))
        continue;
      const Process process = recording_.load(index);
      if (checks_.validIr && runsLlvmOrMlir(process))
        attempt(validity_, process, &StepChecker::checkValidity);
      if (checks_.debugInfo && runsLlvmOrMlir(process))
        attempt(losses_, process, &StepChecker::checkDebugInfo);
    }
    std::vector<CheckSummary> summaries;
    if (checks_.validIr)
      summaries.push_back(
          conclude(validity_, validity_.findings != 0
                                  ? "invalid IR in " + plural(validity_.findings, "compile")
                                  : "valid after every pass"));
    if (checks_.debugInfo) {
      summaries.push_back(conclude(
          losses_, losses_.findings != 0 ? formatCount(losses_.findings) + " dropped"
                   : sawLocations_       ? "nothing dropped"
                                   : "there are no source locations to drop; compile with -g"));
      if (!sawLocations_ && losses_.findings == 0)
        summaries.back().outcome = CheckOutcome::Incomplete;
    }
    return summaries;
  }

private:
  void attempt(CheckSummary& summary, const Process& process,
               std::vector<Finding> (StepChecker::*check)(const Process&)) {
    std::vector<Finding> findings;
    try {
      findings = (this->*check)(process);
    } catch (const Error& obstacle) {
      ++summary.unchecked;
      return warn(summary, fmt::format("{} was not checked for {}: {}", summary.check,
                                       describeCompile(process), obstacle.what()));
    }
    ++summary.checked;
    summary.findings += findings.size();
    std::ranges::for_each(findings, checks_.onFinding);
  }

  std::vector<Finding> checkValidity(const Process& process) {
    if (readKeptInputs(recording_.file(process.index)).obstacle.empty())
      checks_.onStart(validIrCheck, "verifying each step of " + describeCompile(process),
                      process.index);
    if (const auto invalid = findInvalidIr(recording_, process, checks_.ask))
      return {findingOf(process, *invalid)};
    return {};
  }

  std::vector<Finding> checkDebugInfo(const Process& process) {
    checks_.onStart(debugInfoCheck, "reading the IR of " + describeCompile(process), process.index);
    IrStore store(recording_.file(process.index), process);
    DebugInfoLosses losses = findDebugInfoLosses(store);
    if (!losses.sawIr)
      fail("the recording has no IR of its functions");
    const auto isMlir = [](const Pass& pass) { return pass.level == Level::Mlir; };
    if (!losses.sawLocations && std::ranges::any_of(process.passes, isMlir))
      losses = replayWithMlirLocations(recording_, process, checks_.ask);
    if (hasFilter(process))
      warn(losses_, fmt::format("for {}, only the IR that the filters kept was checked",
                                describeCompile(process)));
    warnOfDamage(losses_, process.caveats);
    warnOfDamage(losses_, store.caveats());
    sawLocations_ |= losses.sawLocations;
    return std::move(losses.findings);
  }

  void warn(CheckSummary& summary, std::string text) const {
    checks_.onWarning(summary.warnings.emplace_back(std::move(text)));
  }

  void warnOfDamage(CheckSummary& summary, const std::vector<Caveat>& caveats) const {
    if (auto text = damageWarning(caveats);
        text && std::ranges::count(summary.warnings, *text) == 0)
      warn(summary, std::move(*text));
  }

  const Recording& recording_;
  const StepChecks& checks_;
  CheckSummary validity_{validIrCheck};
  CheckSummary losses_{debugInfoCheck};
  bool sawLocations_ = false;
};

} // namespace

std::vector<CheckSummary> checkSteps(const Recording& recording, const StepChecks& checks) {
  return StepChecker(recording, checks).run();
}

CheckSummary summariseRules(const Recording& recording, std::span<const RuleResult> results) {
  std::set<size_t> all;
  std::set<size_t> notHeld;
  std::map<RuleStatus, std::set<size_t>> byStatus;
  for (const RuleResult& result : results) {
    all.insert(result.rule.line);
    byStatus[result.judgement.status].insert(result.rule.line);
    if (result.judgement.status != RuleStatus::Holds)
      notHeld.insert(result.rule.line);
  }
  const size_t unchecked = byStatus[RuleStatus::Unchecked].size();
  CheckSummary summary{.check = rulesCheck,
                       .checked = all.size() - unchecked,
                       .unchecked = unchecked,
                       .findings = byStatus[RuleStatus::Broken].size(),
                       .text =
                           fmt::format("{} of {} hold", all.size() - notHeld.size(), all.size())};
  summary.outcome = outcomeOf(summary);
  if (std::optional<std::string> damage = damageWarning(recording.caveats()))
    summary.warnings.push_back(std::move(*damage));
  return summary;
}

void writeJson(Json& json, const CheckSummary& summary) {
  constexpr std::string_view outcomes[] = {"clean", "findings", "incomplete"};
  json.beginObject()
      .field("check", summary.check)
      .field("outcome", outcomes[static_cast<size_t>(summary.outcome)])
      .field("text", summary.text)
      .field("checked", summary.checked)
      .field("unchecked", summary.unchecked)
      .field("findings", summary.findings)
      .field("warnings", summary.warnings)
      .endObject();
}

} // namespace passtrace
