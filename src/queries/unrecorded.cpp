#include "queries/report.h"

#include <fmt/core.h>

namespace passtrace {

std::vector<Caveat> explainUnrecorded(const Recording& recording) {
  std::vector<Caveat> caveats;
  for (const format::RunFile& run : recording.runs())
    for (const auto& [tool, count] : run.unrecorded)
      addCaveat(caveats, {"not_recorded",
                          fmt::format("{} ran, and passtrace has no probe for it", tool), count});
  if (recording.processCount() == 0 && caveats.empty() && recording.caveats().empty())
    caveats.push_back(
        {"nothing_recorded", "the command ran no compiler that passtrace can record"});
  return caveats;
}

} // namespace passtrace
