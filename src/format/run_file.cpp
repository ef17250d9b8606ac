#include "format/run_file.h"

#include "format/process_writer.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace passtrace::format {

RunFile readRunFile(const std::filesystem::path& path) {
  RunFile run;
  if (const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
    run.running = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
  }
  const std::string content = readFile(path);
  // A last line with no end was cut, and `exit 139` must not read as `exit 1`.
  const std::vector<std::string_view> lines =
      split(std::string_view(content).substr(0, content.rfind('\n')), '\n');
  run.failure = trim(lines.front());
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::string_view word = line.substr(0, line.find(' '));
    const std::string_view value = trim(line.substr(word.size()));
    if (word == "exit")
      run.exitStatus = parseUnsigned(value);
    else if (word == "signal")
      run.signal = parseUnsigned(value);
    else if (word == "unrecorded")
      ++run.unrecorded[std::string(value)];
  }
  return run;
}

bool noteFailureInRunFile(const std::string& path, std::string_view cause) {
  std::string line = printable(cause);
  line.resize(runFailureSize - 1, ' ');
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  const bool written = withinFileSizeLimit(line.size()) &&
                       pwrite(file, line.data(), line.size(), 0) == std::ssize(line);
  close(file);
  return written;
}

ActiveRun::ActiveRun(const std::filesystem::path& directory)
    : path_(directory / uniqueFileName("run", runExtension)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  const int problem =
      file_ < 0 ? errno : appendToFile(path_, std::string(runFailureSize - 1, ' ') + "\n");
  if (problem == 0) {
    flock(file_, LOCK_EX);
    return;
  }
  if (file_ >= 0)
    close(file_);
  fail("cannot write to {}: {}", directory.string(), std::strerror(problem));
}

ActiveRun::~ActiveRun() {
  close(file_);
}

void ActiveRun::finish(int exitStatus, int signal) const {
  appendToFile(path_, signal != 0 ? fmt::format("signal {}\n", signal)
                                  : fmt::format("exit {}\n", exitStatus));
}

} // namespace passtrace::format
