#include "capture/recorder/session.h"

#include "capture/launch/variables.h"
#include "capture/recorder/environment.h"
#include "capture/recorder/exit_status.h"
#include "capture/recorder/forks.h"
#include "capture/recorder/ir_watcher.h"
#include "capture/recorder/replay_inputs.h"
#include "capture/recorder/replay_watch.h"
#include "capture/recorder/tails.h"
#include "capture/recorder/thread.h"
#include "format/code_records.h"
#include "format/decision_records.h"
#include "format/exit_status.h"
#include "format/run_file.h"
#include "format/waits.h"
#include "support/files.h"
#include "support/system.h"

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

namespace passtrace::recorder {
namespace {

// Nothing here has a destructor: other threads may still be compiling when the process exits.
uint64_t processStart;
std::span<char*> commandLine;
std::atomic<format::ProcessWriter*> startedWriter;
pid_t recordedPid;
std::atomic<uint8_t> exitStatus;
std::string* observerProblem;

std::once_flag writerStarts;
std::atomic<bool> forksAllowed;
std::atomic<bool> forksForbidden;
/// This process was forked from one that was being recorded, and cannot be recorded itself.
bool isLostFork;

void startAfreshAfterFork() {
  format::ProcessWriter* parent = startedWriter.exchange(nullptr);
  if (parent != nullptr) {
    // A child shares our tails, and must not write to them.
    parent->stop();
    detachTails();
    tailStatus = nullptr;
    isLostFork = forgetThread() || !forksAllowed || forksForbidden;
  }
  processStart = monotonicNs();
  restartHeapTotals();
  std::construct_at(&writerStarts);
}

/// glibc gives a library's initialisers the arguments of `main`.
[[gnu::constructor]] void noteStart(int count, char** arguments) {
  processStart = monotonicNs();
  commandLine = {arguments, static_cast<size_t>(count)};
  pthread_atfork(nullptr, nullptr, startAfreshAfterFork);
}

[[gnu::destructor]] void noteExit() {
  finishProcess(Exit::Normal);
}

/// The environment that the process began with, if `passtrace record` added variables to it that
/// the program was not to see. Each entry follows a NUL.
const std::string& hiddenEnvironment() {
  static const std::string& entries = *[] {
    auto* text = new std::string(1, '\0');
    try {
      *text += readFile("/proc/self/environ");
    } catch (const std::exception&) {
      return text; // Without /proc, nothing can be found.
    }
    if (text->find('\0' + std::string(environment::hidden) + '=') == std::string::npos)
      text->clear();
    return text;
  }();
  return entries;
}

std::string_view variable(const char* name) {
  if (const char* value = std::getenv(name))
    return value;
  // Where the variables are in sight, one that is missing was not set.
  if (std::getenv(environment::runFile) != nullptr)
    return "";
  const std::string start = '\0' + std::string(name) + '=';
  const size_t found = hiddenEnvironment().find(start);
  return found != std::string::npos ? &hiddenEnvironment()[found + start.size()] : "";
}

/// Under `passtrace record`, which warns once for a whole build, the compiler's own standard error
/// is left alone.
void reportFailure(const std::string& cause) {
  abandonTails();
  if (const std::string runFile(variable(environment::runFile)); !runFile.empty()) {
    format::noteFailureInRunFile(runFile, cause);
    return;
  }
  const std::string warning = "passtrace: warning: " + cause + "; recording stops here\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, warning.data(), warning.size());
}

/// It leaves literals as they are: a tenth larger than level 1, and faster to write and to read.
constexpr int fastCompression = -1;
/// Without IR there is little to compress, and most of that is literals.
constexpr int eventCompression = 1;

void startWriter() {
  if (isLostFork)
    return reportFailure(std::string(program_invocation_short_name) +
                         " forked after it had begun to compile, and the child's passes were left "
                         "out; start it as a new program instead");
  std::error_code ignored; // The writer then fails too, and says why.
  std::filesystem::create_directories(settings().directory, ignored);
  if (const char* problem = startLiveObserver())
    observerProblem = new std::string(problem);
  auto* writer = new format::ProcessWriter(
      settings().directory, program_invocation_short_name, unixTimeNs() - sinceProcessStart(),
      {.crashSafe = true,
       .chunkSize = 256 << 10,
       .compressionLevel =
           settings().keepIr && !wantsReplayOnly() ? fastCompression : eventCompression,
       .onFailure = reportFailure,
       .observer =
           liveObserver != nullptr ? liveObserver : static_cast<format::Observer*>(irWatcher),
       .tailKeeper = &tailKeeper()});
  recordedPid = getpid();
  // Handlers run newest first, so one that a constructor added would run after `noteExit`.
  on_exit([](int status, void* /*unused*/) { noteExitStatus(status); }, nullptr);
  startedWriter = writer;
}

} // namespace

const Settings& settings() {
  static const Settings& wanted = []() -> const Settings& {
    const OwnAllocations own;
    auto* read = new Settings{.keepIr = variable(environment::ir) != "none",
                              .decisions = variable(environment::decisions) == "1",
                              .lineage = variable(environment::lineage) == "1",
                              .passes = NameFilter(variable(environment::filterPass)),
                              .units = NameFilter(variable(environment::filterUnit)),
                              .text = std::string(variable(environment::filterText)),
                              .topLevelOnly = variable(environment::filterTopLevel) == "1"};
    std::error_code ignored;
    if (const std::string_view directory = variable(environment::directory); !directory.empty())
      read->directory = std::filesystem::absolute(directory, ignored);
    return *read;
  }();
  return wanted;
}

bool wantsReplayOnly() {
  return variable(environment::ir) == format::irAwaitsReplay;
}

void stopKeepingIr() {
  const_cast<Settings&>(settings()).keepIr = false;
}

std::span<char*> processArguments() {
  return commandLine;
}

uint64_t monotonicNs() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

void setProcessStart(uint64_t monotonic) {
  processStart = std::min(processStart, monotonic);
}

uint64_t sinceProcessStart() {
  // Reading the clock takes longer than this, so the lower bits are noise that would not compress.
  constexpr uint64_t resolutionNs = 16;
  return (monotonicNs() - processStart) & -resolutionNs;
}

format::ProcessWriter* processWriter() {
  if (settings().wanted())
    std::call_once(writerStarts, startWriter);
  format::ProcessWriter* writer = startedWriter;
  return writer != nullptr && !writer->stopped() ? writer : nullptr;
}

void allowRecordingForks() {
  forksAllowed = true;
}

void forbidRecordingForks() {
  forksForbidden = true;
}

void describeProcess(format::Stream& stream) {
  std::error_code ignored;
  const auto pid = static_cast<uint32_t>(getpid());
  std::vector<std::string_view> command;
  for (const char* argument : commandLine)
    if (argument != nullptr)
      command.emplace_back(argument);
  stream.write(format::ProcessRecord{program_invocation_short_name, pid, std::move(command),
                                     std::filesystem::current_path(ignored).native(), hostName(),
                                     userId(), processStartTicks(pid).value_or(0)});
  stream.write(format::PropertyRecord{format::property::waits, "1"});
  if (!settings().keepIr)
    stream.write(format::PropertyRecord{format::property::ir, "none"});
  if (settings().lineage && settings().keepIr)
    stream.write(format::PropertyRecord{format::property::lineage, "1"});
  if (settings().decisions)
    stream.write(format::PropertyRecord{format::property::decisions, "1"});
  if (!settings().passes.selectsAll())
    stream.write(format::PropertyRecord{"filter-pass", variable(environment::filterPass)});
  if (!settings().units.selectsAll())
    stream.write(format::PropertyRecord{"filter-unit", variable(environment::filterUnit)});
  if (!settings().text.empty())
    stream.write(format::PropertyRecord{"filter-text", settings().text});
  if (settings().topLevelOnly)
    stream.write(format::PropertyRecord{"filter-top-level", ""});
  if (observerProblem != nullptr)
    stream.write(format::CaveatRecord{"not_streamed",
                                      "the compile was not streamed live: " + *observerProblem});
  if (const char* obstacle = heapObstacle())
    stream.write(format::CaveatRecord{"memory_not_counted",
                                      std::string("memory was not counted: ") + obstacle});
}

void noteExitStatus(int status) {
  // A child of vfork shares our memory.
  if (getpid() == recordedPid)
    exitStatus = status;
}

void finishProcess(Exit kind) {
  static std::atomic<bool> finished;
  if (startedWriter == nullptr || getpid() != recordedPid)
    return;
  // Paused means that a signal handler, or a fatal error, has interrupted the recorder itself.
  if (heapCounters.paused != 0)
    return noteCrash();
  if (finished.exchange(true))
    return;
  if (kind == Exit::Normal)
    finishOutputs();
  Thread* thread = kind == Exit::Normal ? currentThread() : startedThread();
  if (thread == nullptr)
    return;
  shareHeapCounters();
  thread->finish();
  const OwnAllocations own;
  if (exitStatus != 0)
    thread->stream().write(
        format::CounterRecord{format::counter::exitStatus, UnitId::None, exitStatus});
  thread->stream().write(format::ProcessEndRecord{heapObstacle() == nullptr, processHeapUse()});
  if (kind == Exit::Normal)
    thread->stream().close();
  else if (liveObserver != nullptr)
    liveObserver->exitingAtOnce();
}

} // namespace passtrace::recorder
