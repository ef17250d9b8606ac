#include "fuzz/queries.h"

#include "analysis/queries/report.h"
#include "analysis/queries/step_diff.h"
#include "analysis/queries/steps.h"
#include "fuzz/harness.h"
#include "gpu/report/sections.h"
#include "model/decisions.h"
#include "model/process_with_ir.h"
#include "support/error.h"

namespace passtrace::fuzz {
namespace {

/// A step may have no IR to show. Only Malformed says that the recording is at fault.
void ask(const std::function<void()>& query) try { query(); } catch (const Error&) {
  return;
}

void queryIr(IrStore& store, StepIndex step) {
  ask([&] { showStep(store, step, {.side = Side::Before, .definitions = true}); });
  ask([&] { showStep(store, step, {.wholeModule = true}); });
  ask([&] { showStep(store, step, {.unit = "sum"}); });
  ask([&] {
    for (const UnitDiff& diff : diffStep(store, step))
      Json().value(DiffHunks{diff}).take();
  });
}

void queryProcess(const Recording& recording, size_t index, uint64_t choice) {
  ProcessWithIr loaded(recording, index);
  const Process& process = loaded.store().process();
  std::vector<StepIndex> changed;
  for (StepIndex step = 0; step < process.steps.size(); ++step)
    if (process.steps[step].changedItself)
      changed.push_back(step);
  if (!changed.empty())
    queryIr(loaded.store(), changed[choice % changed.size()]);
  if (!process.steps.empty()) {
    const auto step = static_cast<StepIndex>(choice % process.steps.size());
    Json().value(StepRow{process, step}).take();
    queryIr(loaded.store(), step);
  }
  const Decisions decisions(recording.file(index), process);
  for (const Decision& decision : decisions.all())
    decisions.messageOf(decision);
  if (const std::optional<gpu::Dispatch> dispatch = gpu::loadDispatch(recording, process)) {
    gpu::sectionsOf(*dispatch);
    Json json;
    json.beginArray();
    for (const gpu::Site& site : dispatch->sites) {
      writeFields(json.beginObject(), site, dispatch->clock);
      json.endObject();
    }
    json.endArray().take();
  }
}

} // namespace

void runQueries(const Recording& recording, uint64_t choice) {
  Json().value(makeReport(recording, 3)).take();
  if (choice % 4 == 0)
    rank(recording, RankBy::TemplateSet, RankOrder::Growth, 3);
  if (recording.processCount() != 0)
    queryProcess(recording, choice % recording.processCount(), choice >> 8);
}

void requireWellFormed(const std::filesystem::path& path, uint64_t choice) {
  const Recording recording(path);
  for (size_t index = 0; index < recording.processCount(); ++index)
    for (const Process process = recording.load(index); const Caveat& caveat : process.caveats)
      require(caveat.name != "malformed_records", caveat.explanation);
  require(attempt([&] { runQueries(recording, choice); }), "a query refuses what was written");
}

} // namespace passtrace::fuzz
