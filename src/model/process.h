#pragma once

#include "format/process_file.h"
#include "format/records.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace passtrace {

/// A step's number in the whole recording, from 1.
enum class StepId : uint64_t {};

/// A step's place in `Process::steps`.
using StepIndex = uint32_t;
constexpr StepIndex noStep = UINT32_MAX;

/// A point in a process's history: how many of `Process::changes` have happened.
enum class Moment : uint32_t {};

std::string_view nameOf(Level level);
std::string_view nameOf(StepStatus status);
std::string_view nameOf(ChangeKind kind);

struct Pass {
  std::string name = "(lost)";
  std::string pipelineName;
  std::string pipelineText;
  Level level{};
  bool container = false;
};

struct Unit {
  UnitId parent{};
  std::string kind;
  /// The first name. See `Process::nameAt`.
  std::string name = "(lost)";
  std::vector<std::pair<Moment, std::string>> renames;
  Level level{};
  bool isSymbol = false;
  bool isPart = false;
  bool isFile = false;
  std::vector<UnitId> members;
  /// Indexes into `Process::changes`, ascending.
  std::vector<uint32_t> changes;
};

struct Step {
  PassId pass{};
  UnitId unit{};
  StepIndex parent = noStep;
  /// An index into `Process::threads`.
  uint32_t thread = 0;
  /// Nanoseconds from the process's start. See `atLeast`.
  uint64_t start = 0;
  uint64_t end = 0;
  /// Without nested steps and the recorder's own time.
  uint64_t self = 0;
  /// Time off the CPU, without nested steps.
  uint64_t waited = 0;
  /// Without nested steps, except in the peak.
  MemoryUse memory;
  Moment before{};
  Moment after{};
  uint16_t depth = 0;
  StepStatus status = StepStatus::Unfinished;
  bool timed : 1 = false;
  bool hasMemory : 1 = false;
  /// It did not finish. Its times and memory are what it had used when it was last seen.
  bool atLeast : 1 = false;
  bool irWatched : 1 = false;
  bool skipped : 1 = false;
  /// Either can hold for a step that was not watched.
  bool inputKnown : 1 = false;
  bool outputKnown : 1 = false;
  /// Whether the step itself changed IR, and whether a step nested in it did.
  bool changedItself : 1 = false;
  bool changedInside : 1 = false;

  /// These are empty where the value was not measured.
  std::optional<uint64_t> duration() const {
    return timed ? std::optional(end - start) : std::nullopt;
  }
  std::optional<uint64_t> selfTime() const { return timed ? std::optional(self) : std::nullopt; }
  std::optional<MemoryUse> memoryUse() const {
    return hasMemory ? std::optional(memory) : std::nullopt;
  }
  std::optional<bool> changed() const {
    const bool known = changedItself || (irWatched && status != StepStatus::Unfinished);
    return known ? std::optional<bool>(changedItself) : std::nullopt;
  }
};

struct Change {
  UnitId unit{};
  /// The step that made it. None for `Seen`, and for a change between steps.
  StepIndex step = noStep;
  uint32_t version = 0;
  uint32_t size = 0;
  ChangeKind kind{};
};

struct Phase {
  std::string name;
  uint32_t thread = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  /// How many other phases were open on the thread at its start.
  uint32_t depth = 0;
  bool finished = false;
  std::optional<MemoryUse> memory;
};

/// Whether a thread was in the recorder's own code when its process stopped.
enum class RecorderPart : uint8_t {
  None,
  /// A kill happened to land there.
  Interrupted,
  /// It crashed or was stuck there.
  Cause,
};

struct ThreadInfo {
  uint32_t stream = 0;
  uint64_t systemId = 0;
  std::string name;
  /// The thread's steps, by the ordinal of a `StepRef` less 1. It stops at a lost chunk.
  std::vector<StepIndex> steps;
  RecorderPart recorderPart{};
};

struct HeapSample {
  uint64_t time = 0;
  uint64_t liveBytes = 0;
};

struct Counter {
  std::string name;
  UnitId unit{};
  int64_t value = 0;
};

struct Diagnostic {
  StepIndex step = noStep;
  std::string severity;
  std::string text;
};

enum class ProcessState : uint8_t { Finished, Running, Stopped };

/// All that one process recorded in its events lane.
struct Process {
  /// Its place in the recording.
  size_t index = 0;
  uint64_t firstStepId = 1;

  std::string tool = "(unknown)";
  uint32_t pid = 0;
  std::vector<std::string> command;
  std::string directory;
  std::string host;
  std::string user;
  uint64_t startUnixNs = 0;
  /// The time of the last record or, if it did not finish, when it was last seen alive.
  uint64_t end = 0;
  ProcessState state = ProcessState::Stopped;
  /// Reading stopped at the end of a step. See `loadOneStep`.
  bool isReadInPart = false;
  /// Totals, with the live heap at exit as growth. If it did not finish, those so far.
  std::optional<MemoryUse> memory;
  std::map<std::string, std::string, std::less<>> properties;

  /// These two are indexed by id, and every id that the process holds is in range.
  std::vector<Pass> passes{1};
  std::vector<Unit> units{Unit{.name = ""}};
  /// In order of start, so a parent comes before its children.
  std::vector<Step> steps;
  std::vector<Change> changes;
  std::vector<ThreadInfo> threads;
  std::vector<Phase> phases;
  std::vector<HeapSample> heap;
  std::vector<Counter> counters;
  std::vector<Diagnostic> diagnostics;
  std::vector<Caveat> caveats;

  const Pass& pass(PassId id) const { return passes[static_cast<size_t>(id)]; }
  const Unit& unit(UnitId id) const { return units[static_cast<size_t>(id)]; }
  StepId idOf(StepIndex step) const { return static_cast<StepId>(firstStepId + step); }
  Moment lastMoment() const { return static_cast<Moment>(changes.size()); }
  /// Empty if it was not recorded.
  std::string_view property(std::string_view key) const;

  /// The unit whose symbol and IR stand for this one: a loop's function, or else itself.
  UnitId ownerOf(UnitId id) const;
  const std::string& nameAt(UnitId id, Moment moment) const;
  /// The name of the step's unit, or of that unit's owner, when the step began.
  const std::string& symbolOf(const Step& step) const;
  /// `function @f`
  std::string labelAt(UnitId id, Moment moment) const;
  /// `module a.c > function @f > loop %for.cond`
  std::string breadcrumbAt(UnitId id, Moment moment) const;
  /// The input that a unit belongs to, or the process's own for `UnitId::None`. Empty if unknown.
  std::string_view fileOf(UnitId id) const;

  /// Only the recorder knows where a process ran.
  bool isImported() const { return directory.empty(); }
  /// When it read its sources, or 0 if that is not known.
  uint64_t compiledUnixNs() const { return isImported() ? 0 : startUnixNs; }

  /// The unit's last change before `moment`, or null.
  const Change* changeAt(UnitId id, Moment moment) const;
  /// Whether `step` is `ancestor` or is nested in it.
  bool isWithin(StepIndex step, StepIndex ancestor) const;
  /// The step that a record in another lane refers to, or `noStep`.
  StepIndex resolve(format::StepRef ref) const;
};

} // namespace passtrace
