#pragma once

#include "analysis/queries/step_ir.h"
#include "ir/text_diff.h"
#include "support/json.h"

namespace passtrace {

/// How one unit differs between two moments.
struct UnitDiff {
  /// `function @f`, as it was and as it is. Empty on a side where it does not exist.
  std::string labelBefore;
  std::string labelAfter;
  /// The symbol, as it was last.
  std::string unit;
  ChangeKind kind = ChangeKind::Changed;
  Level level{};
  IrText before;
  IrText after;
  std::vector<ir::DiffLine> lines;

  /// A `Same` line is given with its new numbers.
  const std::string& textOf(const ir::DiffLine& line) const {
    return line.kind == ir::DiffLine::Removed ? before[line.before].text : after[line.after].text;
  }
};

/// A unit at a moment. `UnitId::None` is the empty text.
struct UnitAt {
  UnitId unit{};
  Moment moment{};
};

/// Units that it embeds count as one line each. `edit` may change each text before they are
/// compared.
UnitDiff diffUnit(IrStore& store, UnitAt before, UnitAt after,
                  const std::function<void(IrText&)>& edit = {});

/// What to say of a change whose diff is empty.
constexpr std::string_view unseenChangeNote =
    "only numbering, or metadata that the text refers to, changed";

/// What to say of a diff that is not known to be the work of its step alone.
constexpr std::string_view inexactDiffNote =
    "the version before it is not known exactly, so earlier steps may have a part in this";

/// The units changed by the step and the steps in it, in order of first change.
std::vector<UnitId> unitsChangedBy(const Process& process, StepIndex index);

/// Both sides of each unit that the step, or a step nested in it, changed; or only of the one
/// named. No unit is in two pairs, so threads can compare them with one store.
std::vector<std::pair<UnitAt, UnitAt>> sidesOfStep(const IrStore& store, StepIndex step,
                                                   const std::optional<std::string>& unit = {});

/// Compares all of those.
std::vector<UnitDiff> diffStep(IrStore& store, StepIndex step,
                               const std::optional<std::string>& unit = {});

/// The named unit after one step, against the same after another.
UnitDiff diffRange(IrStore& store, std::string_view unit, StepIndex from, StepIndex to);

struct DiffHunks {
  const UnitDiff& diff;
  size_t context = 3;
};

/// The unified format, one line at a time, each with the kind that colours it.
enum class DiffStyle : uint8_t { Header, Range, Same, Removed, Added };
void forEachUnifiedLine(const DiffHunks& hunks,
                        const std::function<void(DiffStyle, std::string_view)>& visit);

void writeJson(Json& json, const DiffHunks& hunks);

} // namespace passtrace
