#include "analysis/queries/selection.h"
#include "cli/command.h"
#include "cli/output_format.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "cli/table.h"
#include "replay/check/debug_info.h"
#include "replay/check/mlir_locations.h"
#include "replay/check/valid_ir.h"
#include "replay/engine/replayer.h"
#include "replay/rules/check_rules.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace::cli {
namespace {

/// How one check went, over all processes.
struct Tally {
  size_t checked = 0;
  size_t unchecked = 0;
  size_t findings = 0;
};

bool runsLlvmOrMlir(const Process& process) {
  return std::ranges::any_of(process.passes, [](const Pass& pass) {
    return pass.level == Level::Llvm || pass.level == Level::Mir || pass.level == Level::Mlir;
  });
}

/// Those with at least one such result.
size_t countRules(std::span<const RuleResult> results, RuleStatus status) {
  std::set<size_t> lines;
  for (const RuleResult& result : results)
    if (result.judgement.status == status)
      lines.insert(result.rule.line);
  return lines.size();
}

std::string foundText(const RuleResult& result, bool isOnlyFunction) {
  const Judgement& judgement = result.judgement;
  std::string text = judgement.text;
  if (!result.unit.empty() &&
      !(isOnlyFunction && demangleName(result.unit) == result.rule.function))
    text = fmt::format("{} in {}: {}", demangle(result.unit), result.file, text);
  return judgement.step ? fmt::format("{} (step {})", text, static_cast<uint64_t>(*judgement.step))
                        : text;
}

/// A row for each of the first functions that do not keep the rule, or else one for all. Returns
/// whether it holds.
bool addRuleRows(std::span<const RuleResult> results, Table& table) {
  constexpr size_t mostRows = 5;
  const Rule& rule = results[0].rule;
  const auto addRow = [&](RuleStatus status, const std::string& found) {
    table.addRow({std::to_string(rule.line),
                  status == RuleStatus::Broken ? "BROKEN" : std::string(nameOf(status)), rule.text,
                  found});
  };
  bool holds = true;
  for (const RuleStatus status : {RuleStatus::Broken, RuleStatus::Unchecked}) {
    size_t count = 0;
    for (const RuleResult& result : results)
      if (result.judgement.status == status && ++count <= mostRows)
        addRow(status, foundText(result, results.size() == 1));
    if (count > mostRows)
      addRow(status, fmt::format("({} more with --json)", formatCount(count - mostRows)));
    holds = holds && count == 0;
  }
  if (holds)
    addRow(RuleStatus::Holds, results.size() == 1 ? foundText(results[0], true)
                                                  : "for " + plural(results.size(), "function"));
  return holds;
}

void printRuleResults(std::span<const RuleResult> results) {
  Table table({{"line", Table::Right}, {"result"}, {"rule"}, {"found"}});
  size_t rules = 0;
  size_t held = 0;
  for (; !results.empty(); ++rules) {
    const size_t count = std::ranges::count(
        results, results[0].rule.line, [](const RuleResult& result) { return result.rule.line; });
    held += addRuleRows(results.first(count), table) ? 1 : 0;
    results = results.subspan(count);
  }
  printHeading(fmt::format("{}: {} of {} hold", rulesCheck, held, rules));
  table.print();
}

class Check : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.flag("--valid-ir", validIr_, "Find the first step that left invalid IR or MIR");
    options.flag("--debug-info", debugInfo_,
                 "List the source locations and variables that passes dropped");
    options.option("--rules", &rulesPath_, "FILE", "Check that the functions keep these rules");
    replaying_.declare(options);
    format_.declare(options);
  }

  int run() override {
    format_.start();
    const std::vector<Rule> rules = rulesPath_ ? readRules(*rulesPath_) : std::vector<Rule>();
    if (!validIr_ && !debugInfo_ && rules.empty())
      validIr_ = debugInfo_ = true;
    const Recording recording = debugInfo_ ? replaying_.open(path_, {}) : Recording(path_);
    warnOfDamage(recording.caveats());
    const int status = validIr_ || debugInfo_ ? checkSteps(recording) : Done;
    return rules.empty() ? status : std::max(status, checkFunctions(recording, rules));
  }

private:
  int checkFunctions(const Recording& recording, std::span<const Rule> rules) const {
    const std::vector<RuleResult> results =
        checkRules(recording, rules, replaying_.asker(), printNote);
    if (!format_.isJson())
      printRuleResults(results);
    for (const RuleResult& result : results)
      if (format_.isJson() && result.judgement.status != RuleStatus::Holds)
        printJsonRow(result);
    if (const size_t unchecked = countRules(results, RuleStatus::Unchecked); unchecked != 0)
      fail("{} could not be checked", plural(unchecked, "rule"));
    return countRules(results, RuleStatus::Broken) != 0 ? CheckFailed : Done;
  }

  int checkSteps(const Recording& recording) {
    for (size_t index = 0; index < recording.processCount(); ++index) {
      const Process process = recording.load(index);
      if (!runsLlvmOrMlir(process))
        continue;
      if (validIr_)
        attempt(validity_, validIrCheck, process,
                [&] { return checkValidity(recording, process); });
      if (debugInfo_)
        attempt(losses_, debugInfoCheck, process,
                [&] { return checkDebugInfo(recording, process); });
    }
    if (validity_.checked + losses_.checked == 0)
      fail("nothing was checked{}", validity_.unchecked + losses_.unchecked == 0
                                        ? ": the recording has no passes of LLVM or MLIR"
                                        : "");
    if (!format_.isJson())
      printSummary();
    return validity_.findings + losses_.findings != 0 ? CheckFailed : Done;
  }

  void attempt(Tally& tally, std::string_view subject, const Process& process,
               const std::function<std::vector<Finding>()>& check) {
    std::vector<Finding> findings;
    try {
      findings = check();
    } catch (const Error& obstacle) {
      ++tally.unchecked;
      return printWarning(fmt::format("{} was not checked for {}: {}", subject,
                                      describeCompile(process), obstacle.what()));
    }
    ++tally.checked;
    tally.findings += findings.size();
    std::string lastHeading;
    for (const Finding& finding : findings)
      format_.isJson() ? printJsonRow(finding) : printFinding(finding, lastHeading);
  }

  std::vector<Finding> checkValidity(const Recording& recording, const Process& process) {
    if (readKeptInputs(recording.file(process.index)).obstacle.empty())
      printNote("verifying each step of " + describeCompile(process));
    if (const auto invalid = findInvalidIr(recording, process, replaying_.asker()))
      return {findingOf(process, *invalid)};
    return {};
  }

  std::vector<Finding> checkDebugInfo(const Recording& recording, const Process& process) {
    IrStore store(recording.file(process.index), process);
    DebugInfoLosses losses = findDebugInfoLosses(store);
    if (!losses.sawIr)
      fail("the recording has no IR of its functions");
    const auto isMlir = [](const Pass& pass) { return pass.level == Level::Mlir; };
    if (!losses.sawLocations && std::ranges::any_of(process.passes, isMlir))
      losses = replayWithMlirLocations(recording, process, replaying_.asker());
    if (hasFilter(process))
      printWarning(fmt::format("for {}, only the IR that the filters kept was checked",
                               describeCompile(process)));
    warnOfDamage(process.caveats);
    warnOfDamage(store.caveats());
    sawLocations_ |= losses.sawLocations;
    return std::move(losses.findings);
  }

  static void printFinding(const Finding& finding, std::string& lastHeading) {
    const bool isInvalid = finding.check == validIrCheck;
    std::string heading =
        finding.step
            ? fmt::format("Step {}, {}", static_cast<uint64_t>(*finding.step), finding.pass)
            : finding.pass;
    if (!finding.unit.empty() && finding.unit != finding.file)
      heading += " on " + demangle(finding.unit);
    heading += fmt::format(" ({}){}:", finding.file,
                           !isInvalid     ? ""
                           : finding.step ? " left invalid IR"
                                          : " is invalid");
    if (std::exchange(lastHeading, heading) != heading)
      printLine(paint(isInvalid ? Colour::Red : Colour::Bold, printable(heading)));
    for (const std::string_view line : splitLines(finding.text))
      printLine("  " + printable(line));
  }

  void printSummary() const {
    if (validity_.findings + losses_.findings != 0)
      printLine();
    printTally(validIrCheck, validity_,
               validity_.findings != 0 ? "invalid IR in " + plural(validity_.findings, "compile")
                                       : "valid after every pass");
    printTally(debugInfoCheck, losses_,
               losses_.findings != 0 ? formatCount(losses_.findings) + " dropped"
               : sawLocations_       ? "nothing dropped"
                                     : "there are no source locations to drop; compile with -g");
  }

  static void printTally(std::string_view check, const Tally& tally, const std::string& result) {
    if (tally.checked == 0 && tally.unchecked != 0)
      printLine(fmt::format("{}: not checked", check));
    else if (tally.unchecked != 0)
      printLine(fmt::format("{}: of {} checked, {}; {} not checked", check,
                            plural(tally.checked, "compile"), result,
                            formatCount(tally.unchecked)));
    else if (tally.checked != 0)
      printLine(fmt::format("{}: {}", check, result));
  }

  std::string path_;
  std::optional<std::string> rulesPath_;
  bool validIr_ = false;
  bool debugInfo_ = false;
  OutputFormat format_;
  Replaying replaying_;

  Tally validity_;
  Tally losses_;
  bool sawLocations_ = false;
};

const Registration<Check>
    registration({"check", "Check rules about functions, or find the steps that broke the IR",
                  "passtrace check --valid-ir"});

} // namespace
} // namespace passtrace::cli
