#pragma once

#include "replay/engine/consent.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace passtrace::view {

/// What an answer needs if it takes long, or may run a compiler.
struct JobContext {
  AskToRun mayRun;
  /// What it is doing, and how much of that is done, from 0 to 1.
  std::function<void(std::string_view text, std::optional<double> share)> report;
};

/// Works out such answers one at a time, on a thread of its own.
class Jobs {
public:
  using Work = std::function<std::string(const JobContext&)>;

  explicit Jobs(AskToRun mayRun);

  /// The job's answer, or its Error. Until it has one, `{"progress": {"text": T, "share": S}}`, and
  /// the page asks again. A job that is no longer asked for when its turn comes is dropped.
  std::string answer(const std::string& key, Work work);

private:
  struct Job {
    Work work;
    std::chrono::steady_clock::time_point lastAsked;
    std::string text;
    std::optional<double> share;
    std::optional<std::string> answer;
    std::optional<std::string> error;
  };

  void runUntil(const std::stop_token& stop);
  void run(Job& job);

  AskToRun mayRun_;
  std::mutex lock_;
  std::condition_variable_any changed_;
  std::map<std::string, Job> jobs_;
  /// Keys. The newest goes first, as it is what the user is looking at.
  std::vector<std::string> waiting_;
  const Job* running_ = nullptr;
  std::jthread thread_;
};

} // namespace passtrace::view
