#include "replay/engine/kept_inputs.h"

#include "format/directory.h"
#include "format/kept_content.h"
#include "format/replay_records.h"
#include "support/error.h"
#include "support/text.h"

namespace passtrace {

format::ProcessFile originalOf(const format::ProcessFile& file) {
  const auto path = std::filesystem::path(file.path()).replace_extension(format::processExtension);
  if (!std::filesystem::exists(path))
    fail("nothing can be replayed, as {} was recorded again or removed after it was opened",
         printable(path.parent_path().native()));
  if (path == file.path())
    return file;
  return {path, format::listRecording(path.parent_path()).processes[path]};
}

KeptInputs readKeptInputs(const format::ProcessFile& file) {
  using format::ReplayRecord;
  KeptInputs inputs;
  // Consent goes by the original file, so what runs must come from that one.
  format::LaneContent events = originalOf(file).read(format::Lane::Events);
  format::forEachRecord(events, [&](uint32_t /*stream*/, const format::RawRecord& raw) {
    if (!raw.is<ReplayRecord>())
      return;
    const auto record = raw.as<ReplayRecord>();
    const std::string name(record.name);
    switch (record.item) {
    case ReplayRecord::Obstacle: inputs.obstacle = record.value; break;
    case ReplayRecord::Program: inputs.program = record.value; break;
    case ReplayRecord::Argument: inputs.command.emplace_back(record.value); break;
    case ReplayRecord::Build: inputs.builds[name] = record.value; break;
    case ReplayRecord::Variable: inputs.environment[name] = record.value; break;
    case ReplayRecord::File: inputs.files[name] = record.value; break;
    case ReplayRecord::StandardInput: inputs.standardInput = record.value; break;
    case ReplayRecord::Module: inputs.module = record.value; break;
    case ReplayRecord::NameCounters: inputs.nameCounters = record.value; break;
    case ReplayRecord::Output: inputs.outputs.emplace_back(record.value); break;
    }
  });
  std::ranges::sort(inputs.outputs);
  if (inputs.obstacle.empty() && (inputs.program.empty() || inputs.command.empty()))
    inputs.obstacle = "the recording does not hold its inputs; record again without --ir none";
  return inputs;
}

std::string readKeptContent(const format::ProcessFile& file, const std::string& hash) {
  return format::readContent(file.path().parent_path(), hash);
}

} // namespace passtrace
