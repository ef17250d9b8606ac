#include "export/anonymize/labels.h"
#include "export/anonymize/lanes.h"
#include "format/replay_records.h"
#include "format/tail_status.h"
#include "format/waits.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::anonymize {
namespace {

using namespace format;

std::string scrubProperty(std::string_view key, std::string_view value, Context context) {
  if (key == property::target || key == property::device)
    return scrubTarget(value, context);
  if (key == property::compiler && isCompilerVersion(value))
    return std::string(value);
  const bool isSetting = isListed(" ir clock decisions lineage waits filter-top-level ", key);
  return isSetting ? keepIfOwn(value, context) : context.rename(value);
}

/// An explanation with anything in it but our own words, such as a file's name, is withheld.
std::string scrubExplanation(std::string_view text, const Vocabulary& vocabulary) {
  const auto isOwn = [&](std::string_view part) { return vocabulary.has(WordSource::Own, part); };
  const size_t colon = text.find(": ");
  if (isOwn(text) || (colon != std::string_view::npos && isOwn(text.substr(0, colon + 2)) &&
                      isOwn(text.substr(colon + 2))))
    return std::string(text);
  return {};
}

class EventsCopy {
public:
  explicit EventsCopy(LaneCopy& lane) : lane_(lane), context_(lane.context()) {}

  bool copy(const RawRecord& raw) {
    if (raw.is<ReplayRecord>())
      return true;
    return lane_.copy<StepBeginRecord>(raw) || lane_.copy<StepEndRecord>(raw) ||
           lane_.copy<HeapRecord>(raw) || lane_.copy<ProcessEndRecord>(raw) ||
           lane_.copy<ThreadRecord>(raw) || lane_.copy<LastSeenRecord>(raw) ||
           copyAny<ChangeRecord, UnitRecord, PassRecord, CounterRecord, PhaseBeginRecord,
                   PhaseEndRecord, DiagnosticRecord, CaveatRecord, PropertyRecord, ProcessRecord>(
               raw);
  }

private:
  template <typename... Records> bool copyAny(const RawRecord& raw) {
    return (lane_.copy<Records>(raw, [&](Records& record) { scrub(record); }) || ...);
  }

  void keepOwn(std::string_view& field) { lane_.set(field, keepIfOwn(field, context_)); }

  void scrub(ChangeRecord& change) {
    lane_.set(change.newName, scrubSymbol(change.newName, context_));
  }

  void scrub(UnitRecord& unit) {
    lane_.set(unit.name, scrubUnitName(unit.name, unit, context_));
    if (unit.level == Level::Mlir)
      lane_.set(unit.kind, scrubOperationName(unit.kind, context_));
    else
      keepOwn(unit.kind);
  }

  void scrub(PassRecord& pass) {
    lane_.set(pass.name, scrubPassName(pass.name, pass.level, context_));
    lane_.set(pass.pipelineName, scrubPassName(pass.pipelineName, pass.level, context_));
    lane_.set(pass.pipelineText, scrubPipelineText(pass.pipelineText, context_));
  }

  void scrub(CounterRecord& record) {
    if (!record.name.starts_with(counter::waitedInPhase))
      return keepOwn(record.name);
    const std::string_view phase = record.name.substr(counter::waitedInPhase.size());
    lane_.set(record.name, std::string(counter::waitedInPhase) + keepIfOwn(phase, context_));
  }

  void scrub(PhaseBeginRecord& phase) { keepOwn(phase.name); }
  void scrub(PhaseEndRecord& phase) { keepOwn(phase.name); }

  void scrub(DiagnosticRecord& diagnostic) {
    keepOwn(diagnostic.severity);
    lane_.set(diagnostic.text, context_.rename.whole(diagnostic.text));
  }

  void scrub(CaveatRecord& caveat) {
    std::string explanation = scrubExplanation(caveat.explanation, context_.vocabulary);
    keepOwn(caveat.name);
    if (explanation.empty())
      explanation = std::string(caveat.name) + " (anonymize withheld the details)";
    lane_.set(caveat.explanation, std::move(explanation));
  }

  void scrub(PropertyRecord& property) {
    lane_.set(property.value, scrubProperty(property.key, property.value, context_));
    if (!context_.vocabulary.has(WordSource::Own, property.key))
      lane_.noteLeftOut("the name and value of a property that is not one of passtrace's own");
    keepOwn(property.key);
  }

  void scrub(ProcessRecord& process) {
    lane_.set(process.tool, scrubTool(process.tool, context_));
    for (std::string_view& argument : process.command)
      lane_.set(argument, &argument == &process.command.front()
                              ? std::string(process.tool)
                              : scrubCommandArgument(argument, context_));
    lane_.set(process.host, context_.rename.whole(process.host));
    process.startTicks = 0;
  }

  LaneCopy& lane_;
  Context context_;
};

} // namespace

void copyEvents(const LaneContent& content, LaneCopy& lane) {
  EventsCopy events(lane);
  lane.copyAll(content, LaneCopy::AtGap::Continue,
               [&](uint32_t /*stream*/, const RawRecord& record) { return events.copy(record); });
}

} // namespace passtrace::anonymize
