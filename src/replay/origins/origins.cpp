#include "replay/origins/origins.h"

#include "capture/recorder/origin_requests.h"
#include "format/replay_records.h"
#include "model/ir_printer.h"
#include "replay/engine/fill.h"
#include "replay/engine/step_matching.h"
#include "replay/origins/acts.h"
#include "replay/origins/requests.h"
#include "replay/repro/recorded_command.h"
#include "support/error.h"
#include "support/text.h"

#include <set>

namespace passtrace {
namespace {

namespace fs = std::filesystem;

/// Finds the replay's versions for the original's, by their text. Their numbers may differ, as a
/// recording with lineage has more.
class VersionPairs {
public:
  VersionPairs(IrStore& original, IrStore& replay)
      : original_(original), replay_(replay), originalKeys_(unitKeysOf(original.process())) {
    const std::vector<uint64_t> keys = unitKeysOf(replay.process());
    for (size_t i = 1; i < keys.size(); ++i)
      replayUnits_[keys[i]].push_back(static_cast<UnitId>(i));
  }

  /// Among those that a step of the replay began with or made, the latest first.
  const std::vector<const Change*>& find(UnitId unit, Moment moment, StepIndex inReplay) {
    const auto [entry, isNew] = found_.try_emplace({unit, moment, inReplay});
    if (!isNew)
      return entry->second;
    const Process& replay = replay_.process();
    const Step& step = replay.steps[inReplay];
    const std::string text = textOf(original_, unit, moment);
    for (const UnitId twin : replayUnits_[originalKeys_[static_cast<size_t>(unit)]])
      for (const uint32_t index : replay.unit(twin).changes) {
        const Change& change = replay.changes[index];
        const auto after = static_cast<Moment>(index + 1);
        if (change.version != 0 &&
            (&change == replay.changeAt(twin, step.before) ||
             (after > step.before && after <= step.after)) &&
            textOf(replay_, twin, after) == text)
          entry->second.insert(entry->second.begin(), &change);
      }
    return entry->second;
  }

private:
  static std::string textOf(IrStore& store, UnitId unit, Moment moment) {
    return joinLines(IrPrinter(store).print(unit, moment, IrPrinter::Definitions::Never,
                                            IrPrinter::Embedded::AsOneLine));
  }

  IrStore& original_;
  IrStore& replay_;
  std::vector<uint64_t> originalKeys_;
  std::unordered_map<uint64_t, std::vector<UnitId>> replayUnits_;
  std::map<std::tuple<UnitId, Moment, StepIndex>, std::vector<const Change*>> found_;
};

/// A replay of one compile that watches what is asked about. It ends after the last such step.
class WatchedReplay {
public:
  WatchedReplay(const Recording& recording, IrStore& store,
                std::span<const OriginQuestion> questions)
      : file_(recording.file(store.process().index)), original_(store.process()),
        replayer_(recording, original_), recording_(run(requestsFor(store, questions))),
        replay_(recording_.load(0)), matching_(matchSteps(original_, replay_)),
        store_(recording_.file(0), replay_), versions_(store, store_),
        acts_(recording_.file(0), replay_, [this](CodeFile& code, const std::string& path) {
          nameAddresses(code, path, contentOf(path), stockTool(original_, "llvm-symbolizer"));
        }) {}

  std::optional<Origin> answer(const OriginQuestion& question) {
    const auto number = static_cast<uint64_t>(question.step);
    const StepIndex step = matching_.inReplay[number - original_.firstStepId];
    if (step == noStep)
      fail("the replay of {} has no step {}: {}", describeCompile(original_), number,
           matching_.difference);
    const auto [unit, moment, line] = question.place;
    const std::vector<const Change*>& twins = versions_.find(unit, moment, step);
    if (twins.empty())
      notes_.insert(fmt::format("the replay did not come to the same IR at step {}, so that has no "
                                "origins{}",
                                number, timedOut_ ? "; it ran out of time" : ""));
    for (const Change* twin : twins)
      if (std::optional<Origin> origin =
              acts_.originOf(step, twin->unit, twin->version, line, question.event)) {
        noteLimitsOf(*origin);
        return origin;
      }
    return std::nullopt;
  }

  std::set<std::string> notes() const {
    std::set<std::string> notes = notes_;
    for (const Caveat& caveat : replay_.caveats)
      if (caveat.name == recorder::originsMissingCaveat ||
          (caveat.name == "not_recorded" && contains(caveat.explanation, "origins")))
        notes.insert(printable(caveat.explanation));
    if (!acts_.sawLines())
      notes.insert(fmt::format("no instruction of {} could be watched; that takes x86-64, and a "
                               "shared LLVM or MLIR or one that has its symbols",
                               describeCompile(original_)));
    for (const std::string& path : strippedFiles_)
      notes.insert(adviseOnSymbols(path));
    return notes;
  }

private:
  Recording run(const std::string& requests) {
    const fs::path path = scratch_.path() / "requests";
    writeFile(path, requests);
    ReplayChanges changes{.environment = filtersOf(original_)};
    changes.environment[environment::origins] = path;
    // One thread is watched at a time, and MLIR's would wait for one another.
    if (format::replayHostOf(replayer_.inputs().program) == format::ReplayHost::MlirTool)
      changes.libraryOptions = {"--mlir-disable-threading"};
    const ReplayRun result = replayer_.run(changes, scratch_.path() / "rec");
    timedOut_ = result.timedOut;
    Recording recording(scratch_.path() / "rec");
    if (recording.processCount() != 1)
      fail("the replay of {} runs no pass: {}", describeCompile(original_),
           printable(trim(result.outcome.output).substr(0, 300)));
    return recording;
  }

  /// A plugin was loaded from the recording, whatever has since become of its file.
  fs::path contentOf(const std::string& path) const {
    std::string loaded = (fs::path(original_.directory) / path).lexically_normal();
    for (const auto& [kept, hash] : replayer_.inputs().files)
      if (loaded.ends_with(kept)) {
        writeFile(scratch_.path() / "plugin", readKeptContent(file_, hash));
        return scratch_.path() / "plugin";
      }
    return loaded;
  }

  void noteLimitsOf(const Origin& origin) {
    if (origin.stack.empty())
      return;
    const CompilerFrame& frame = origin.stack.front();
    const CodeFile& code = acts_.files().at(frame.library);
    if (!code.problem.empty())
      notes_.insert(printable(fmt::format("the symbols or lines of {} could not be read: {}",
                                          frame.library, code.problem)));
    if (code.isStripped && frame.function.empty() && origin.pattern.empty())
      strippedFiles_.insert(frame.library);
  }

  const format::ProcessFile& file_;
  const Process& original_;
  const TemporaryDirectory scratch_;
  bool timedOut_ = false;
  Replayer replayer_;
  const Recording recording_;
  const Process replay_;
  const StepMatching matching_;
  IrStore store_;
  VersionPairs versions_;
  const Acts acts_;
  std::set<std::string> notes_;
  std::set<std::string> strippedFiles_;
};

bool hasOrigins(Level level) {
  return level == Level::Llvm || level == Level::Mir || level == Level::Mlir;
}

} // namespace

Origins::Origins(const Recording& recording, std::span<const OriginQuestion> questions,
                 const AskToRun& ask) {
  std::map<size_t, std::vector<OriginQuestion>> byProcess;
  for (const OriginQuestion& question : questions)
    byProcess[recording.locate(question.step).process].push_back(question);

  size_t refused = 0;
  for (auto& [index, asked] : byProcess) {
    const Process process = recording.load(index);
    std::erase_if(asked, [&](const OriginQuestion& question) {
      return !hasOrigins(process.unit(question.place.unit).level);
    });
    if (asked.empty()) {
      notes_.insert("only LLVM IR, MIR and MLIR have origins");
      continue;
    }
    try {
      requireConsent(recording, process, ask);
      IrStore store(recording.file(index), process);
      WatchedReplay replay(recording, store, asked);
      for (const OriginQuestion& question : asked)
        if (std::optional<Origin> origin = replay.answer(question))
          answers_.emplace(question, std::move(*origin));
      notes_.merge(replay.notes());
    } catch (const Error& problem) {
      if (++refused == byProcess.size())
        fail("origins need a replay, and {}", problem.what());
      notes_.insert(problem.what());
    }
  }
}

std::optional<Origin> Origins::of(const std::optional<OriginQuestion>& question) const {
  const auto found = question ? answers_.find(*question) : answers_.end();
  return found != answers_.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace passtrace
