#include "replay/check/verifier_problems.h"

#include "analysis/queries/command_line.h"
#include "analysis/queries/report_text.h"
#include "replay/check/valid_ir.h"
#include "support/error.h"

namespace passtrace {
namespace {

void blameEarlierStep(const Recording& recording, Problem& problem, const AskToRun& ask) {
  const auto [index, verifier] = recording.locate(static_cast<StepId>(*problem.step));
  const Process process = recording.load(index);
  if (!stoppedInVerifier(process, verifier))
    return;
  try {
    const std::optional<InvalidIr> invalid = findStepThatBrokeIr(recording, process, verifier, ask);
    if (invalid && invalid->step == noStep) {
      problem.diagnostics.emplace_back("note: the input was invalid; no pass is to blame");
    } else if (invalid) {
      const std::optional<uint64_t> noticedBy = problem.step;
      problem = problemOfStep(process, invalid->step);
      problem.kind = Problem::Failed;
      problem.noticedBy = noticedBy;
      problem.diagnostics.push_back("verifier error: " + invalid->message);
    }
  } catch (const Error& obstacle) {
    problem.diagnostics.push_back(fmt::format(
        "note: the verifier only notices invalid IR. The pass that left it was not looked for: {}\n"
        "To find it: {}",
        obstacle.what(), commandFor("check", recording, {"--valid-ir"})));
  }
  problem.statement = describeProblem(recording, problem);
}

} // namespace

bool isInVerifier(const Problem& problem) {
  return problem.step && isVerifier(problem.pass);
}

void blameWhatBrokeIr(const Recording& recording, std::span<Problem> problems,
                      const AskToRun& ask) {
  for (Problem& problem : problems)
    if (isInVerifier(problem))
      blameEarlierStep(recording, problem, ask);
}

} // namespace passtrace
