#include "analysis/decisions/notes.h"

#include "support/text.h"

#include <fmt/core.h>

namespace passtrace {

NoDecisions explainNoDecisions(const Recording& recording) {
  if (recording.processCount() == 0)
    return {"no compiler was recorded; `passtrace report` says why"};
  bool hasImports = false;
  bool hasRecorded = false;
  for (size_t i = 0; i < recording.processCount(); ++i) {
    const Process process = recording.loadOneStep({i, 0}, ReadUntil::StepEnds);
    if (!process.property(format::property::decisions).empty())
      return {"decisions were recorded, and the compiler reported none"};
    if (!recording.file(i).has(format::Lane::Gpu))
      (process.isImported() ? hasImports : hasRecorded) = true;
  }
  const std::string none =
      "the recording " + printable(recording.path().native()) + " holds no decisions";
  if (hasRecorded)
    return {none + "; they are recorded on request", "passtrace record --decisions -- COMMAND"};
  if (hasImports)
    return {none + ": it was imported without any. clang writes its remarks to a file with "
                   "-fsave-optimization-record",
            "passtrace import LOG REMARKS.opt.yaml"};
  return {none + ": it is of GPU dispatches, and of no compile"};
}

std::string noteOnLocations(const DecisionReport& report) {
  if (report.withoutLineTables == 0)
    return {};
  return fmt::format("no source location for {}; compile with -gline-tables-only or -g",
                     plural(report.withoutLineTables, "remark"));
}

void writeJson(Json& json, const NoDecisions& none) {
  json.beginObject().field("reason", none.reason).field("command", none.command).endObject();
}

} // namespace passtrace
