#include "export/anonymize/anonymize.h"

#include "export/anonymize/labels.h"
#include "export/anonymize/lanes.h"
#include "format/code_records.h"
#include "format/directory.h"
#include "format/lineage_records.h"
#include "format/process_writer.h"
#include "format/totals_lane.h"
#include "support/files.h"

namespace passtrace::anonymize {
namespace {

using namespace format;

std::string copyProcess(const ProcessFile& file, const Process& process, Context context,
                        std::vector<Caveat>& leftOut) {
  FileHeader header{.startUnixNs = file.startUnixNs()};
  header.checksum = checksumOf(header);
  std::string bytes(bytesOf(header));
  const auto laneCopy = [&](Lane lane) { return LaneCopy(lane, context, bytes, leftOut); };

  // IR goes first: a word that it uses as a name is then known to be one everywhere else.
  LaneCopy ir = laneCopy(Lane::Ir);
  copyIr(file.read(Lane::Ir), process, ir);
  LaneCopy decisions = laneCopy(Lane::Decisions);
  copyDecisions(file.read(Lane::Decisions), decisions);
  LaneCopy gpu = laneCopy(Lane::Gpu);
  copyGpu(file.read(Lane::Gpu), gpu);
  LaneCopy lineage = laneCopy(Lane::Lineage);
  lineage.copyAll(file.read(Lane::Lineage), LaneCopy::AtGap::Continue,
                  [&](uint32_t, const RawRecord& raw) {
                    return lineage.copy<LinkRecord>(raw) || lineage.copy<EmissionRecord>(raw) ||
                           lineage.copy<SpillRecord>(raw);
                  });
  LaneCopy events = laneCopy(Lane::Events);
  copyEvents(file.read(Lane::Events), events);

  if (!file.caveats().empty())
    events.noteLeftOut("a damaged part of the original");
  for (size_t lane = laneCount; lane <= UINT8_MAX; ++lane)
    if (file.has(static_cast<Lane>(lane)) && static_cast<Lane>(lane) != totalsLane)
      events.noteLeftOut("a lane that this version does not know");
  events.write(CaveatRecord{"anonymized",
                            "names, strings, wide constants and data were replaced by anonymize"});
  for (const Caveat& caveat : leftOut)
    events.write(CaveatRecord{caveat.name, caveat.explanation, caveat.count});
  events.flush();
  return bytes;
}

std::string copyRun(const RunFile& run, Context context) {
  std::string text = run.failure.empty() ? "" : "anonymize withheld the cause";
  text.resize(runFailureSize - 1, ' ');
  text += '\n';
  for (const auto& [tool, count] : run.unrecorded) {
    const bool isPublic = isListed(" cc1 cc1plus f951 ccache sccache ", tool);
    for (uint64_t i = 0; i < count; ++i)
      text += "unrecorded " + (isPublic ? tool : scrubTool(tool, context)) + "\n";
  }
  for (const auto& [missed, count] : run.missed)
    for (uint64_t i = 0; i < count; ++i)
      text += lineOf({keepIfOwn(missed.cause, context), "(withheld)",
                      missed.compiler.empty() ? "" : scrubTool(missed.compiler, context)});
  if (run.exitStatus)
    text += fmt::format("exit {}\n", *run.exitStatus);
  if (run.signal)
    text += fmt::format("signal {}\n", *run.signal);
  return text;
}

} // namespace

Result anonymizeRecording(const Recording& recording, const std::filesystem::path& output,
                          std::vector<std::string> kept) {
  const Vocabulary vocabulary(std::move(kept));
  Result result;
  Constants constants;
  const Context context{vocabulary, result.names, constants};
  const std::filesystem::path directory = startRecording(output);
  for (size_t i = 0; i < recording.processCount(); ++i) {
    std::vector<Caveat> leftOut;
    // Processes that started at the same time are numbered in the order of their files.
    writeFile(directory / uniqueFileName(fmt::format("process-{:06}", i + 1), processExtension),
              copyProcess(recording.file(i), recording.load(i), context, leftOut));
    for (const Caveat& caveat : leftOut)
      addCaveat(result.leftOut, caveat);
  }
  for (const RunFile& run : recording.runs())
    if (!run.keptEarlier)
      writeFile(directory / uniqueFileName("run", runExtension), copyRun(run, context));
  return result;
}

} // namespace passtrace::anonymize
