#include "analysis/blame/read_back.h"

#include "analysis/blame/history.h"

#include <utility>

namespace passtrace {

bool readsItsModulesBack(const Process& process) {
  return process.tool.starts_with("rustc");
}

const Change* finalStateBefore(const Process& process, UnitId unit, Moment moment) {
  const Change* last = process.changeAt(unit, moment);
  const bool isFinal = last != nullptr && last == process.changeAt(unit, process.lastMoment());
  return isFinal && last->version != 0 ? last : nullptr;
}

ReadBacks::ReadBacks(const Process& process) : process_(process) {
  for (const Unit& unit : process.units)
    if (unit.level == Level::Mir)
      modulesWithMachineCode_.insert(unit.parent);
}

UnitId ReadBacks::add(const Change& first, Moment moment) {
  const UnitId translated = lastOfSameTranslation(first, moment);
  const UnitId namesake = lastInSameModule(first);
  const auto carriesOn = [&](UnitId earlier) {
    if (earlier == UnitId::None || first.kind != ChangeKind::Seen)
      return false;
    const Change* end = finalStateBefore(process_, earlier, moment);
    // LTO may drop a body, but a definition that was imported is not the declaration before it.
    return end != nullptr && (end->size == first.size || (earlier == namesake && end->size != 0));
  };
  return std::max(carriesOn(translated) ? translated : UnitId::None,
                  carriesOn(namesake) ? namesake : UnitId::None);
}

/// Triton optimises an MLIR function's LLVM IR in one module, and hands it to the code generator as
/// text.
UnitId ReadBacks::lastOfSameTranslation(const Change& first, Moment moment) {
  const Unit& unit = process_.unit(first.unit);
  const std::string_view name = process_.nameAt(first.unit, moment);
  if (unit.level == Level::Mlir && unit.isSymbol)
    return translated_[name] = UnitId::None;
  const auto known = translated_.find(name);
  if (known != translated_.end() && unit.level == Level::Llvm)
    return std::exchange(known->second, first.unit);
  translated_.erase(name);
  return UnitId::None;
}

UnitId ReadBacks::lastInSameModule(const Change& first) {
  const Unit& unit = process_.unit(first.unit);
  if (unit.level != Level::Llvm || (!unit.isSymbol && !unit.isFile))
    return UnitId::None;
  const UnitId earlier = std::exchange(
      newest_[{process_.unit(unit.parent).name, withoutLtoSuffix(unit.name)}], first.unit);
  // Before LLVM 22, the code generator has another probe than the optimiser, which sees the module
  // anew.
  const bool isForBackEnd = reachesBackEnd(first.unit) && !reachesBackEnd(earlier);
  return isForBackEnd || readsItsModulesBack(process_) ? earlier : UnitId::None;
}

bool ReadBacks::reachesBackEnd(UnitId unit) const {
  return modulesWithMachineCode_.contains(process_.unit(unit).isFile ? unit
                                                                     : process_.unit(unit).parent);
}

} // namespace passtrace
