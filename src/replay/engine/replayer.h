#pragma once

#include "model/recording.h"
#include "replay/engine/kept_inputs.h"
#include "replay/engine/monitor.h"
#include "support/files.h"
#include "support/subprocess.h"

#include <optional>

namespace passtrace {

/// How a replay differs from the compile that was recorded.
struct ReplayChanges {
  /// In place of the recorded program.
  std::optional<std::string> compiler;
  /// Options of LLVM or MLIR themselves. They get `-mllvm`, or whatever the compiler needs.
  Words libraryOptions;
  /// Added to the command as they are.
  Words arguments;
  /// In place of the recorded arguments.
  std::optional<Words> command;
  /// For the recorder and the pass gate.
  std::map<std::string, std::optional<std::string>> environment;
  bool keepIr = true;
  bool lineage = false;
  /// When to give up. By default, many times what the compile took.
  std::optional<uint64_t> seconds;
  ReplayProgress progress;

  /// The compiler will do as it did. Only what is recorded of that may differ.
  bool leavesCompileAlone() const;
};

struct ReplayRun {
  /// With all that the compiler printed.
  Outcome outcome;
  bool timedOut = false;
  /// The objects and other results that it wrote. They last as long as the Replayer.
  std::vector<std::filesystem::path> outputs;
};

/// The user stopped a replay. It is not an Error, after which callers go on to the next compile.
class ReplayInterrupted : public std::runtime_error {
public:
  ReplayInterrupted() : std::runtime_error("the replay was interrupted") {}
};

/// "clang on a.c", for messages.
std::string describeCompile(const Process& process);

/// Runs one recorded process again, on the inputs that its recording keeps. The compiler sees those
/// at their old paths, and all that it writes goes to a temporary folder. It runs a program that
/// the recording names, so call `requireConsent` first.
class Replayer {
public:
  /// Throws an Error that says why, if the process cannot be replayed.
  Replayer(const Recording& recording, const Process& process);

  const KeptInputs& inputs() const { return inputs_; }

  /// Records it into `output`, which then holds one process. A compile that was killed is stopped
  /// once it has reached the same steps, unless something was changed.
  ReplayRun run(const ReplayChanges& changes, const std::filesystem::path& output);

private:
  Words commandFor(const ReplayChanges& changes) const;
  void layOutInputs(const std::filesystem::path& folder) const;

  const format::ProcessFile& file_;
  const Process& process_;
  KeptInputs inputs_;
  TemporaryDirectory scratch_;
  size_t runs_ = 0;
};

} // namespace passtrace
