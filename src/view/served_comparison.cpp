#include "view/served_comparison.h"

#include "support/error.h"
#include "support/text.h"

namespace passtrace::view {

std::string ServedComparison::answer(const Request& request, OpenRecording& a, OpenRecording& b,
                                     Jobs& jobs) {
  if (request.name == "compare")
    return jobs.answer("compare", [this, recordings = std::array{&a, &b}](const JobContext& job) {
      std::vector<std::string> warnings;
      for (const size_t side : {0, 1}) {
        if (const std::vector<std::string> refusals = recordings[side]->replayAll(job);
            !refusals.empty())
          warnings.push_back(fmt::format("{} of {} could not be replayed: {}",
                                         plural(refusals.size(), "compile"), letterOf(side),
                                         refusals[0]));
        sessions_[side] = recordings[side]->session();
      }
      job.report("comparing", std::nullopt);
      answers_.emplace(sessions_[0]->recording(), sessions_[1]->recording(), std::move(warnings));
      isReady_ = true;
      return answers_->answer({"compare"});
    });
  if (!isReady_)
    fail("the recordings have not been compared yet");
  if (request.name != "compare_cause")
    return answers_->answer(request);
  return jobs.answer(request.key(), [this, request](const JobContext& job) {
    return answers_->cause(request, job);
  });
}

} // namespace passtrace::view
