#include "replay/engine/consent.h"

#include "format/lane_reader.h"
#include "support/error.h"
#include "support/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace passtrace {

namespace {

uint64_t timeOfFirstRecord(const format::ProcessFile& file) {
  const format::LaneReader events(file, format::Lane::Events);
  std::string buffer;
  format::RawRecord first;
  if (!events.chunks().empty())
    format::RecordReader(events.read(events.chunks()[0], buffer).value_or("")).next(first);
  return file.startUnixNs() + first.time;
}

} // namespace

bool wasRecordedHere(const format::ProcessFile& file, const Process& process) {
  // No archive or copy can set when a file was born, and a compiler makes it for its first record.
  constexpr uint64_t toleranceNs = 5'000'000'000;
  const format::ProcessFile original = originalOf(file);
  struct statx facts{};
  if (statx(AT_FDCWD, original.path().c_str(), 0, STATX_BTIME | STATX_UID, &facts) != 0 ||
      (facts.stx_mask & STATX_BTIME) == 0)
    return false;
  const uint64_t born = facts.stx_btime.tv_sec * uint64_t{1'000'000'000} + facts.stx_btime.tv_nsec;
  const uint64_t begun = timeOfFirstRecord(original);
  return std::max(born, begun) - std::min(born, begun) < toleranceNs && facts.stx_uid == getuid() &&
         process.user == userId() && process.host == hostName();
}

void requireConsent(const Recording& recording, const Process& process, const AskToRun& ask) {
  if (!ask)
    fail("that needs a replay, and none was run");
  const format::ProcessFile& file = recording.file(process.index);
  if (wasRecordedHere(file, process))
    return;
  KeptInputs inputs = readKeptInputs(file);
  // Nothing can run then, and the replay says why.
  if (!inputs.obstacle.empty())
    return;
  inputs.command[0] = inputs.program;
  for (const auto& [name, value] : inputs.environment)
    inputs.command.insert(inputs.command.begin(), fmt::format("{}={}", name, value));
  if (!ask(inputs.command))
    fail("that needs a replay, which runs the program that the recording names; --yes agrees to "
         "that, or its author can run `passtrace pack`");
}

} // namespace passtrace
