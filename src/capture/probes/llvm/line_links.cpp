#include "capture/probes/llvm/line_links.h"

#include "capture/probes/llvm/module_tracker.h"

namespace passtrace::llvm_probe {

using namespace llvm;

void LineLinks::noteReplacement(GlobalUnit& unit, LineId line, Value& replacement) {
  // That is how dead code is cut loose.
  if (isa<UndefValue>(replacement))
    return;
  const bool byConstant = isa<Constant>(replacement);
  replacements_.push_back(
      {&unit, line, unit.version, byConstant, byConstant ? nullptr : &replacement});
}

void LineLinks::noteDerived(Relation relation, Instruction& made, const Instruction& source) {
  format::LineRef from = lineOf(&source);
  if (const Derived* earlier = from.unit == UnitId::None ? copies_.lookup(&source) : nullptr;
      earlier != nullptr && earlier->made == &source)
    from = earlier->source;
  if (from.unit == UnitId::None || lineOf(&made).unit != UnitId::None)
    return;
  derived_.push_back({relation, from, &made});
  if (relation == Relation::CopyOf)
    copies_[&made] = &derived_.back();
}

format::LineRef LineLinks::lineOf(const Value* value) {
  const Function* function = nullptr;
  if (const auto* instruction = dyn_cast_or_null<Instruction>(value))
    function = instruction->getParent() != nullptr ? instruction->getFunction() : nullptr;
  else if (const auto* argument = dyn_cast_or_null<Argument>(value))
    function = argument->getParent();
  const GlobalUnit* unit = function != nullptr ? module_.knownUnitOf(*function) : nullptr;
  const LineId id = unit != nullptr ? unit->idOf(*value) : LineId::None;
  return id != LineId::None ? format::LineRef{unit->id, 0, static_cast<uint32_t>(id)}
                            : format::LineRef{};
}

void LineLinks::writeWaiting(format::Stream& stream) {
  for (const Derived& link : derived_)
    if (const format::LineRef to = lineOf(link.made); to.unit != UnitId::None)
      stream.write(format::LinkRecord{link.relation, to, link.source});
  // SROA replaces a load once for each of its slices, and gives it uses again in between.
  SmallDenseSet<std::pair<const GlobalUnit*, LineId>, 32> done;
  for (const Replacement& link : reverse(replacements_)) {
    if (!done.insert({link.unit, link.line}).second)
      continue;
    const Value* replacement = link.replacement;
    const bool byConstant = link.byConstant || (isa_and_nonnull<Constant>(replacement) &&
                                                !isa<UndefValue>(replacement));
    const format::LineRef to = lineOf(replacement);
    const format::LineRef from{link.unit->id, 0, static_cast<uint32_t>(link.line)};
    // A pass may take a replacement back.
    if (link.unit->version > link.versionBefore &&
        (byConstant || (to.unit == from.unit && to.line != from.line)))
      stream.write(format::LinkRecord{
          .relation = Relation::Replaces, .to = to, .from = from, .version = link.unit->version});
  }
  copies_.clear();
  derived_.clear();
  replacements_.clear();
}

} // namespace passtrace::llvm_probe
