#pragma once

#include "format/gpu_records.h"
#include "gpu/markers/table.h"
#include "gpu/report/conflict.h"
#include "gpu/report/race.h"
#include "model/recording.h"

/// What `gpu report` shows. A dispatch is one process of a recording, and each of its waves is a
/// thread whose scopes and points are steps. Times are in the unit that `Dispatch::clock` names. An
/// empty optional was not measured.
namespace passtrace::gpu {

/// "point", "scope", "function", "barrier", "memory_group", "access", "unknown".
std::string_view nameOf(SiteKind kind);

/// A marker that fired, with its totals over all waves.
struct Site {
  uint64_t codeObject = 0;
  uint32_t id = 0;
  SiteKind kind{};
  /// The pass of the steps that stand for it. Address blocks have none.
  PassId pass{};
  std::string name;
  std::string function;
  /// The site, then the calls through which it was inlined. Empty without debug info.
  std::vector<SourceLine> location;
  uint32_t column = 0;
  /// The text of its line, trimmed. Empty if the file was not found.
  std::string source;
  uint64_t count = 0;

  std::optional<ScopeTimeRecord> time;
  std::optional<SkewRecord> skew;
  /// The size of a memory group, or how many accesses of the IR were merged into this one.
  std::optional<uint32_t> operations;

  std::optional<Access> access;
  /// What the figures below are for, and the LLVM that chose them. Empty if that is not known.
  std::vector<EmittedInstruction> instructions;
  std::string backEnd;
  std::optional<uint64_t> activeLanes;
  std::optional<uint64_t> conflictCycles;
  std::optional<Conflict> worstConflict;
  std::optional<CacheLines> lines;
  /// The width of the widest instruction, or else that of the access.
  std::optional<uint32_t> analysedBytes;
  /// They rest on a rule or a width that is not known to hold.
  bool isAssumed = false;
  /// Which one, as a sentence.
  std::string assumption;

  /// The least and the greatest word of its payloads.
  std::optional<std::pair<uint32_t, uint32_t>> values;
};

struct Payload {
  /// An index into `Dispatch::sites`.
  size_t site = 0;
  std::string wave;
  uint64_t time = 0;
  std::vector<uint32_t> words;
};

/// A machine instruction, or all those of one source line, in a hardware trace.
struct HotSpot {
  /// These three are empty for a line.
  std::optional<uint64_t> codeObject;
  std::optional<uint64_t> address;
  std::string instruction;
  std::optional<SourceLine> location;
  std::string source;
  uint64_t hits = 0;
  uint64_t latency = 0;
  uint64_t stall = 0;
  uint64_t idle = 0;
  /// Its part of all instructions' latency, from 0 to 1.
  std::optional<double> share;
  /// Its place among the others, by address, or by file and line.
  size_t order = 0;
};

struct Dispatch {
  /// Its place in the recording.
  size_t process = 0;
  std::string name;
  std::vector<std::string> kernels;
  /// "gfx942". Empty if unknown.
  std::string target;
  /// "cycles", or "instructions" for a run on the CPU, which are not hardware cycles.
  std::string clock;
  uint64_t duration = 0;
  uint64_t waves = 0;
  uint64_t peakWaves = 0;
  /// The waves that sent markers, and the words that they sent.
  uint64_t tracedWaves = 0;
  uint64_t records = 0;

  std::vector<ComputeUnitRecord> computeUnits;
  /// Worst first: by conflict cycles, lines beyond the ideal, time, skew and count.
  std::vector<Site> sites;
  std::vector<LdsRace> races;
  /// By time.
  std::vector<Payload> payloads;
  /// By descending latency.
  std::vector<HotSpot> hotInstructions;
  std::vector<HotSpot> hotLines;
  /// The text of each source file that was found, by the name that locations use.
  std::map<std::string, std::string> sources;
  std::vector<Caveat> caveats;

  /// The mean number of waves that were running.
  double meanWaves() const;
};

/// Empty if the process is not a GPU dispatch.
std::optional<Dispatch> loadDispatch(const Recording& recording, const Process& process);
std::vector<Dispatch> loadDispatches(const Recording& recording);

/// These add a row's fields to an open object.
void writeFields(Json& json, const Site& site, std::string_view clock);
void writeFields(Json& json, const HotSpot& spot);
void writeFields(Json& json, const ComputeUnitRecord& unit);
/// A dispatch's own figures and caveats, without its rows.
void writeFields(Json& json, const Dispatch& dispatch);

void writeJson(Json& json, const EmittedInstruction& instruction);

} // namespace passtrace::gpu
