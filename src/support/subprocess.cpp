#include "support/subprocess.h"

#include "support/error.h"
#include "support/text.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <functional>
#include <mutex>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace passtrace {
namespace fs = std::filesystem;
namespace {

constexpr std::array stopSignals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};
std::atomic<pid_t> runningChild;

void forwardSignal(int number, siginfo_t* info, void* /*context*/) {
  // The terminal sends its signals to the whole process group, so the child has those already.
  if (const pid_t child = runningChild; child > 0 && info->si_code != SI_KERNEL)
    kill(child, number);
}

std::mutex forwarding;

/// Holds back the stop signals until there is a child, then passes them on to it. Their handlers
/// belong to the whole process, so of several threads that run programs only the first does.
class SignalForwarding {
public:
  SignalForwarding() {
    sigset_t held;
    sigemptyset(&held);
    for (const int number : stopSignals)
      sigaddset(&held, number);
    sigprocmask(SIG_BLOCK, &held, &previousMask_);
    for (size_t i = 0; i < stopSignals.size(); ++i)
      sigaction(stopSignals[i], nullptr, &previousActions_[i]);
  }
  SignalForwarding(const SignalForwarding&) = delete;
  SignalForwarding& operator=(const SignalForwarding&) = delete;
  ~SignalForwarding() {
    if (turn_) {
      for (size_t i = 0; i < stopSignals.size(); ++i)
        sigaction(stopSignals[i], &previousActions_[i], nullptr);
      runningChild = 0;
    }
    release();
  }

  void release() const { sigprocmask(SIG_SETMASK, &previousMask_, nullptr); }

  void forwardTo(pid_t child) const {
    if (turn_) {
      runningChild = child;
      struct sigaction action{};
      action.sa_sigaction = forwardSignal;
      action.sa_flags = SA_SIGINFO | SA_RESTART;
      for (const int number : stopSignals)
        sigaction(number, &action, nullptr);
    }
    release();
  }

private:
  std::unique_lock<std::mutex> turn_{forwarding, std::try_to_lock};
  sigset_t previousMask_{};
  std::array<struct sigaction, stopSignals.size()> previousActions_{};
};

class Pipe {
public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
      fail("cannot make a pipe: {}", std::strerror(errno));
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends_)
      if (end >= 0)
        close(end);
  }

  int readEnd() const { return ends_[0]; }
  int writeEnd() const { return ends_[1]; }
  int takeWriteEnd() { return std::exchange(ends_[1], -1); }

  std::string readAll() {
    close(takeWriteEnd());
    std::string content;
    std::array<char, 1 << 14> block;
    for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(ends_[0], &block, block.size()))) > 0;)
      content.append(block.data(), size);
    return content;
  }

private:
  std::array<int, 2> ends_{};
};

std::vector<std::string> environmentFor(const Invocation& invocation) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (!invocation.environment.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  for (const auto& [name, value] : invocation.environment)
    if (value)
      entries.push_back(name + "=" + *value);
  return entries;
}

std::vector<char*> pointersTo(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words)
    pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct Child {
  pid_t pid = 0;
  /// Why its program could not be started, or empty.
  std::string startFailure;
};

/// `prepare` runs in the child, so it may allocate nothing.
Child start(const Invocation& invocation, const std::function<void()>& prepare) {
  const std::vector<std::string> environment = environmentFor(invocation);
  std::vector<char*> environmentPointers = pointersTo(environment);
  const std::vector<char*> arguments = pointersTo(invocation.command);
  Pipe startErrors;

  const pid_t child = fork();
  if (child < 0)
    fail("cannot start {}: {}", invocation.command[0], std::strerror(errno));
  if (child == 0) {
    prepare();
    for (const auto& [theirs, ours] : invocation.descriptors)
      dup2(ours, theirs);
    environ = environmentPointers.data();
    if (invocation.directory.empty() || chdir(invocation.directory.c_str()) == 0)
      execvp(arguments[0], arguments.data());
    const auto cause = static_cast<unsigned char>(errno);
    [[maybe_unused]] const ssize_t sent = write(startErrors.writeEnd(), &cause, 1);
    _exit(cause == ENOENT ? 127 : 126);
  }
  const std::string cause = startErrors.readAll();
  return {child, cause.empty() ? ""
                               : fmt::format("cannot run {}: {}", invocation.command[0],
                                             std::strerror(static_cast<unsigned char>(cause[0])))};
}

int waitFor(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
}

} // namespace

std::vector<fs::path> searchPath() {
  const char* path = std::getenv("PATH");
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const std::string_view folder : split(path != nullptr ? path : "/bin:/usr/bin", ':'))
    folders.push_back(fs::absolute(folder.empty() ? "." : folder, ignored));
  return folders;
}

bool isProgram(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::optional<fs::path> findProgram(const std::string& name) {
  if (contains(name, "/"))
    return isProgram(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  for (const fs::path& folder : searchPath())
    if (isProgram(folder / name))
      return folder / name;
  return std::nullopt;
}

bool startDetached(const Invocation& invocation) {
  const Child child = start(invocation, [] {
    setsid();
    const int nothing = open("/dev/null", O_RDWR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      dup2(nothing, stream);
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  });
  std::thread(waitFor, child.pid).detach();
  return child.startFailure.empty();
}

PipedProgram::PipedProgram(Invocation invocation) {
  Pipe pipe;
  invocation.descriptors[STDIN_FILENO] = pipe.readEnd();
  const Child child = start(invocation, [] {});
  if (!child.startFailure.empty())
    fail("{}", child.startFailure);
  pid_ = child.pid;
  input_ = fdopen(pipe.takeWriteEnd(), "w");
}

PipedProgram::~PipedProgram() {
  std::fclose(input_);
  waitFor(pid_);
}

Outcome run(const Invocation& invocation) {
  Pipe output;
  const SignalForwarding signals;
  const Child child = start(invocation, [&] {
    signals.release();
    if (invocation.captureOutput) {
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      dup2(output.writeEnd(), STDOUT_FILENO);
      dup2(output.writeEnd(), STDERR_FILENO);
    }
  });
  signals.forwardTo(child.pid);
  Outcome outcome{.startFailure = child.startFailure, .output = output.readAll()};
  const int status = waitFor(child.pid);
  outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  outcome.status = outcome.signal != 0 ? 128 + outcome.signal : WEXITSTATUS(status);
  return outcome;
}

int exitLike(const Outcome& outcome) {
  if (outcome.signal != 0) {
    // A core file of ours would replace the program's.
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    std::fflush(nullptr);
    std::signal(outcome.signal, SIG_DFL);
    std::raise(outcome.signal);
  }
  return outcome.status;
}

} // namespace passtrace
