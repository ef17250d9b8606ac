#include "capture/launch/record.h"
#include "analysis/queries/totals.h"
#include "analysis/queries/unrecorded.h"
#include "capture/launch/tracy.h"
#include "capture/recorder/environment.h"
#include "cli/command.h"
#include "cli/output.h"
#include "format/run_notes.h"
#include "support/text.h"

#include <algorithm>
#include <csignal>

namespace passtrace::cli {
namespace {

constexpr size_t causesShown = 20;

/// A build that recorded nothing should not pass in silence.
void warnOfNothing(const std::vector<Caveat>& causes) {
  std::string text = "nothing was recorded";
  for (size_t i = 0; i < std::min(causes.size(), causesShown); ++i)
    text += (i == 0 ? ": " : "; ") + printable(causes[i].explanation);
  if (causes.size() > causesShown)
    text += "; `passtrace report --json` lists the rest";
  printWarning(text);
}

void warnOfMissed(const format::RunFile& run) {
  std::vector<Caveat> missed = explainMissed(run);
  for (size_t i = 0; i < std::min(missed.size(), causesShown); ++i)
    printWarning(printable(missed[i].explanation));
  if (missed.size() > causesShown)
    printWarning("more compiles were not recorded; `passtrace report --json` lists them all");
}

void warnOfUnrecorded(const std::string& path, std::span<const std::string> command,
                      RecordResult result) try {
  if (!result.recordedAny) {
    if (result.outcome.status == 0 || std::ranges::any_of(result.run.missed, [](const auto& entry) {
          return !entry.first.compiler.empty();
        }))
      warnOfNothing(explainEmptyRun(result.run, command));
    return;
  }
  // A build that goes on to run its tests in one of these has lost nothing.
  std::erase_if(result.run.missed, [](const auto& entry) {
    const format::MissedCompile& missed = entry.first;
    return missed.compiler.empty() && (missed.cause == format::missed_because::valgrind ||
                                       missed.cause == format::missed_because::debugged ||
                                       missed.cause == format::missed_because::emulated);
  });
  warnOfMissed(result.run);
  const Recording recording(path);
  if (result.outcome.status != 0 || recording.stepCount() != 0)
    return;
  std::vector<Caveat> causes = explainUnrecorded(recording);
  for (const Caveat& caveat : recording.load(0).caveats)
    if (caveat.name == "probe_not_loaded" || caveat.name == "not_recorded")
      causes.push_back(caveat);
  warnOfNothing(causes);
} catch (const std::exception& problem) {
  printWarning(problem.what());
}

void addTotals(const std::string& path) try {
  // One compile's steps are read in a moment, and summing them would add a point to its cost.
  if (const Recording recording(path); recording.processCount() > 1)
    keepTotals(recording);
} catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
  // Queries then read the steps, and report whatever is wrong with the recording.
}

class Record : public Command {
public:
  void declare(Options& options) override {
    options.outputRecording(output_);
    options
        .option("--ir", &ir_, "WHICH",
                "Which IR to keep (default: changed); replay makes it when a query asks")
        .oneOf({"changed", "replay", "none"});
    options.flag("--decisions", decisions_, "Record remarks and rewrite patterns too");
    options.flag("--lineage", lineage_,
                 "Record all that `why` and `spills` need, which otherwise takes a replay");
    options.option("--filter-pass", &passes_, "LIST", "Keep IR only around these passes");
    options.option("--filter-unit", &units_, "LIST", "Keep IR only for these units");
    options.option("--filter-text", &text_, "TEXT", "Keep only MLIR that contains this text");
    options.flag("--filter-top-level", topLevelOnly_, "Keep MLIR only around top-level passes");
    options.flag("--tracy", tracy_, "Also stream to the Tracy profiler, on loopback");
    options.option("--tracy-library", &tracyLibrary_, "FILE",
                   "The libTracyClient.so to use; implies --tracy");
    options.trailingCommand(command_, "A compiler, or a build that runs compilers");
  }

  int run() override {
    RecordRequest request{output_, {command_}};
    auto& variables = request.invocation.environment;
    variables[environment::ir] = ir_;
    variables[environment::decisions] = decisions_ ? std::optional("1") : std::nullopt;
    variables[environment::lineage] = lineage_ ? std::optional("1") : std::nullopt;
    variables[environment::filterPass] = passes_;
    variables[environment::filterUnit] = units_;
    variables[environment::filterText] = text_;
    variables[environment::filterTopLevel] = topLevelOnly_ ? std::optional("1") : std::nullopt;
    if (tracy_ || tracyLibrary_)
      streamToTracy(request.invocation,
                    tracyLibrary_ ? std::filesystem::path(*tracyLibrary_) : findTracyClient());

    const RecordResult result = record(request);
    // Nothing that goes wrong with our own messages may change the exit status.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    if (!result.outcome.startFailure.empty())
      printError(result.outcome.startFailure);
    else if (!result.failure.empty())
      printWarning(result.failure);
    if (result.outcome.startFailure.empty() &&
        (result.failure.empty() || !result.run.missed.empty()))
      warnOfUnrecorded(output_, command_, result);
    // Whoever interrupts a build should not have to wait.
    if (result.recordedAny && result.failure.empty() && !result.outcome.signal)
      addTotals(output_);
    return exitLike(result.outcome);
  }

private:
  std::string output_;
  std::string ir_ = "changed";
  bool decisions_ = false;
  bool lineage_ = false;
  std::optional<std::string> passes_;
  std::optional<std::string> units_;
  std::optional<std::string> text_;
  bool topLevelOnly_ = false;
  bool tracy_ = false;
  std::optional<std::string> tracyLibrary_;
  std::vector<std::string> command_;
};

const Registration<Record> registration({"record",
                                         "Run a command and record every compiler that it starts",
                                         "passtrace record -- clang-22 -O2 -c main.c"});

} // namespace
} // namespace passtrace::cli
