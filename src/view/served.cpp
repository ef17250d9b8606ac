#include "view/served.h"

#include "replay/check/findings.h"
#include "support/error.h"
#include "support/text.h"
#include "view/overview_answer.h"
#include "view/why_answer.h"

namespace passtrace::view {
namespace {

AskToRun consent(bool agreed) {
  return [agreed](const Words& command) {
    if (!agreed)
      fail("you did not make this copy of the recording on this machine, and it asks to run: {}. "
           "To agree to that, start passtrace view with --yes",
           printable(shellJoin(command)));
    return true;
  };
}

std::string outdatedAnswer(std::initializer_list<const OpenRecording*> recordings) {
  std::vector<std::string> notices;
  for (const OpenRecording* open : recordings)
    if (const std::shared_ptr<Session> session = open != nullptr ? open->session() : nullptr;
        session && session->recording().isOutdated())
      notices.push_back(fmt::format("{} has changed since the viewer started, and is shown as it "
                                    "was then. To see it as it is, start passtrace view again.",
                                    session->recording().path().native()));
  return Json().beginObject().field("notices", notices).endObject().take();
}

} // namespace

Served::Served(const std::string& path, const std::optional<std::string>& otherPath, bool agreed,
               std::optional<RulesFile> rules)
    : first_(path), rules_(std::move(rules)), jobs_(consent(agreed)) {
  if (otherPath)
    other_.emplace(*otherPath);
}

Response Served::answer(const Request& request) {
  const auto generation = [&] { return first_.generation() + (other_ ? other_->generation() : 0); };
  // An answer must not pass for one about the recording as a replay has since left it.
  for (;;) {
    const uint64_t before = generation();
    std::string json = answerAbout(request.aboutOther && other_ ? *other_ : first_, request);
    if (generation() == before)
      return {std::move(json), before};
  }
}

std::string Served::answerAbout(OpenRecording& recording, const Request& request) {
  const std::string& name = request.name;
  const auto asJob = [&](Jobs::Work work) {
    return jobs_.answer((request.aboutOther ? "b/" : "") + request.key(), std::move(work));
  };
  if (name == "session")
    return sessionAnswer(recording.session()->recording(),
                         other_ ? &(request.aboutOther ? first_ : *other_).session()->recording()
                                : nullptr);
  if (name == "outdated")
    return outdatedAnswer({&first_, other_ ? &*other_ : nullptr});
  if (name == "replay")
    return asJob([&recording, process = request.number("process")](const JobContext& job) {
      recording.replay(process, OpenRecording::Need::Ir, job);
      return "{}";
    });
  if (name == "why" || name == "origins")
    return asJob([&recording, request](const JobContext& job) {
      const LineAddress address{request.text("unit"), request.text("line")};
      const std::vector<std::string> notes = recording.replayForWhy(address.unit, job);
      job.report("following the instruction", std::nullopt);
      const std::shared_ptr<Session> session = recording.session();
      return request.name == "why" ? whyAnswer(*session, address, {notes})
                                   : originsAnswer(*session, address, job);
    });
  if (name == "problems")
    return asJob([&recording](const JobContext& job) {
      return problemsAnswer(recording.session()->recording(), job.mayRun);
    });
  if (name == "checks")
    return checksAnswer(recording.session()->recording(), rules_);
  if (name == "check")
    return asJob([this, &recording, check = request.text("check")](const JobContext& job) {
      const auto refusals =
          check == debugInfoCheck ? recording.replayAll(job) : std::vector<std::string>();
      return checkAnswer(recording.session()->recording(), check, rules_, job, {}, refusals);
    });
  if (name.starts_with("compare") && other_)
    return comparison_.answer(request, first_, *other_, jobs_);
  return recording.session()->answer(request);
}

} // namespace passtrace::view
