#include "view/check_answers.h"

#include "analysis/compare/json_fields.h"
#include "analysis/queries/command_line.h"
#include "replay/check/checks.h"
#include "replay/rules/check_rules.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"
#include "view/listing.h"

namespace passtrace::view {
namespace {

std::string beyondLimit(size_t rows) {
  return fmt::format("this list stops at {} of {}; the command gives them all",
                     formatCount(listingLimit), plural(rows, "row"));
}

std::string rulesAnswer(const Recording& recording, const RulesFile& file, const JobContext& job) {
  const std::vector<RuleResult> results =
      checkRules(recording, file.rules, job.mayRun,
                 [&](std::string_view text) { job.report(text, std::nullopt); });
  CheckSummary summary = summariseRules(recording, results);
  const std::vector<RuleRow> rows = ruleRowsOf(results, SIZE_MAX);
  if (rows.size() > listingLimit)
    summary.warnings.push_back(beyondLimit(rows.size()));
  Json json;
  json.beginObject().field("summary", summary).key("rules").beginArray();
  for (const RuleRow& row : std::span(rows).first(std::min(rows.size(), listingLimit)))
    json.beginObject()
        .field("line", row.rule->line)
        .field("status", nameOf(row.status))
        .field("rule", row.rule->text)
        .field("found", row.found)
        .field("step", numberOf(row.step))
        .field("unit", unlessEmpty(row.unit))
        .endObject();
  return json.endArray().endObject().take();
}

std::string stepsAnswer(const Recording& recording, std::string_view check, const JobContext& job,
                        const CheckScope& scope, const std::vector<std::string>& refusals) {
  const size_t processes = recording.processCount();
  const auto onStart = [&](std::string_view /*check*/, const std::string& text, size_t process) {
    job.report(text, processes == 1 ? std::nullopt
                                    : std::optional(static_cast<double>(process) /
                                                    static_cast<double>(processes)));
  };
  Json json;
  json.beginObject().key("findings").beginArray();
  size_t inScope = 0;
  const auto onFinding = [&](const Finding& finding) {
    if (!scope.hasUnit(finding.unit) || ++inScope > listingLimit)
      return;
    writeFields(json.beginObject(), finding);
    json.field("name", demangle(finding.unit)).endObject();
  };
  CheckSummary summary = checkSteps(recording, {.validIr = check == validIrCheck,
                                                .debugInfo = check == debugInfoCheck,
                                                .ask = job.mayRun,
                                                .wantsProcess = scope.hasProcess,
                                                .onStart = onStart,
                                                .onFinding = onFinding})[0];
  summary.warnings.insert(summary.warnings.begin(), refusals.begin(), refusals.end());
  size_t leftOut = 0;
  for (size_t process = 0; process < processes; ++process)
    leftOut += scope.hasProcess(process) ? 0 : 1;
  if (leftOut != 0)
    summary.warnings.push_back(
        fmt::format("this page was saved with --unit, so {} without those units went unchecked",
                    plural(leftOut, "process")));
  if (leftOut != 0 && summary.outcome == CheckOutcome::Clean)
    summary.outcome = CheckOutcome::Incomplete;
  if (inScope != summary.findings)
    summary.warnings.push_back(
        fmt::format("this page was saved with --unit, and lacks {} in other units",
                    plural(summary.findings - inScope, "finding")));
  if (inScope > listingLimit)
    summary.warnings.push_back(beyondLimit(inScope));
  return json.endArray().field("summary", summary).endObject().take();
}

} // namespace

std::string checksAnswer(const Recording& recording, const std::optional<RulesFile>& rules) {
  Json json;
  const auto add = [&](std::string_view check, std::string_view title, std::string_view purpose,
                       const std::vector<std::string>& arguments) {
    json.key(check)
        .beginObject()
        .field("title", title)
        .field("purpose", purpose)
        .field("command", commandFor("check", recording, arguments))
        .endObject();
  };
  json.beginObject();
  add(validIrCheck, "Valid IR",
      "Finds the first step of each compile that left invalid IR or MIR. It replays each one with "
      "the compiler's verifiers, which takes several times as long as the compile did.",
      {"--valid-ir"});
  add(debugInfoCheck, "Debug info",
      "Lists the source locations and variables that each step dropped. A finding need not be a "
      "bug: a pass that hoists an instruction drops its location on purpose.",
      {"--debug-info"});
  if (rules)
    add(rulesCheck, "Rules",
        fmt::format("Checks that the functions keep the rules of {}. It replays the compiles that "
                    "lack what a rule reads.",
                    rules->path),
        {"--rules", rules->path});
  return json.endObject().take();
}

std::string checkAnswer(const Recording& recording, std::string_view check,
                        const std::optional<RulesFile>& rules, const JobContext& job,
                        const CheckScope& scope, const std::vector<std::string>& refusals) {
  if (check == validIrCheck || check == debugInfoCheck)
    return stepsAnswer(recording, check, job, scope, refusals);
  if (check != rulesCheck || !rules)
    fail("there is no check called '{}'; for rules, give view --rules FILE", printable(check));
  return rulesAnswer(recording, *rules, job);
}

} // namespace passtrace::view
