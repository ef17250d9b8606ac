#include "gpu/simulate/run/run_recorder.h"

#include "format/directory.h"
#include "format/gpu_race_record.h"
#include "support/demangle.h"

namespace passtrace::gpu {

RunRecorder::RunRecorder(const RunRequest& request, const std::string& kernel,
                         const MarkerTable& table)
    : kernel_(kernel) {
  if (!request.capture.empty())
    capture_.emplace(request.capture, kernel, table);
  if (!request.markerLog.empty())
    log_.emplace(request.markerLog);
  // A workgroup reads a clock that starts at zero, and its packed bits have to fit the capture's.
  if (capture_ && table.clockBits != 0)
    startAlignment_ = uint64_t{1} << (table.clockBits + table.clockShift);
  writer_.emplace(format::startRecording(request.recording),
                  DispatchInfo{demangleName(kernel), "gpu run", instructionClock, table.target,
                               std::filesystem::path(request.file).parent_path()});
  for (const std::string& problem : table.problems)
    writer_->addCaveat("bad_table", problem);
}

void RunRecorder::add(WorkgroupTrace& trace) {
  const uint32_t unit = trace.raw[0].slot.unit;
  const uint64_t start =
      (busyUntil_[unit] + startAlignment_ - 1) / startAlignment_ * startAlignment_;
  if (capture_)
    capture_->addWorkgroup(start, trace.raw);
  std::vector<WaveAtBarriers> atBarriers;
  for (size_t index = 0; DecodedWave& wave : trace.decoded) {
    const WaveInfo info{.name = fmt::format("workgroup {},{},{} wave {}", trace.id[0], trace.id[1],
                                            trace.id[2], index),
                        .kernel = kernel_,
                        .unit = unit,
                        .start = start,
                        .end = start + trace.raw[index].end,
                        .timeOffset = start};
    ++index;
    busyUntil_[unit] = std::max(busyUntil_[unit], info.end);
    writer_->addWave(info, wave);
    if (log_)
      log_->add(demangleName(kernel_), info.name, wave, start);
    atBarriers.push_back({.codebook = wave.codebook, .arrivals = std::move(wave.arrivals)});
  }
  // A record belongs to the slot's latest launch, so the next must start after the last record.
  ++busyUntil_[unit];
  writer_->addWorkgroup(atBarriers);
}

void RunRecorder::addRace(const Program& program, const Race& race, const Dimensions& workgroup) {
  const auto describe = [&](const Race::Party& party) {
    const LdsAccess& access = program.ldsAccesses[party.access];
    for (const std::string& file : access.files)
      writer_->writeSource(file, access.directory);
    return RaceRecord::Party{access.operation,
                             party.wave,
                             {access.files.begin(), access.files.end()},
                             access.lines,
                             access.column};
  };
  RaceRecord record{RaceKind::Unwritten,
                    program.lds[race.variable].name,
                    race.offset,
                    {workgroup.begin(), workgroup.end()},
                    describe(race.first)};
  if (race.second) {
    record.second = describe(*race.second);
    record.kind =
        record.second.operation == Operation::Load ? RaceKind::ReadWrite : RaceKind::WriteWrite;
  }
  writer_->write(std::move(record));
}

DecodedDispatch RunRecorder::finish(std::string_view failure) {
  if (!failure.empty())
    writer_->addCaveat("run_stopped", fmt::format("the run stopped early: {}", failure));
  if (capture_)
    capture_->finish();
  if (log_)
    log_->close();
  return writer_->finish();
}

} // namespace passtrace::gpu
