#include "view/jobs.h"

#include "replay/engine/replayer.h"
#include "support/error.h"
#include "support/json.h"

#include <csignal>

namespace passtrace::view {

using namespace std::chrono_literals;

Jobs::Jobs(AskToRun mayRun)
    : mayRun_(std::move(mayRun)), thread_([this](const std::stop_token& stop) { runUntil(stop); }) {
}

std::string Jobs::answer(const std::string& key, Work work) {
  std::unique_lock guard(lock_);
  const auto [entry, isNew] = jobs_.try_emplace(key, Job{.work = std::move(work)});
  Job& job = entry->second;
  job.lastAsked = std::chrono::steady_clock::now();
  if (isNew) {
    waiting_.push_back(key);
    changed_.notify_all();
  }
  changed_.wait_for(guard, 200ms, [&] { return job.answer || job.error; });
  if (job.error)
    fail("{}", *job.error);
  if (job.answer)
    return *job.answer;
  const bool waits = running_ != nullptr && running_ != &job;
  Json json;
  json.beginObject().key("progress").beginObject();
  json.field("text", waits ? "waiting for earlier work: " + running_->text : job.text);
  return json.field("share", waits ? running_->share : job.share).endObject().endObject().take();
}

void Jobs::runUntil(const std::stop_token& stop) {
  std::unique_lock guard(lock_);
  while (changed_.wait(guard, stop, [&] { return !waiting_.empty(); })) {
    const auto next = jobs_.find(waiting_.back());
    waiting_.pop_back();
    if (std::chrono::steady_clock::now() - next->second.lastAsked > 5s) {
      jobs_.erase(next);
      continue;
    }
    running_ = &next->second;
    guard.unlock();
    run(next->second);
    guard.lock();
    running_ = nullptr;
    changed_.notify_all();
  }
}

void Jobs::run(Job& job) {
  const auto report = [&](std::string_view text, std::optional<double> share) {
    const std::scoped_lock guard(lock_);
    job.text = text;
    job.share = share;
  };
  std::optional<std::string> answer;
  std::optional<std::string> error;
  try {
    answer = job.work({mayRun_, report});
  } catch (const ReplayInterrupted&) {
    // The compiler got the signal that was meant for us, and its temporary files are now gone.
    std::_Exit(128 + SIGINT);
  } catch (const std::exception& problem) {
    error = problem.what();
  }
  const std::scoped_lock guard(lock_);
  // It may hold a recording that has since been opened again.
  job.work = nullptr;
  job.answer = std::move(answer);
  job.error = std::move(error);
}

} // namespace passtrace::view
