#include "cli/command.h"
#include "cli/output_format.h"
#include "cli/replaying.h"
#include "cli/table.h"
#include "replay/check/checks.h"
#include "replay/rules/check_rules.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace::cli {
namespace {

void printRuleResults(std::span<const RuleResult> results) {
  constexpr size_t mostRows = 5;
  Table table({{"line", Table::Right}, {"result"}, {"rule"}, {"found"}});
  for (const RuleRow& row : ruleRowsOf(results, mostRows))
    table.addRow({std::to_string(row.rule->line),
                  row.status == RuleStatus::Broken ? "BROKEN" : std::string(nameOf(row.status)),
                  row.rule->text,
                  row.step
                      ? fmt::format("{} (step {})", row.found, static_cast<uint64_t>(*row.step))
                      : row.found});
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
    options.option("--rows", &rows_, "KIND", "What --json prints (default: findings)")
        .oneOf({"findings", "summaries"});
  }

  int run() override {
    if (rows_ && !format_.isJson())
      fail("--rows chooses what --json prints; add --json");
    format_.start();
    const std::vector<Rule> rules = rulesPath_ ? readRules(*rulesPath_) : std::vector<Rule>();
    if (!validIr_ && !debugInfo_ && rules.empty())
      validIr_ = debugInfo_ = true;
    const Recording recording = debugInfo_ ? replaying_.open(path_, {}) : Recording(path_);
    const int status = validIr_ || debugInfo_ ? runStepChecks(recording) : Done;
    return rules.empty() ? status : std::max(status, runRules(recording, rules));
  }

private:
  bool wantsSummaries() const { return rows_ == "summaries"; }

  int runRules(const Recording& recording, std::span<const Rule> rules) {
    const std::vector<RuleResult> results =
        checkRules(recording, rules, replaying_.asker(), printNote);
    const CheckSummary summary = summariseRules(recording, results);
    for (const std::string& warning : summary.warnings)
      warnOnce(warning);
    if (!format_.isJson()) {
      printHeading(fmt::format("{}: {}", summary.check, summary.text));
      printRuleResults(results);
    } else if (wantsSummaries()) {
      printJsonRow(summary);
    } else {
      for (const RuleResult& result : results)
        if (result.judgement.status != RuleStatus::Holds)
          printJsonRow(result);
    }
    if (summary.unchecked != 0)
      fail("{} could not be checked", plural(summary.unchecked, "rule"));
    return summary.findings != 0 ? CheckFailed : Done;
  }

  int runStepChecks(const Recording& recording) {
    const auto onStart = [](std::string_view check, const std::string& text, size_t /*process*/) {
      if (check == validIrCheck)
        printNote(text);
    };
    const std::vector<CheckSummary> summaries =
        checkSteps(recording, {.validIr = validIr_,
                               .debugInfo = debugInfo_,
                               .ask = replaying_.asker(),
                               .onStart = onStart,
                               .onFinding = [this](const Finding& it) { printFinding(it); },
                               .onWarning = [this](const std::string& it) { warnOnce(it); }});
    if (wantsSummaries())
      std::ranges::for_each(summaries, printJsonRow<CheckSummary>);
    if (std::ranges::none_of(summaries, &CheckSummary::checked))
      fail("nothing was checked{}", summaries[0].unchecked == 0 ? ": " + summaries[0].text : "");
    const bool foundSome = std::ranges::any_of(summaries, &CheckSummary::findings);
    if (!format_.isJson()) {
      if (foundSome)
        printLine();
      for (const CheckSummary& summary : summaries)
        printLine(fmt::format("{}: {}", summary.check, summary.text));
    }
    return foundSome ? CheckFailed : Done;
  }

  void printFinding(const Finding& finding) {
    if (wantsSummaries())
      return;
    if (format_.isJson())
      return printJsonRow(finding);
    if (const std::string heading = headingOf(finding);
        std::exchange(lastHeading_, heading) != heading)
      printLine(paint(finding.check == validIrCheck ? Colour::Red : Colour::Bold,
                      printable(heading) + ":"));
    for (const std::string_view line : splitLines(finding.text))
      printLine("  " + printable(line));
  }

  void warnOnce(const std::string& text) {
    if (warnings_.insert(text).second)
      printWarning(text);
  }

  std::string path_;
  std::optional<std::string> rulesPath_;
  std::optional<std::string> rows_;
  bool validIr_ = false;
  bool debugInfo_ = false;
  OutputFormat format_;
  Replaying replaying_;

  std::string lastHeading_;
  std::set<std::string> warnings_;
};

const Registration<Check>
    registration({"check", "Check rules about functions, or find the steps that broke the IR",
                  "passtrace check --valid-ir"});

} // namespace
} // namespace passtrace::cli
