#include "export/anonymize/labels.h"
#include "export/anonymize/lanes.h"
#include "format/gpu_emitted_record.h"
#include "format/gpu_race_record.h"

namespace passtrace::anonymize {

void copyGpu(const format::LaneContent& content, LaneCopy& lane) {
  using namespace gpu;
  const Context context = lane.context();
  // A site's name must stay that of its pass.
  const auto scrubSite = [&](SiteRecord& site) {
    lane.set(site.name, keepIfOwn(site.name, context));
  };
  const auto scrubAccess = [&](AccessRecord& access) {
    lane.set(access.target, scrubTarget(access.target, context));
  };
  const auto scrubInstruction = [&](InstructionRecord& instruction) {
    lane.set(instruction.text, scrubMir(instruction.text, context));
  };
  const auto scrubEmitted = [&](EmittedRecord& emitted) {
    lane.set(emitted.name, scrubMir(emitted.name, context));
    lane.set(emitted.backEnd, isCompilerVersion(emitted.backEnd) ? std::string(emitted.backEnd)
                                                                 : context.rename(emitted.backEnd));
  };
  lane.copyAll(content, LaneCopy::AtGap::Continue, [&](uint32_t, const format::RawRecord& raw) {
    if (raw.is<SourceRecord>() || raw.is<PayloadRecord>()) {
      lane.noteLeftOut("a GPU kernel's source, or the data of a marker");
      return true;
    }
    if (lane.copy<RaceRecord>(raw))
      return true;
    return lane.copy<DispatchRecord>(raw) || lane.copy<ComputeUnitRecord>(raw) ||
           lane.copy<SiteRecord>(raw, scrubSite) || lane.copy<ScopeTimeRecord>(raw) ||
           lane.copy<SkewRecord>(raw) || lane.copy<AccessRecord>(raw, scrubAccess) ||
           lane.copy<EmittedRecord>(raw, scrubEmitted) ||
           lane.copy<InstructionRecord>(raw, scrubInstruction);
  });
}

} // namespace passtrace::anonymize
