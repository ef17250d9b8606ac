#include "replay/engine/replayer.h"

#include "capture/launch/library_paths.h"
#include "capture/launch/record.h"
#include "capture/recorder/environment.h"
#include "capture/recorder/origin_requests.h"
#include "capture/recorder/replay_variables.h"
#include "format/replay_records.h"
#include "replay/engine/monitor.h"
#include "support/error.h"
#include "support/text.h"

#include <csignal>
#include <fcntl.h>
#include <set>
#include <unistd.h>

namespace passtrace {
namespace {

namespace fs = std::filesystem;
using format::ReplayHost;

constexpr const char* rootFolder = "root";
constexpr const char* standardInputFile = "standard-input";

/// A recording may name any path, and none leads out of the root.
fs::path inRoot(const fs::path& folder, const fs::path& path) {
  return folder / rootFolder / ("/" / path).lexically_normal().relative_path();
}

void writeInRoot(const fs::path& folder, const fs::path& path, std::string_view content) {
  createDirectories(inRoot(folder, path).parent_path());
  writeFile(inRoot(folder, path), content);
}

Words spell(ReplayHost host, const std::string& option) {
  switch (host) {
  case ReplayHost::Clang:
  case ReplayHost::Lld: return {"-mllvm", option};
  case ReplayHost::GnuLinker: return {"-plugin-opt=" + option};
  case ReplayHost::Rustc: return {"-Cllvm-args=" + option};
  default: return {option};
  }
}

std::string visiblePaths(const Words& programs, const ReplayChanges& changes) {
  std::string lines;
  for (const std::string& program : programs)
    for (const std::string& folder : format::installedFolders(program))
      lines += folder.substr(0, folder.size() - 1) + "\n";
  lines += libraryDirectory().string() + "\n";
  // A file that the user names now, such as a profile.
  for (const Words* words : {&changes.libraryOptions, &changes.arguments})
    for (const std::string& word : *words)
      if (const std::string path = word.substr(word.rfind('=') + 1); path.starts_with('/'))
        lines += path + "\n";
  if (const auto requests = changes.environment.find(environment::origins);
      requests != changes.environment.end())
    lines += requests->second.value() + "\n";
  return lines;
}

class OpenFile {
public:
  OpenFile(const fs::path& path, int flags) : file_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (file_ < 0)
      fail("cannot open {}: {}", path.string(), std::strerror(errno));
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(file_); }
  int descriptor() const { return file_; }

private:
  int file_;
};

} // namespace

bool ReplayChanges::leavesCompileAlone() const {
  return !compiler && !command && arguments.empty() && libraryOptions.empty() &&
         std::ranges::all_of(environment, [](const auto& variable) {
           return variable.first.starts_with("PASSTRACE_FILTER_");
         });
}

Replayer::Replayer(const Recording& recording, const Process& process)
    : file_(recording.file(process.index)), process_(process), inputs_(readKeptInputs(file_)) {
  if (!inputs_.obstacle.empty())
    fail("{} cannot be replayed: {}", describeCompile(process), printable(inputs_.obstacle));
  if (process.state == ProcessState::Running)
    fail("{} is still running, and can be replayed once it has ended", describeCompile(process));
}

std::string describeCompile(const Process& process) {
  const std::string_view file = process.fileOf(UnitId::None);
  return printable(file.empty() ? process.tool : fmt::format("{} on {}", process.tool, file));
}

Words Replayer::commandFor(const ReplayChanges& changes) const {
  Words command = changes.command.value_or(inputs_.command);
  const ReplayHost host = format::replayHostOf(inputs_.program);
  // clang's own warnings would point into the source, which is now empty.
  Words added = inputs_.module.empty() ? Words() : Words{"-w"};
  for (const std::string& option : changes.libraryOptions)
    std::ranges::copy(spell(host, option), std::back_inserter(added));
  std::ranges::copy(changes.arguments, std::back_inserter(added));
  // It ends in -x LANGUAGE FILE.
  const ptrdiff_t last = host == ReplayHost::Clang && command.size() > 3 ? 3 : 0;
  command.insert(command.end() - last, added.begin(), added.end());
  return command;
}

void Replayer::layOutInputs(const fs::path& folder) const {
  createDirectories(inRoot(folder, process_.directory));
  for (const auto& [path, hash] : inputs_.files)
    writeInRoot(folder, path, readKeptContent(file_, hash));
  writeFile(folder / standardInputFile,
            inputs_.standardInput.empty() ? "" : readKeptContent(file_, inputs_.standardInput));
  if (inputs_.module.empty())
    return;
  if (inputs_.command.back() != "-")
    writeInRoot(folder, fs::path(process_.directory) / inputs_.command.back(), "");
  writeFile(folder / recorder::replayedModuleFile, readKeptContent(file_, inputs_.module));
  writeFile(folder / recorder::replayedCountersFile, inputs_.nameCounters);
}

ReplayRun Replayer::run(const ReplayChanges& changes, const fs::path& output) {
  const std::optional<fs::path> found = findProgram(changes.compiler.value_or(inputs_.program));
  if (!found)
    fail("{} needs {}, which is not here",
         changes.compiler ? "the replay" : describeCompile(process_),
         printable(changes.compiler.value_or(inputs_.program)));
  const fs::path program = fs::canonical(*found);
  const fs::path folder = fs::canonical(scratch_.path()) / std::to_string(++runs_);
  layOutInputs(folder);

  // A program may go by the name under which it is started, as lld does.
  RecordRequest request{fs::absolute(output), {commandFor(changes)}};
  Invocation& invocation = request.invocation;
  const fs::path link = folder / "bin" / fs::path(invocation.command[0]).filename();
  createDirectories(link.parent_path());
  fs::create_symlink(program, link);
  invocation.command[0] = link;
  invocation.directory = inRoot(folder, process_.directory);
  invocation.captureOutput = true;
  const fs::path printed = folder / (std::string(recorder::replayedOutputPrefix) + "printed");
  const OpenFile input(folder / standardInputFile, O_RDONLY);
  const OpenFile standardOutput(printed, O_WRONLY | O_CREAT);
  invocation.descriptors = {{STDIN_FILENO, input.descriptor()},
                            {STDOUT_FILENO, standardOutput.descriptor()}};

  auto& variables = invocation.environment;
  for (char** entry = environ; *entry != nullptr; ++entry)
    variables[std::string(*entry, std::strcspn(*entry, "="))] = std::nullopt;
  for (const auto& [name, value] : inputs_.environment)
    variables[name] = value;
  const LibraryPaths libraries;
  variables["LD_PRELOAD"] =
      fs::path(libraries.preload()).replace_filename("libpasstrace-sandbox.so");
  // Without it, the compiler would write to the user's files.
  if (!fs::exists(*variables["LD_PRELOAD"]))
    fail("{} is missing; build or install passtrace again", *variables["LD_PRELOAD"]);
  variables[environment::ir] = changes.keepIr ? "changed" : "none";
  variables[environment::lineage] = changes.lineage ? std::optional("1") : std::nullopt;
  variables[environment::replay] = folder;
  variables[environment::replayRoot] = folder / rootFolder;
  variables[environment::replayVisible] = visiblePaths({inputs_.program, program}, changes);
  constexpr uint64_t slowdown = 50;
  variables[environment::replaySeconds] =
      std::to_string(changes.seconds.value_or(60 + slowdown * process_.end / 1'000'000'000));
  for (const auto& [name, value] : changes.environment)
    variables[name] = value;

  const bool isAsRecorded = changes.leavesCompileAlone();
  const bool wasCutShort =
      process_.state != ProcessState::Finished ||
      std::ranges::count(process_.steps, StepStatus::Unfinished, &Step::status) != 0;
  std::optional<ReplayMonitor> monitor;
  if ((isAsRecorded && wasCutShort) || changes.progress)
    monitor.emplace(process_, request.output, isAsRecorded && wasCutShort, changes.progress);
  const RecordResult result = record(request);
  monitor.reset();
  if (!result.outcome.startFailure.empty() || !result.failure.empty())
    fail("the replay failed: {}{}", result.outcome.startFailure, result.failure);
  if (result.outcome.signal == SIGINT || result.outcome.signal == SIGTERM)
    throw ReplayInterrupted();

  ReplayRun run{result.outcome, result.outcome.signal == SIGALRM};
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {}))
    if (file.filename().native().starts_with(recorder::replayedOutputPrefix) && !fs::is_empty(file))
      run.outputs.push_back(file);
  fs::remove_all(folder / rootFolder);
  return run;
}

} // namespace passtrace
