#include "format/stream.h"

#include <utility>

namespace passtrace::format {

Stream::Stream(ProcessWriter& file)
    : file_(file), id_(file.newStream()), lanes_{{{file, id_, Lane::Events},
                                                  {file, id_, Lane::Ir},
                                                  {file, id_, Lane::Decisions},
                                                  {file, id_, Lane::Gpu},
                                                  {file, id_, Lane::Lineage}}} {}

PassId Stream::definePass(PassRecord pass) {
  pass.id = file_.newPassId();
  write(pass);
  return pass.id;
}

UnitId Stream::defineUnit(UnitRecord unit) {
  const UnitId id = unit.id = file_.newUnitId();
  write(std::move(unit));
  return id;
}

FragmentId Stream::defineFragment(std::string_view body) {
  const FragmentId id = file_.newFragmentId();
  write(FragmentRecord{deltaTo(id), body});
  return id;
}

void Stream::define(FragmentId id, Section section, FragmentId pattern,
                    std::span<const Argument> arguments, bool replaces) {
  arguments_.clear();
  auto lastNear = static_cast<uint32_t>(id);
  appendArguments(arguments_, arguments, LineId::None, lastNear);
  write(DefinitionRecord{deltaTo(id), section, pattern, arguments_, replaces});
}

StepRef Stream::beginStep(StepBeginRecord step) {
  step.depth = depth_++;
  write(step);
  return {id_, ++stepsBegun_};
}

void Stream::endStep(StepEndRecord step) {
  if (depth_ == 0)
    return;
  step.depth = --depth_;
  write(step);
}

void Stream::writeVersion(const ChangeRecord& change, std::string_view edits) {
  write(VersionRecord{change.unit, change.version, edits});
  write(change);
}

void Stream::close() {
  // Events go last, so that a file cut short has the IR of the steps that it holds.
  for (size_t lane = laneCount; lane-- > 0;)
    lanes_[lane].close();
}

void Stream::noteOversizedRecord() {
  CaveatRecord caveat{"record_too_large", "a record of more than 256 MiB was left out"};
  lanes_[static_cast<size_t>(Lane::Events)].write(time_, caveat);
}

} // namespace passtrace::format
