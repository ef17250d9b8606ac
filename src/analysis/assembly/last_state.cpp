#include "analysis/assembly/last_state.h"

#include "analysis/queries/selection.h"
#include "analysis/queries/source_files.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {

LastState findLastState(const Recording& recording, std::string_view name, std::string_view level,
                        std::string_view file) {
  bool exists = false;
  // A later unit with the same symbol and file took the place of an earlier one.
  std::map<std::string, LastState> found;
  for (size_t index = 0; index < recording.processCount(); ++index) {
    const Process process = recording.load(index);
    for (const UnitId id : findUnits(process, name)) {
      exists = true;
      const Unit& unit = process.unit(id);
      const auto last = std::find_if(unit.changes.rbegin(), unit.changes.rend(), [&](uint32_t i) {
        return process.changes[i].kind != ChangeKind::Deleted;
      });
      if (nameOf(unit.level) != level || !isInFile(process, id, file) ||
          last == unit.changes.rend() || process.changes[*last].version == 0)
        continue;
      const auto moment = static_cast<Moment>(*last + 1);
      const StepIndex step = process.changes[*last].step;
      const std::string key = printable(fmt::format("{} in {} by {} {}", process.nameAt(id, moment),
                                                    process.fileOf(id), process.tool, process.pid));
      found[key] = {index, id,
                    step != noStep ? std::max(moment, process.steps[step].after) : moment};
    }
  }
  if (!exists)
    failUnknownUnit(recording, name);
  if (found.empty())
    fail("the recording has no {} for '{}'; it may have been inlined or filtered out{}", level,
         printable(name),
         level == nameOf(Level::Asm) ? ", and assembly needs a compile that writes an ELF object"
                                     : "");
  if (found.size() > 1) {
    std::string list;
    for (const auto& [key, state] : found)
      list += "\n  " + key;
    fail("'{}' fits several units; choose one by its symbol, --file or --step:{}", printable(name),
         list);
  }
  return found.begin()->second;
}

} // namespace passtrace
