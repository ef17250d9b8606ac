#pragma once

// The lineage lane: which line of IR came from which. It holds numbers only.

#include "format/ir_text.h"

namespace passtrace {

/// How a line stands to the one that it came from.
enum class Relation : uint8_t {
  /// The same object in the compiler, for lines that have no id to say so.
  Same,
  /// The other's uses were handed to this line, which may be the older of the two. With no line,
  /// they were handed to a constant.
  Replaces,
  CopyOf,
  /// A vector instruction that does the other's work.
  Widens,
  /// One of several that were made in the other's place.
  PartOf,
  /// MIR from LLVM IR.
  SelectedFrom,
  /// Assembly from MIR.
  EmittedFrom,
  /// LLVM IR from MLIR.
  TranslatedFrom,
  /// A store to a stack slot, or a load from one, of the value that the other defines.
  Spills,
  Reloads,
  /// It stands for no earlier line, as a prologue does. The other is none.
  MadeFromNothing,
};

enum class Evidence : uint8_t {
  /// The compiler was seen to do it.
  Observed,
  /// It follows from what the lines say, and nothing else fits.
  Inferred,
  /// One of several that fit.
  Candidate,
};

} // namespace passtrace

namespace passtrace::format {

/// With `version` 0, `line` is a `LineId`. Otherwise it is a line's place in that version, from 0.
struct LineRef {
  UnitId unit{};
  uint32_t version = 0;
  uint32_t line = 0;
};

/// The step that made the link is the one that added `to`, or for `Replaces` the one that made
/// `version` of the unit of `from`.
struct LinkRecord {
  using Kind = RecordKind<Lane::Lineage, 1>;
  Relation relation{};
  LineRef to;
  LineRef from;
  Evidence evidence{};
  uint32_t version = 0;
  auto fields() {
    return std::tie(relation, to.unit, to.line, from.unit, from.line, version, to.version,
                    from.version, evidence);
  }
};

} // namespace passtrace::format
