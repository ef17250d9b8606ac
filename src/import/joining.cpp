#include "import/joining.h"

#include "import/remarks.h"
#include "import/time_trace.h"
#include "import/timed_merge.h"

namespace passtrace::importers {
namespace fs = std::filesystem;
namespace {

/// `a` for `src/a.c`, `a.json` and `a.c.opt.yaml.gz`.
std::string stemOf(const fs::path& path) {
  const std::string name = path.filename();
  return name.substr(0, name.find('.'));
}

/// Takes the file with that stem, from the same folder if it can, or else the only file
/// of its kind if `orOnly`.
std::optional<Source> claim(std::vector<Source>& sources, const fs::path& like, bool orOnly) {
  const std::string stem = stemOf(like);
  auto best = orOnly && sources.size() == 1 ? sources.begin() : sources.end();
  for (auto source = sources.begin(); source != sources.end(); ++source)
    if (stemOf(source->path()) == stem &&
        (best == sources.end() || source->path().parent_path() == like.parent_path()))
      best = source;
  if (best == sources.end())
    return std::nullopt;
  Source source = std::move(*best);
  sources.erase(best);
  return source;
}

void joinTimeTrace(Compile& compile, EventList& logged, EventList& timed) {
  const auto keyOf = [&](const Event& step) {
    return format::hashBytes(compile.pass(step.pass).name) * 31 +
           format::hashBytes(compile.unit(compile.ownerOf(step.unit)).name);
  };
  MergedEvents merged = mergeTimed(logged, timed, keyOf, true);
  if (merged.matches == 0 && !logged.empty())
    compile.addCaveat("time_not_joined", "the time trace has none of the log's steps: it may be of "
                                         "another compile, or need -ftime-trace-granularity=0");
  compile.addCaveat("time_assumed",
                    "a time may belong to a later run of the same pass on the same unit; "
                    "-ftime-trace-granularity=0 makes it certain",
                    merged.assumed);
  timed = std::move(merged.events);
}

void finish(Compile& compile, LlvmUnits& units, const std::optional<TimeTrace>& trace,
            const std::optional<Remarks>& remarks, bool ended) {
  EventList logged = compile.takeEvents();
  std::vector<EventList> threads;
  if (trace) {
    threads = traceEvents(*trace, compile, units);
    joinTimeTrace(compile, logged, threads[0]);
    // The frontend's steps lie in no module.
    if (const std::string_view file = units.moduleName(); !file.empty())
      compile.stream().write(format::PropertyRecord{format::property::file, file});
  } else {
    threads.push_back(std::move(logged));
  }
  if (remarks)
    writeRemarks(*remarks, compile, threads[0]);
  compile.write(threads, ended);
}

template <typename T> std::optional<T> readIf(std::optional<Source> source, T (*read)(Source&)) {
  return source ? std::optional(read(*source)) : std::nullopt;
}

} // namespace

void finishLlvmCompile(ImportJob& job, Compile& compile, LlvmUnits& units, bool ended, bool last) {
  const fs::path module = units.moduleName();
  const bool alone = job.processCount() == 1 && last;
  finish(compile, units, readIf(claim(job.timeTraces, module, alone), readTimeTrace),
         readIf(claim(job.remarks, module, alone), readRemarks), ended);
}

void finishMlirCompile(Compile& compile, UnitId root, std::vector<TimingReport> timing,
                       bool ended) {
  EventList events = compile.takeEvents();
  if (!timing.empty()) {
    const auto keyOf = [&](const Event& step) {
      return format::hashBytes(compile.pass(step.pass).name);
    };
    const EventList rows = timingEvents(std::move(timing), compile, root);
    MergedEvents merged = mergeTimed(events, rows, keyOf, false);
    compile.addCaveat("times_are_totals",
                      "the timing report gives one time for all runs at a place in the pipeline, "
                      "so a timed step without IR stands for them all",
                      rows.size() - merged.matches);
    events = std::move(merged.events);
  }
  compile.write({&events, 1}, ended);
}

void importTimingAlone(ImportJob& job, std::string_view tool, std::vector<TimingReport> timing) {
  Compile compile(job, tool);
  finishMlirCompile(compile, compile.addUnit({.kind = "builtin.module", .level = Level::Mlir}),
                    std::move(timing), /*ended=*/true);
}

void importUnclaimed(ImportJob& job) {
  const bool onePair = job.timeTraces.size() == 1;
  const auto import = [&](const std::optional<TimeTrace>& trace,
                          const std::optional<Remarks>& remarks, const fs::path& path) {
    Compile compile(job, trace && !trace->tool.empty() ? trace->tool : "LLVM");
    LlvmUnits units(compile);
    // Until a better name turns up.
    compile.stream().write(format::PropertyRecord{format::property::file, path.native()});
    finish(compile, units, trace, remarks, true);
  };
  for (Source& source : job.timeTraces)
    import(readTimeTrace(source), readIf(claim(job.remarks, source.path(), onePair), readRemarks),
           source.path());
  for (Source& source : job.remarks)
    import(std::nullopt, readRemarks(source), source.path());
}

} // namespace passtrace::importers
