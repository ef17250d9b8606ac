#pragma once

// All that a compile's dumps showed, without their text. Which step made which change is decided
// from this at the end, since only the whole series tells which flags made it.

#include "import/compile.h"

#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace passtrace::importers {

/// How a unit in a dump compares with the last dump that showed it.
enum class Difference : uint8_t { None, Numbering, Code, First, Gone };

struct Sighting {
  UnitId unit{};
  uint32_t version = 0;
  uint32_t size = 0;
  Difference difference{};
  /// It is printed by itself, with all that is in it. The units in it that are as they were get no
  /// sighting of their own.
  bool outermost : 1 = false;
  /// The dump just before showed it too, from the same outermost unit.
  bool followsItself : 1 = false;
  /// Something that has no dump may have made the difference, or may hide one.
  bool doubtful : 1 = false;
  /// Any pass in its module may change it, as with LLVM's globals and declarations.
  bool shared : 1 = false;
  /// The dump's own step makes the unit that it runs on, as instruction selection does.
  bool createdByStep : 1 = false;
  /// It refers to other symbols than it did, as it would after inlining.
  bool symbolsDiffer : 1 = false;
  /// Part of the text is from earlier dumps.
  bool sizeUnknown : 1 = false;
  /// It changed, but the text does not show reliably in which lines.
  bool linesUnknown : 1 = false;
};

struct Dump {
  enum Kind : uint8_t {
    Before,
    After,
    /// The compiler says that the pass changed nothing.
    Unchanged,
    /// IR at a point that belongs to no pass.
    Between,
    PhaseEnd,
  };
  Kind kind{};
  StepStatus status = StepStatus::Ok;
  /// A pass may have changed what the dump does not show.
  bool partial = false;
  /// A pass that gets no dump may have run since the last one.
  bool followsHiddenPass = false;
  /// It shows a whole LLVM module, whatever the pass ran on.
  bool showsModule = false;
  PassId pass{};
  UnitId unit{};
  /// The name of a phase. See `Compile::addText`.
  uint32_t text = 0;
  /// The end of its own in `DumpSeries::sightings`.
  uint32_t sightingsEnd = 0;
};

/// How a log ends.
struct Ending {
  bool early = false;
  /// Of the step that was running then.
  StepStatus status = StepStatus::Unfinished;
  /// It is cut inside a banner, so the pass before that one had ended.
  bool inBanner = false;
  /// The pass that a stack dump names, or a stand-in.
  PassId pass{};
  bool passIsNamed = false;
  UnitId unit{};
  std::vector<std::string> errors;
};

struct DumpSeries {
  std::deque<Dump> dumps;
  std::deque<Sighting> sightings;
  /// By the index of the dump.
  std::multimap<uint32_t, std::string> errors;
  /// Passes that get no dump may have changed these, and what they share.
  std::unordered_set<UnitId> filteredUnits;
  /// Until this dump, an MLIR unit may stand for several operations that have its name.
  std::unordered_map<UnitId, uint32_t> ambiguousUntil;
  /// Other passes may have run unseen just before these.
  std::unordered_set<PassId> passesAfterHidden;
  /// The compiler dumps every pass, or every one that changes something.
  bool hasEveryPass = false;
  /// A dump before a pass and none after it means no change.
  bool afterOnlyIfChanged = false;
  Ending ending;

  auto sightingsOf(size_t dump) const {
    return std::ranges::subrange(sightings.begin() + (dump == 0 ? 0 : dumps[dump - 1].sightingsEnd),
                                 sightings.begin() + dumps[dump].sightingsEnd);
  }
};

} // namespace passtrace::importers
