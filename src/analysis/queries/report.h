#pragma once

#include "analysis/queries/gpu_kernels.h"
#include "analysis/queries/growth.h"
#include "analysis/queries/ranking.h"

#include <set>

namespace passtrace {

/// One finding, in the words that a terminal and the viewer both show.
struct Statement {
  struct Command {
    std::string purpose;
    std::string line;
  };
  /// "Failed", "Unfinished", "Running" or "Growth".
  std::string label;
  std::string text;
  /// What the compiler said.
  std::vector<std::string> diagnostics;
  std::vector<std::string> notes;
  std::vector<Command> commands;
  /// The step to look at, and the full name of its unit, which `text` may shorten.
  std::optional<uint64_t> step;
  std::string unitName;
};

/// A step that failed, or that was running when its process stopped, or still is.
struct Problem {
  enum Kind : uint8_t { Failed, Unfinished, Running };
  Kind kind{};
  /// Empty for a process that stopped between steps, or because of the recorder.
  std::optional<uint64_t> step;
  std::string pass;
  std::string unit;
  std::string breadcrumb;
  std::string file;
  std::string tool;
  std::string phase;
  bool hasInputIr = false;
  RecorderPart recorderPart{};
  /// Where the recorder is the cause, the step that it was recording, if any.
  std::optional<uint64_t> openStep;
  /// How long an unfinished step had run when it was last seen.
  std::optional<uint64_t> timeSoFar;
  /// How much the heap grew from the step's start to the last record, and where it then stood.
  std::optional<int64_t> heapGrowth;
  std::optional<uint64_t> heapAtEnd;
  std::vector<std::string> diagnostics;
  /// The verifier that stopped the compile, where `step` is the one that left the IR invalid.
  std::optional<uint64_t> noticedBy;
  /// Set where the process's status is all that shows a failure.
  std::optional<uint64_t> exitStatus;
  /// Filled in by `reportProblems`.
  Statement statement;
};

/// The processes that a total covers.
struct Coverage {
  uint64_t processes = 0;
  std::set<std::string> tools;
};

struct Report {
  size_t processes = 0;
  uint64_t steps = 0;
  uint64_t versions = 0;
  uint64_t bytes = 0;
  /// How many processes each tool had.
  std::map<std::string, uint64_t> tools;
  /// The processes' lifetimes, summed, and the recorder's part of that.
  std::optional<uint64_t> time;
  std::optional<uint64_t> recorderTime;
  /// The part of `time` that processes of one thread spent off the CPU.
  std::optional<uint64_t> waited;
  /// Summed, with the highest peak of any one process.
  std::optional<MemoryUse> memory;
  /// That peak, or the top of the heap curve of a process that stopped before it gave its totals.
  std::optional<uint64_t> peakHeap;
  std::optional<uint64_t> codeSize;
  Coverage timeCoverage;
  Coverage waitCoverage;
  Coverage memoryCoverage;
  Coverage codeCoverage;
  /// What times count, for each process. Empty stands for nanoseconds.
  std::set<std::string> clocks;
  /// A process did not finish, so time and memory are lower bounds.
  bool atLeast = false;
  /// How the recorded commands ended, where that was not with status 0.
  std::vector<std::string> outcomes;

  Ranking phases;
  Ranking passes;
  Ranking units;
  /// The same in two parts. Each has the total of both.
  Ranking functions;
  Ranking modules;
  Ranking files;
  Ranking hungryPasses;
  Ranking growingPasses;
  Ranking headers;
  Ranking templates;
  Ranking constants;
  Ranking concepts;
  /// Only where rustc ran.
  Ranking generics;
  std::vector<BlowUp> blowUps;

  std::vector<GpuKernel> kernels;

  /// In order of step.
  std::vector<Problem> problems;
  /// Filters, losses and all else that keeps the recording from being the whole story.
  std::vector<Caveat> caveats;
};

Report makeReport(const Recording& recording, size_t rowsPerTable);

void writeJson(Json& json, const Statement::Command& command);
void writeJson(Json& json, const Statement& statement);
void writeJson(Json& json, const Problem& problem);
void writeJson(Json& json, const Caveat& caveat);
void writeJson(Json& json, const Report& report);

Problem problemOfStep(const Process& process, StepIndex index);
/// The innermost steps that failed or did not finish.
std::vector<Problem> findProblems(const Process& process);
/// Those or, without any, an exit with an error. Each has its statement.
std::vector<Problem> reportProblems(const Recording& recording, const Process& process);

} // namespace passtrace
