#include "replay/rules/remarks.h"

#include "analysis/blame/source_locations.h"
#include "analysis/decisions/outcomes.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// Each loop that the vectoriser looks at gets one of these, beside remarks that explain it.
bool isVerdictOnLoop(const Decision& decision) {
  return decision.category == "loop-vectorize" &&
         (decision.kind == DecisionKind::Passed ||
          (decision.kind == DecisionKind::Missed && !decision.name.starts_with("Interleav") &&
           !decision.name.starts_with("CantReorder")));
}

std::string reasonOf(const Decisions& decisions, size_t index) {
  const std::string message =
      decisions.messageOf(decisions.all()[index - countReasons(decisions, index)]);
  constexpr std::string_view preamble = "loop not vectorized: ";
  const size_t start = message.starts_with(preamble) ? preamble.size() : 0;
  // Advice follows the first sentence.
  return message.substr(start, message.find(". ") - start);
}

} // namespace

std::map<std::string, FunctionRemarks> readRemarks(CompileEvidence& evidence) {
  const Process& process = evidence.process;
  const Decisions& decisions = evidence.decisions();
  std::map<std::string, FunctionRemarks> remarks;
  for (size_t i = 0; i < decisions.all().size(); ++i) {
    const Decision& decision = decisions.all()[i];
    const std::string_view callee =
        decision.category == "inline" ? decisions.argument(decision, "Callee") : "";
    if (decision.step == noStep || (callee.empty() && !isVerdictOnLoop(decision)))
      continue;
    const Step& step = process.steps[decision.step];
    remarks[std::string(process.fileOf(step.unit))][std::string(sourceSymbol(decision.symbol))]
        .push_back(
            {decision.kind == DecisionKind::Passed && decision.name != "Interleaved",
             {std::string(decision.location.file), process.directory, decision.location.line},
             std::string(sourceSymbol(callee)),
             reasonOf(decisions, i),
             evidence.idOf(decision.step),
             process.pass(step.pass).name});
  }
  return remarks;
}

std::vector<RemarkedPlace> remarksOf(std::string_view function,
                                     std::initializer_list<const FunctionRemarks*> remarks) {
  std::vector<RemarkedPlace> own;
  for (const FunctionRemarks* some : remarks)
    if (const auto found = some->find(function); found != some->end())
      own.insert(own.end(), found->second.begin(), found->second.end());
  return own;
}

Judgement judgeLoops(const Rule& rule, std::span<const RemarkedPlace> remarks) {
  std::vector<RemarkedPlace> loops;
  std::ranges::copy_if(remarks, std::back_inserter(loops),
                       [](const RemarkedPlace& place) { return place.callee.empty(); });
  const bool namesLine = rule.kind == RuleKind::Vectorised && !rule.argument.empty();
  if (namesLine) {
    const auto hasNoLine = [](const RemarkedPlace& loop) { return loop.location.line == 0; };
    if (!loops.empty() && std::ranges::all_of(loops, hasNoLine))
      fail("its loops have no source lines; compile with -gline-tables-only");
    const SourceLine line(rule.argument);
    std::erase_if(loops, [&](const RemarkedPlace& loop) { return !line.isAmong({loop.location}); });
  }
  if (loops.empty() && (rule.kind == RuleKind::Vectorised || rule.number != 0))
    return {RuleStatus::Broken, namesLine ? "the vectoriser saw no loop that starts on that line"
                                          : "the vectoriser saw no loop"};
  const size_t vectorised = std::ranges::count(loops, true, &RemarkedPlace::succeeded);
  const std::string count =
      fmt::format("{} of {} vectorised", vectorised, plural(loops.size(), "loop"));
  if (vectorised >= (rule.kind == RuleKind::Vectorised ? loops.size() : rule.number))
    return {RuleStatus::Holds, count};
  const auto miss = std::ranges::find(loops, false, &RemarkedPlace::succeeded);
  if (miss == loops.end())
    return {RuleStatus::Broken, count};
  const ir::SourceLocation& at = miss->location;
  const size_t folder = at.file.starts_with(at.directory + "/") ? at.directory.size() + 1 : 0;
  const std::string place =
      at.line != 0 ? fmt::format("{}:{}: ", at.file.substr(folder), at.line) : "";
  return {RuleStatus::Broken, fmt::format("{}; {}{}", count, place, miss->reason), miss->step,
          miss->pass};
}

bool wasInlined(const Rule& rule, std::string_view function,
                std::initializer_list<const FunctionRemarks*> remarks) {
  std::set<std::string> inlined;
  for (std::vector<std::string_view> pending{function}; !pending.empty();) {
    const std::string_view caller = pending.back();
    pending.pop_back();
    for (const RemarkedPlace& call : remarksOf(caller, remarks))
      if (call.succeeded && !call.callee.empty())
        if (const auto [callee, isNew] = inlined.insert(call.callee); isNew)
          pending.push_back(*callee);
  }
  return std::ranges::any_of(
      inlined, [&](std::string_view callee) { return namesFunction(rule.argument, callee); });
}

} // namespace passtrace
