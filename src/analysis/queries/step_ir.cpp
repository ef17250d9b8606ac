#include "analysis/queries/step_ir.h"

#include "analysis/queries/selection.h"
#include "format/lost_ir.h"
#include "format/replay_records.h"
#include "ir/elision.h"
#include "model/assembly_store.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace {
namespace {

bool hasIrAt(const Process& process, UnitId unit, Moment moment) {
  const Change* change = process.changeAt(unit, moment);
  return change != nullptr && change->version != 0;
}

/// The unit was there, and a filter left its IR out.
bool isWithheldAt(const Process& process, UnitId unit, Moment moment) {
  const Change* change = process.changeAt(unit, moment);
  return change != nullptr && change->version == 0 && change->kind != ChangeKind::Deleted;
}

/// How many of the units around `unit` are also around `other`, itself included.
size_t sharedAncestry(const Process& process, UnitId unit, UnitId other) {
  while (unit != other)
    unit > other ? unit = process.unit(unit).parent : other = process.unit(other).parent;
  size_t depth = 0;
  for (; unit != UnitId::None; unit = process.unit(unit).parent)
    ++depth;
  return depth;
}

UnitId standInFor(const Process& process, UnitId id, Moment moment) {
  const Unit& unit = process.unit(id);
  if (!unit.isSymbol)
    return UnitId::None;
  const std::string& name = process.nameAt(id, moment);
  for (size_t i = process.units.size(); i-- > 1;) {
    const auto other = static_cast<UnitId>(i);
    if (process.unit(other).parent == unit.parent && process.nameAt(other, moment) == name &&
        hasIrAt(process, other, moment))
      return other;
  }
  return UnitId::None;
}

} // namespace

std::string whyNoIr(const Process& process) {
  if (process.property(format::property::ir) == "none")
    return "the recording was made with --ir none";
  if (process.property(format::property::ir) == format::irAwaitsReplay)
    return "this compile has not been replayed yet, which `passtrace pack` does";
  for (const auto& [key, value] : process.properties)
    if (key.starts_with(format::property::filterPrefix))
      return "the recording was made with " + printable(filterOption(key, value));
  for (const Caveat& caveat : process.caveats)
    if (caveat.name == format::caveat::irTooLarge || caveat.name == format::caveat::outOfMemory)
      return printable(caveat.explanation);
  return "its source holds none for it";
}

std::string filterOption(std::string_view key, std::string_view value) {
  return value.empty() ? fmt::format("--{}", key) : fmt::format("--{} '{}'", key, value);
}

std::vector<UnitId> unitsToShow(const Process& process, StepIndex step, Side side) {
  const Moment moment = momentOf(process.steps[step], side);
  const UnitId owner = process.ownerOf(process.steps[step].unit);
  std::vector<UnitId> units = process.unit(owner).members;
  if (units.empty())
    units.push_back(owner);
  for (UnitId& unit : units)
    if (!hasIrAt(process, unit, moment))
      unit = standInFor(process, unit, moment);
  std::erase(units, UnitId::None);
  return units;
}

UnitId findUnitAt(const Process& process, StepIndex step, Side side, std::string_view name,
                  std::string_view level) {
  const Step& at = process.steps[step];
  const Moment moment = momentOf(at, side);
  std::vector<UnitId> units = findUnits(process, name);
  if (units.empty())
    failUnknownUnit(process, name);
  const auto neverKept = [&](UnitId unit) { return process.unit(unit).changes.empty(); };
  const auto withheld = [&](UnitId unit) { return isWithheldAt(process, unit, moment); };
  const auto kept = [&](UnitId unit) { return hasIrAt(process, unit, moment); };
  if (std::ranges::all_of(units, neverKept) ||
      (std::ranges::any_of(units, withheld) && std::ranges::none_of(units, kept)))
    fail("the IR of '{}' was not kept: {}", printable(name), whyNoIr(process));
  std::erase_if(units, [&](UnitId unit) {
    return !kept(unit) || (!level.empty() && nameOf(process.unit(unit).level) != level);
  });
  if (units.empty())
    return UnitId::None;

  const auto fit = [&](UnitId unit) {
    return std::tuple(sharedAncestry(process, unit, at.unit),
                      process.unit(unit).level == process.pass(at.pass).level,
                      namesSymbol(name, process.nameAt(unit, moment)));
  };
  const UnitId best = *std::ranges::max_element(units, {}, fit);
  std::set<std::string> rivals;
  for (const UnitId unit : units)
    if (fit(unit) == fit(best))
      rivals.insert(process.nameAt(unit, moment));
  if (rivals.size() > 1) {
    std::string list;
    for (const std::string& rival : rivals)
      list += "\n  " + printable(rival) + "  " + printable(displayName(process.unit(best), rival));
    fail("'{}' fits several units; name one of:{}", printable(name), list);
  }
  return best;
}

UnitId outermostWithIr(const Process& process, UnitId unit, Moment moment) {
  UnitId outermost = UnitId::None;
  for (; unit != UnitId::None; unit = process.unit(unit).parent)
    if (hasIrAt(process, unit, moment))
      outermost = unit;
  return outermost;
}

void requireIr(const Process& process, StepIndex step, Side side) {
  const Step& at = requireStep(process, step);
  const auto id = static_cast<uint64_t>(process.idOf(step));
  const std::string pass = printable(process.pass(at.pass).name);
  if (process.pass(at.pass).level == Level::Frontend)
    fail("step {} ({}) is in the frontend, before there is any IR", id, pass);
  const bool sideKnown = side == Side::Before ? at.inputKnown : at.outputKnown;
  if ((!at.irWatched && !at.changedItself && !sideKnown) ||
      isWithheldAt(process, process.ownerOf(at.unit), momentOf(at, side)))
    fail("the IR of step {} ({}) was not kept: {}", id, pass, whyNoIr(process));
  // The lost events may have changed the unit, and an older version must not pass for this one.
  const std::vector<StepIndex>& beforeLoss = process.threads[at.thread].steps;
  if (beforeLoss.empty() || beforeLoss.back() < step)
    fail("the IR of step {} ({}) was lost with a damaged part of the recording", id, pass);
  if (side == Side::After && at.status == StepStatus::Unfinished)
    fail("step {} ({}) did not finish, so it left no IR; `show --before` gives its input", id,
         pass);
}

IrText showStep(IrStore& store, StepIndex step, const ShowRequest& request) {
  const Process& process = store.process();
  requireIr(process, step, request.side);
  const Moment moment = momentOf(process.steps[step], request.side);
  std::vector<UnitId> units;
  if (request.unit)
    units = {findUnitAt(process, step, request.side, *request.unit, request.level)};
  else if (!request.level.empty())
    units = {findUnitAt(process, step, request.side, process.symbolOf(process.steps[step]),
                        request.level)};
  else if (request.wholeModule)
    units = {outermostWithIr(process, process.steps[step].unit, moment)};
  else
    units = unitsToShow(process, step, request.side);
  std::erase(units, UnitId::None);
  return showUnits(store, units, moment, request);
}

IrText showUnits(IrStore& store, std::span<const UnitId> units, Moment moment,
                 const ShowRequest& request) {
  const Process& process = store.process();
  IrPrinter printer(store);
  IrText text;
  for (const UnitId unit : units) {
    if (process.unit(unit).level == Level::Asm)
      AssemblyStore::of(store).requireLines(unit);
    const auto definitions =
        request.definitions ? IrPrinter::Definitions::Always : IrPrinter::Definitions::WhereMarked;
    IrText part = request.joined ? printer.printJoined(unit, moment, definitions)
                                 : printer.print(unit, moment, definitions);
    if (request.elementLimit)
      ir::elideLargeConstants(part, process.unit(unit).level, *request.elementLimit);
    if (text.empty()) {
      text = std::move(part);
    } else {
      text.emplace_back();
      std::ranges::move(part, std::back_inserter(text));
    }
  }
  return text;
}

std::string_view extensionFor(Level level) {
  switch (level) {
  case Level::Llvm: return ".ll";
  case Level::Mir: return ".mir";
  case Level::Mlir: return ".mlir";
  case Level::Halide: return ".stmt";
  case Level::Hlo: return ".hlo";
  case Level::Asm: return ".s";
  default: return ".txt";
  }
}

} // namespace passtrace
