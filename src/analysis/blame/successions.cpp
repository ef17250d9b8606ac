// Which units stood for one symbol in turn.

#include "analysis/blame/history.h"
#include "analysis/blame/read_back.h"

#include <map>

namespace passtrace {

std::vector<Succession> successionsOf(const Process& process) {
  std::map<std::tuple<StepIndex, Level, std::string_view>, UnitId> deleted;
  const auto keyOf = [&](const Change& change, Moment moment) {
    return std::tuple(change.step, process.unit(change.unit).level,
                      std::string_view(process.nameAt(change.unit, moment)));
  };
  for (const Change& change : process.changes)
    if (change.kind == ChangeKind::Deleted && process.unit(change.unit).isSymbol)
      deleted.emplace(keyOf(change, process.lastMoment()), change.unit);

  std::vector<Succession> successions;
  std::unordered_map<UnitId, size_t> successionOf;
  ReadBacks readBacks(process);
  for (uint32_t i = 0; i < process.changes.size(); ++i) {
    const Change& change = process.changes[i];
    if (process.unit(change.unit).changes.front() != i)
      continue;
    const auto moment = static_cast<Moment>(i + 1);
    const auto replaced = deleted.extract(keyOf(change, moment));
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
