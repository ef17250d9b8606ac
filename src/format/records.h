#pragma once

// The records of the events and IR lanes. `fields` lists what is stored, in order. The format grows
// by new tags and by new fields at the end, whose default is zero.

#include "format/layout.h"

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

namespace passtrace {

/// These count from 1 within a process. 0 means none.
enum class PassId : uint32_t { None };
enum class UnitId : uint32_t { None };
enum class FragmentId : uint32_t { None };

enum class Level : uint8_t { Other, Frontend, Llvm, Mir, Mlir, Halide, Gpu, Hlo, Asm };
enum class StepStatus : uint8_t { Ok, Failed, Unfinished };

/// `Seen` is the first sight of a unit, or a change that no recorded step can be blamed for.
/// `Earlier` is no change, and the model has none: it gives the unit's last change its version,
/// where only a later one showed that the IR was wanted.
enum class ChangeKind : uint8_t { Seen, Changed, Created, Renamed, Deleted, Earlier };

/// Heap use. Counts are what was asked for; growth and peak are what the allocator set aside.
struct MemoryUse {
  uint64_t allocations = 0;
  uint64_t bytes = 0;
  int64_t growth = 0;
  /// The highest that the heap stood above its level at the start.
  uint64_t peak = 0;
};

} // namespace passtrace

namespace passtrace::format {

/// Names a step across threads: the `ordinal`th that its stream began. Both count from 1.
struct StepRef {
  uint32_t stream = 0;
  uint32_t ordinal = 0;
};

template <Lane InLane, uint32_t Tag> struct RecordKind {
  static constexpr Lane lane = InLane;
  static constexpr uint32_t tag = Tag;
};

struct ProcessRecord {
  using Kind = RecordKind<Lane::Events, 1>;
  /// The program's name, such as "clang-22".
  std::string_view tool;
  uint32_t pid = 0;
  std::vector<std::string_view> command;
  std::string_view directory;
  std::string_view host;
  std::string_view user;
  /// With the host and pid, tells whether this very process is still running.
  uint64_t startTicks = 0;
  auto fields() { return std::tie(tool, pid, command, directory, host, user, startTicks); }
};

/// The process ended by itself. `memory` is its total, with the live heap as growth.
struct ProcessEndRecord {
  using Kind = RecordKind<Lane::Events, 2>;
  bool hasMemory = false;
  MemoryUse memory;
  auto fields() {
    return std::tie(hasMemory, memory.allocations, memory.bytes, memory.growth, memory.peak);
  }
};

/// A fact about the process. See `property` below for the keys that queries know.
struct PropertyRecord {
  using Kind = RecordKind<Lane::Events, 3>;
  std::string_view key;
  std::string_view value;
  auto fields() { return std::tie(key, value); }
};

namespace property {
/// The main input. A module's own name takes precedence for the steps in it.
constexpr std::string_view file = "file";
/// The compiler's library and version, such as "LLVM 22.1.8".
constexpr std::string_view compiler = "compiler";
constexpr std::string_view target = "target";
/// The GPU that a device compile is for, such as "gfx942".
constexpr std::string_view device = "device";
/// The LLVM pipelines that ran, as `opt -passes=` takes them.
constexpr std::string_view pipeline = "pipeline";
/// "none" when no IR was asked for.
constexpr std::string_view ir = "ir";
/// Keys that start with this name a filter that limited which IR was kept.
constexpr std::string_view filterPrefix = "filter-";
/// What time counts, where that is not nanoseconds: "cycles", "instructions", "none".
constexpr std::string_view clock = "clock";
} // namespace property

/// Names the stream that holds it.
struct ThreadRecord {
  using Kind = RecordKind<Lane::Events, 4>;
  uint64_t systemId = 0;
  std::string_view name;
  auto fields() { return std::tie(systemId, name); }
};

struct PassRecord {
  using Kind = RecordKind<Lane::Events, 5>;
  PassId id{};
  /// As in the compiler's dump banners: "InstCombinePass".
  std::string_view name;
  /// As in a pipeline: "instcombine".
  std::string_view pipelineName;
  Level level{};
  /// A pass manager or adaptor, which only runs other passes.
  bool container = false;
  /// The pass with its options, as pipeline text.
  std::string_view pipelineText;
  auto fields() { return std::tie(id, name, pipelineName, level, container, pipelineText); }
};

namespace unit_kind {
/// The frontend's units, which `top` ranks by themselves.
constexpr std::string_view header = "header";
constexpr std::string_view instantiation = "template";
} // namespace unit_kind

struct UnitRecord {
  using Kind = RecordKind<Lane::Events, 6>;
  enum Flags : uint32_t {
    /// The name is a symbol: breadcrumbs write it after `@`, and people see it demangled.
    Symbol = 1,
    /// A piece of its parent, such as a loop. The parent gives it its symbol and its IR.
    Part = 2,
    /// The name is the file that the steps inside this unit belong to.
    File = 4,
  };
  UnitId id{};
  UnitId parent{};
  /// "module", "function", "loop", "func.func".
  std::string_view kind;
  std::string_view name;
  Level level{};
  uint32_t flags = 0;
  /// For a group with no IR of its own, such as a call-graph cycle.
  std::vector<UnitId> members;
  auto fields() { return std::tie(id, parent, kind, name, level, flags, members); }
};

struct StepBeginRecord {
  using Kind = RecordKind<Lane::Events, 7>;
  enum Flags : uint32_t {
    /// The unit's IR is known before and after this step, so no change means unchanged.
    IrWatched = 1,
    /// The pass was not run, as on an `optnone` function.
    Skipped = 2,
    /// The times only put the step in order.
    Untimed = 4,
    /// For a step that is not watched: the IR is known before it, or after it, as in a log with
    /// dumps on one side of each pass.
    InputKnown = 8,
    OutputKnown = 16,
  };
  PassId pass{};
  UnitId unit{};
  /// Steps open on this stream. It keeps the nesting right after a lost chunk.
  uint32_t depth = 0;
  uint32_t flags = 0;
  /// Set when the parent runs on another thread.
  StepRef parent;
  auto fields() { return std::tie(pass, unit, depth, flags, parent.stream, parent.ordinal); }
};

struct StepEndRecord {
  using Kind = RecordKind<Lane::Events, 8>;
  /// As in the step's begin record.
  uint32_t depth = 0;
  StepStatus status{};
  /// Time that the recorder took during this step, outside its nested steps.
  uint64_t overheadNs = 0;
  bool hasMemory = false;
  /// Leaves out nested steps, except in the peak.
  MemoryUse memory;
  /// Time that the thread spent off the CPU during this step, outside its nested steps.
  uint64_t waitedNs = 0;
  auto fields() {
    return std::tie(depth, status, overheadNs, hasMemory, memory.allocations, memory.bytes,
                    memory.growth, memory.peak, waitedNs);
  }
};

/// The innermost open step on this stream did something to a unit.
struct ChangeRecord {
  using Kind = RecordKind<Lane::Events, 9>;
  UnitId unit{};
  ChangeKind kind{};
  /// The unit's version from now on. 0 for a deletion, and where the IR was not kept.
  uint32_t version = 0;
  /// Instructions, or lines of text.
  uint32_t size = 0;
  /// For `Renamed`.
  std::string_view newName;
  /// Set when the step that made the change runs on another thread.
  StepRef step;
  auto fields() { return std::tie(unit, kind, version, size, newName, step.stream, step.ordinal); }
};

struct PhaseBeginRecord {
  using Kind = RecordKind<Lane::Events, 10>;
  std::string_view name;
  /// How long before this record the phase began.
  uint64_t earlierNs = 0;
  /// The phase may last to the end of its thread or process without an end record.
  bool openEnded = false;
  auto fields() { return std::tie(name, earlierNs, openEnded); }
};

/// Ends the newest open phase of this name: on this stream if there is one, else on any.
struct PhaseEndRecord {
  using Kind = RecordKind<Lane::Events, 11>;
  std::string_view name;
  bool hasMemory = false;
  MemoryUse memory;
  auto fields() {
    return std::tie(name, hasMemory, memory.allocations, memory.bytes, memory.growth, memory.peak);
  }
};

struct HeapRecord {
  using Kind = RecordKind<Lane::Events, 12>;
  uint64_t liveBytes = 0;
  auto fields() { return std::tie(liveBytes); }
};

/// A measurement of a unit, or of the process. Values with the same name and unit add up.
struct CounterRecord {
  using Kind = RecordKind<Lane::Events, 13>;
  std::string_view name;
  UnitId unit{};
  int64_t value = 0;
  auto fields() { return std::tie(name, unit, value); }
};

namespace counter {
/// Bytes of machine code: of a function, or of an object when the unit is a module or none.
constexpr std::string_view codeSize = "code_size";
/// Nanoseconds that the recorder itself took.
constexpr std::string_view recorderTime = "recorder_ns";
} // namespace counter

/// What the compiler said during the innermost open step.
struct DiagnosticRecord {
  using Kind = RecordKind<Lane::Events, 14>;
  /// "error", "warning", "note".
  std::string_view severity;
  std::string_view text;
  auto fields() { return std::tie(severity, text); }
};

/// Something was lost, assumed or not measured. `report` shows each one.
struct CaveatRecord {
  using Kind = RecordKind<Lane::Events, 15>;
  /// A stable name, such as "memory_not_counted".
  std::string_view name;
  std::string_view explanation;
  uint64_t count = 1;
  auto fields() { return std::tie(name, explanation, count); }
};

/// A piece of text, stored once. ir_text.h describes the body. In the IR lane, ids are stored as
/// the distance from the previous fragment or definition of the stream.
struct FragmentRecord {
  using Kind = RecordKind<Lane::Ir, 1>;
  int64_t idDelta = 0;
  std::string_view body;
  auto fields() { return std::tie(idDelta, body); }
};

/// Where a definition goes in a module's text. A reference to an `Attributes` or a `Metadata`
/// definition prints as `#N` or `!N`; the others share their id with a fragment.
enum class Section : uint8_t { Types, Comdats, Attributes, Metadata };
constexpr size_t sectionCount = 4;

/// What a name in the IR stands for.
struct DefinitionRecord {
  using Kind = RecordKind<Lane::Ir, 2>;
  int64_t idDelta = 0;
  Section section{};
  FragmentId pattern{};
  std::string_view arguments;
  /// It replaces an earlier one, of any stream, from the next version in this stream on.
  bool replaces = false;
  auto fields() { return std::tie(idDelta, section, pattern, arguments, replaces); }
};

/// Version 1 starts from nothing; each later one edits the one before. See ir_text.h.
struct VersionRecord {
  using Kind = RecordKind<Lane::Ir, 3>;
  UnitId unit{};
  uint32_t version = 0;
  std::string_view edits;
  auto fields() { return std::tie(unit, version, edits); }
};

} // namespace passtrace::format
