// Which units stood for one symbol in turn.

#include "analysis/blame/history.h"
#include "analysis/blame/read_back.h"

#include <map>

namespace passtrace {
namespace {

/// By a new unit: the one of its name that the same step deleted. One name may stand for several at
/// once, as for IREE's functions and their exports, so those of one kind are paired first.
std::unordered_map<UnitId, UnitId> findReplacedUnits(const Process& process) {
  struct Namesakes {
    std::vector<UnitId> deleted;
    std::vector<UnitId> created;
  };
  std::map<std::tuple<StepIndex, Level, std::string_view>, Namesakes> all;
  for (uint32_t i = 0; i < process.changes.size(); ++i) {
    const Change& change = process.changes[i];
    const Unit& unit = process.unit(change.unit);
    const bool isDeleted = change.kind == ChangeKind::Deleted;
    if (isDeleted ? !unit.isSymbol : unit.changes.front() != i)
      continue;
    Namesakes& its =
        all[{change.step, unit.level, process.nameAt(change.unit, static_cast<Moment>(i + 1))}];
    (isDeleted ? its.deleted : its.created).push_back(change.unit);
  }
  // `func` for both `func.func` and `llvm.func`.
  const auto kindOf = [&](UnitId id) {
    const std::string_view kind = process.unit(id).kind;
    return kind.substr(kind.rfind('.') + 1);
  };
  std::unordered_map<UnitId, UnitId> replaced;
  for (auto& [key, namesakes] : all)
    for (const bool needsKind : {true, false})
      for (const UnitId created : namesakes.created) {
        const auto old = std::ranges::find_if(namesakes.deleted, [&](UnitId deleted) {
          return deleted != created && (!needsKind || kindOf(deleted) == kindOf(created));
        });
        if (old != namesakes.deleted.end() && replaced.emplace(created, *old).second)
          namesakes.deleted.erase(old);
      }
  return replaced;
}

} // namespace

std::vector<Succession> successionsOf(const Process& process) {
  std::unordered_map<UnitId, UnitId> replacedUnits = findReplacedUnits(process);
  std::vector<Succession> successions;
  std::unordered_map<UnitId, size_t> successionOf;
  ReadBacks readBacks(process);
  for (uint32_t i = 0; i < process.changes.size(); ++i) {
    const Change& change = process.changes[i];
    if (process.unit(change.unit).changes.front() != i)
      continue;
    const auto moment = static_cast<Moment>(i + 1);
    const auto replaced = replacedUnits.extract(change.unit);
    const UnitId writtenOut = readBacks.add(change, moment);
    const auto known = successionOf.find(replaced ? replaced.mapped() : writtenOut);
    const size_t succession = known != successionOf.end() ? known->second : successions.size();
    successions.resize(std::max(successions.size(), succession + 1));
    successions[succession].push_back(change.unit);
    successionOf[change.unit] = succession;
  }
  return successions;
}

} // namespace passtrace
