#pragma once

// Which IR belongs to a step, and its text.

#include "model/ir_printer.h"
#include "model/recording.h"

namespace passtrace {

enum class Side : uint8_t { Before, After };

inline Moment momentOf(const Step& step, Side side) {
  return side == Side::Before ? step.before : step.after;
}

/// The units whose text is the step's own IR: the unit, a loop's function or a group's members.
/// Where one does not exist on that side, a unit with the same symbol stands in for it, as the
/// LLVM function does before instruction selection. Those with no IR there are left out.
std::vector<UnitId> unitsToShow(const Process& process, StepIndex step, Side side);

/// The unit that a user means by `name` at one side of a step, or none if it has no IR there.
/// Throws an Error if the name is unknown, or fits several functions. `level` may name one.
UnitId findUnitAt(const Process& process, StepIndex step, Side side, std::string_view name,
                  std::string_view level = {});

/// The outermost unit around this one that has IR: its module.
UnitId outermostWithIr(const Process& process, UnitId unit, Moment moment);

/// Why some of the process's IR was not kept.
std::string whyNoIr(const Process& process);

/// Throws an Error that says why, unless the IR at this side of the step is known.
void requireIr(const Process& process, StepIndex step, Side side);

struct ShowRequest {
  Side side = Side::After;
  /// In place of the step's own unit.
  std::optional<std::string> unit;
  bool wholeModule = false;
  /// With the types, attribute groups and metadata that the text refers to.
  bool definitions = false;
  /// As `IrPrinter::printJoined` gives it.
  bool joined = false;
  /// Constants with more elements lose their data.
  std::optional<uint64_t> elementLimit;
  /// The unit's IR at the level of this name, in place of the step's.
  std::string level;
};

/// Empty if the unit does not exist at that side of the step.
IrText showStep(IrStore& store, StepIndex step, const ShowRequest& request);
/// It heeds only how the request wants them printed.
IrText showUnits(IrStore& store, std::span<const UnitId> units, Moment moment,
                 const ShowRequest& request);

/// ".ll", ".mir", ".mlir".
std::string_view extensionFor(Level level);

/// A `filter-` property as the option that set it.
std::string filterOption(std::string_view key, std::string_view value);

} // namespace passtrace
