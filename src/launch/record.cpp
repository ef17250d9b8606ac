#include "launch/record.h"

#include "format/directory.h"
#include "format/run_file.h"
#include "launch/variables.h"
#include "model/load_process.h"
#include "recorder/environment.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>
#include <cstdlib>

namespace passtrace {
namespace fs = std::filesystem;
namespace {

void addRecordingVariables(Invocation& invocation, const fs::path& directory,
                           const fs::path& runFile) {
  const fs::path audit = libraryDirectory() / "libpasstrace-audit.so";
  if (!fs::exists(audit))
    fail("{} is missing; build or install passtrace again", audit.string());
  if (audit.native().find_first_of(" :") != std::string::npos)
    fail("the dynamic loader cannot take {}, as it has a space or colon in it", audit.string());
  const char* userAudit = std::getenv("LD_AUDIT");
  std::string majors = ",";
  for (const uint64_t major : installedLlvmMajors())
    majors += std::to_string(major) + ",";

  auto& variables = invocation.environment;
  if (userAudit == nullptr || !contains(userAudit, audit.native()))
    variables["LD_AUDIT"] = audit.string() + (userAudit ? ":" + std::string(userAudit) : "");
  variables[environment::preload] = libraryDirectory() / "libpasstrace-preload.so";
  variables[environment::llvmMajors] = majors;
  variables[environment::directory] = directory;
  variables[environment::runFile] = runFile;
}

/// A process that was killed, or left by `_exit`, leaves its last records in tails.
void sealDeadProcesses(const fs::path& directory) {
  for (const auto& [file, tails] : format::listRecording(directory).processes)
    if (!tails.empty() && !isAlive(format::ProcessFile(file, tails)))
      format::sealProcess(file, tails);
}

} // namespace

RecordResult record(const RecordRequest& request) {
  RecordResult result;
  Invocation invocation = request.invocation;
  fs::path directory;
  std::optional<format::ActiveRun> activeRun;
  try {
    directory = format::startRecording(request.output);
    addRecordingVariables(invocation, directory, activeRun.emplace(directory).path());
  } catch (const format::WouldDestroy&) {
    throw;
  } catch (const std::exception& problem) {
    result.failure = std::string(problem.what()) + "; nothing was recorded";
    result.outcome = run(request.invocation);
    return result;
  }

  result.outcome = run(invocation);
  try {
    activeRun->finish(result.outcome.status, result.outcome.signal);
    sealDeadProcesses(directory);
    if (const std::string cause = format::readRunFile(activeRun->path()).failure; !cause.empty())
      result.failure = cause + "; the recording is incomplete";
  } catch (const std::exception& problem) {
    result.failure = std::string(problem.what()) + "; the recording is incomplete";
  }
  return result;
}

std::vector<uint64_t> installedLlvmMajors() {
  constexpr std::string_view prefix = "libpasstrace-llvm-";
  std::vector<uint64_t> majors;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(libraryDirectory(), ignored))
    if (const std::string name = entry.path().stem(); name.starts_with(prefix))
      if (const std::optional<uint64_t> major = parseUnsigned(name.substr(prefix.size())))
        majors.push_back(*major);
  std::ranges::sort(majors);
  return majors;
}

} // namespace passtrace
