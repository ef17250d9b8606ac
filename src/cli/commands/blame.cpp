#include "analysis/blame/blame.h"
#include "analysis/lineage/trace.h"
#include "analysis/queries/selection.h"
#include "analysis/queries/source_files.h"
#include "analysis/queries/step_ir.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "cli/table.h"
#include "replay/origins/origins.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace::cli {
namespace {

std::string stepText(const Author& author) {
  return author.step ? std::to_string(static_cast<uint64_t>(*author.step)) : "-";
}

/// Says how the lines that were printed had been followed.
template <typename Row> void noteMatching(const std::vector<Row>& rows) {
  const auto byText = std::ranges::count(rows, Matching::Text, &Row::matching);
  if (byText == 0)
    printNote("instructions were followed by their recorded identity");
  else if (static_cast<size_t>(byText) == rows.size())
    printNote("instructions were followed by their text, which can confuse look-alikes");
  else
    printNote("lines marked ~ were followed by their text, the others by their recorded identity");
}

std::string marked(Matching matching, const std::string& text) {
  return (matching == Matching::Text ? "~ " : "  ") + text;
}

std::optional<OriginQuestion> questionAbout(const BlamedLine& line) {
  return passtrace::questionAbout(line.changed.value_or(line.added), line.place,
                                  line.changed ? LineEvent::Changed : LineEvent::Added);
}

std::optional<OriginQuestion> questionAbout(const BlameEvent& event) {
  return passtrace::questionAbout(event.author, event.place, event.event);
}

void printLines(const std::vector<BlamedLine>& lines, const Origins& origins) {
  Table table({{"step", Table::Right},
               {"added by", Table::Left, 28},
               {"step", Table::Right},
               {"last changed by", Table::Left, 28},
               {""}});
  for (const BlamedLine& line : lines) {
    const std::optional<Origin> origin = origins.of(questionAbout(line));
    table.addRow({stepText(line.added), line.added.pass,
                  line.changed ? stepText(*line.changed) : "",
                  line.changed ? line.changed->pass : "",
                  marked(line.matching, line.text) + (origin ? "  <- " + describe(*origin) : "")});
  }
  table.print();
}

std::string describeParent(const BlameEvent& event) {
  if (!event.parent)
    return {};
  const auto& [instruction, relation, evidence] = *event.parent;
  if (relation == "folded")
    return fmt::format(", where inlining made no copy of [{}] ({})", instruction, nameOf(evidence));
  return fmt::format(", {} [{}] ({})",
                     relation == "replaced" ? "in place of" : fmt::format("{} from", relation),
                     instruction, nameOf(evidence));
}

/// One paragraph for each instruction, under the unit that it was in.
void printLives(std::vector<BlameEvent> events, const Origins& origins) {
  std::map<uint64_t, size_t> firstEvents;
  for (const BlameEvent& event : events)
    firstEvents.emplace(event.instruction, firstEvents.size());
  std::ranges::stable_sort(events, {},
                           [&](const BlameEvent& event) { return firstEvents[event.instruction]; });
  const bool numbersLines =
      std::ranges::any_of(events, [](const BlameEvent& event) { return event.parent.has_value(); });
  size_t width = 0;
  for (const BlameEvent& event : events)
    width = std::max(width, event.author.pass.size());
  for (size_t i = 0; i < events.size(); ++i) {
    const BlameEvent& event = events[i];
    if (i == 0 || event.instruction != events[i - 1].instruction) {
      // A log may define an instruction's location in only some of its dumps.
      size_t located = i;
      while (events[located].location.empty() && located + 1 < events.size() &&
             events[located + 1].instruction == event.instruction)
        ++located;
      const std::string& where =
          events[located].location.empty() ? event.file : events[located].location;
      print(i == 0 ? "" : "\n");
      printLine(paint(Colour::Bold, printable(fmt::format(
                                        "{}{} ({}) {}",
                                        numbersLines ? fmt::format("[{}] ", event.instruction) : "",
                                        demangle(event.unit), nameOf(event.level), where))) +
                describeParent(event));
    }
    const Colour colour = event.event == LineEvent::Added     ? Colour::Green
                          : event.event == LineEvent::Removed ? Colour::Red
                                                              : Colour::Yellow;
    printLine(fmt::format("{:>7}  {}  {:{}} {}", stepText(event.author),
                          paint(colour, fmt::format("{:7}", nameOf(event.event))),
                          printable(event.author.pass), width,
                          marked(event.matching, printable(event.text))));
    const auto printDetail = [&](const std::string& text) {
      printLine(paint(Colour::Dim, fmt::format("{:{}}{}", "", width + 21, printable(text))));
    };
    if (const std::optional<Origin> origin = origins.of(questionAbout(event)))
      printDetail("by " + describe(*origin));
    if (event.replacedBy)
      printDetail("replaced by " + *event.replacedBy);
    for (const DecisionRow& remark : event.remarks)
      printDetail(fmt::format("{} by {}: {}", remark.kind, remark.pass, remark.text));
  }
}

class Blame : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--unit", &unit_, "U", "The function or other unit");
    options.option("--grep", &grep_, "TEXT", "Follow the instructions that ever held this text");
    options.option("--line", &line_, "FILE:LINE", "Follow the instructions from this source line");
    options.option("--variable", &variable_, "NAME",
                   "Follow the instructions that give, load or store this source variable");
    options.flag("--surviving", surviving_,
                 "Only those that are still there in the end, with the remarks about them");
    options.option("--level", &level_, "LEVEL", "Only this kind of IR")
        .oneOf({"llvm", "mir", "asm", "mlir", "hlo", "halide"});
    options.option("--file", &file_, "TEXT", "Only compiles of files with this in their name");
    options.option("--step", &step_, "N", "Blame the unit as this step left it, not as it ended");
    options.flag("--origins", origins_, "Replay, and name the compiler's code behind each step");
    options.json(json_);
    replaying_.declare(options);
  }

  int run() override {
    const bool searches = grep_ || line_ || variable_ || surviving_;
    if (!unit_ && !grep_ && !line_ && !variable_)
      fail("say what to blame: --unit U, --grep TEXT, --line FILE:LINE or --variable NAME");
    if (step_ && searches)
      fail("--step picks one version of a unit; --grep, --line and --variable search all of them");
    const Recording recording = replaying_.open(path_, {step_, unit_, file_});
    warnOfDamage(recording.caveats());
    if (searches)
      trace(recording);
    else
      annotate(recording);
    return Done;
  }

private:
  /// The units that the options name, with all that they hold if `withContent`.
  std::vector<UnitId> selectUnits(const Process& process, bool withContent) {
    std::vector<bool> named(process.units.size(), !unit_);
    if (unit_)
      for (const UnitId unit : findUnits(process, *unit_))
        named[static_cast<size_t>(unit)] = unitExists_ = true;
    std::vector<UnitId> units;
    for (size_t i = 1; i < named.size(); ++i) {
      const Unit& unit = process.units[i];
      named[i] = named[i] || (withContent && named[static_cast<size_t>(unit.parent)]);
      if (named[i] && !unit.changes.empty() && (!level_ || nameOf(unit.level) == *level_) &&
          isInFile(process, static_cast<UnitId>(i), file_))
        units.push_back(static_cast<UnitId>(i));
    }
    return units;
  }

  [[noreturn]] void failWithoutIr(const Recording& recording) const {
    if (unit_ && !unitExists_)
      failUnknownUnit(recording, *unit_);
    fail("the recording has no IR for that; check --level and --file, and record with --ir changed "
         "and no filter");
  }

  template <typename Row>
  void printRows(const Recording& recording, const std::vector<Row>& rows, auto printText) const {
    std::vector<OriginQuestion> questions;
    for (const Row& row : rows)
      if (const auto question = origins_ ? questionAbout(row) : std::nullopt)
        questions.push_back(*question);
    const Origins origins(recording, questions, replaying_.asker());
    startPager();
    if (json_) {
      for (const Row& row : rows) {
        Json json;
        writeFields(json.beginObject(), row);
        if (origins_)
          writeOriginFields(json, origins.of(questionAbout(row)));
        printLine(json.endObject().take());
      }
    } else {
      printText(rows, origins);
      noteMatching(rows);
    }
    std::ranges::for_each(origins.notes(), printNote);
  }

  void trace(const Recording& recording) {
    const LineChoice choice{grep_, line_ ? std::optional(SourceLine(*line_)) : std::nullopt,
                            variable_};
    LineTrace trace;
    for (size_t index = 0; index < recording.processCount(); ++index) {
      // Most compiles of a build do not have the unit, and their IR is not read.
      if (recording.processCount() > 1 && selectUnits(recording.load(index), true).empty())
        continue;
      Ancestry ancestry(recording);
      TrackSet& tracks = ancestry.tracksOf(index);
      warnOfDamage(tracks.process().caveats);
      traceLines(ancestry, tracks, selectUnits(tracks.process(), true), choice,
                 surviving_ ? Keep::Survivors : Keep::All, trace);
    }
    if (!trace.sawIr)
      failWithoutIr(recording);
    constexpr std::string_view wayOut = "LLVM prints the definitions with -print-module-scope";
    if (trace.unlocated != 0 && !trace.sawLocations)
      fail("this IR refers to source locations, but its dumps hold no definitions of them; {}",
           wayOut);
    if (trace.unlocated != 0)
      printWarning(fmt::format(
          "{} could not be searched, as their dumps hold no definitions of their locations; {}",
          plural(trace.unlocated, "instruction"), wayOut));
    if (line_ && !trace.sawLocations)
      fail("this IR has no source locations; compile with -g or -gline-tables-only, or for MLIR "
           "with --mlir-print-debuginfo");
    if (trace.events.empty())
      return printNote(surviving_ ? "no instruction that matched survives"
                                  : "no instruction ever matched");
    printRows(recording, trace.events, printLives);
    if (trace.tooManyToFollow)
      printNote(fmt::format("more than {} instructions matched in one compile, so their copies and "
                            "replacements were not followed",
                            formatCount(mostFollowedLines)));
    if (surviving_ && !trace.sawDecisions)
      printNote("there are no remarks to show; record with --decisions");
  }

  /// Of a symbol's units, the last at its highest level that keeps its code.
  static UnitId preferred(const Process& process, std::span<const UnitId> units) {
    return *std::ranges::max_element(units, {}, [&](UnitId unit) {
      const Level level = process.unit(unit).level;
      const uint32_t last = process.unit(unit).changes.back();
      return std::tuple(level != Level::Asm, level != Level::Mir, process.changes[last].size != 0,
                        last);
    });
  }

  void annotate(const Recording& recording) {
    std::optional<Process> chosen;
    UnitId unit{};
    Moment moment{};
    std::set<std::string> candidates;
    const std::optional<StepLocation> at =
        step_ ? std::optional(recording.locate(static_cast<StepId>(*step_))) : std::nullopt;
    for (size_t index = 0; index < recording.processCount(); ++index) {
      if (at && index != at->process)
        continue;
      Process process = recording.load(index);
      std::vector<UnitId> units = selectUnits(process, false);
      if (units.empty())
        continue;
      if (at) {
        requireIr(process, at->step, Side::After);
        if (!level_)
          units = {findUnitAt(process, at->step, Side::After, *unit_)};
        if (units[0] == UnitId::None)
          fail("'{}' does not exist after step {}", printable(*unit_), *step_);
      }
      for (const UnitId candidate : units)
        candidates.insert(fmt::format("{} in {}", process.nameAt(candidate, process.lastMoment()),
                                      process.fileOf(candidate)));
      if (chosen)
        continue;
      unit = preferred(process, units);
      moment = at ? process.steps[at->step].after : process.lastMoment();
      chosen = std::move(process);
    }
    if (!chosen)
      failWithoutIr(recording);
    if (candidates.size() > 1)
      printNote(printable(fmt::format(
          "{} units have that name, and this is {} in {}; choose with --file or the exact symbol",
          candidates.size(), chosen->nameAt(unit, moment), chosen->fileOf(unit))));
    if (const Change* last = chosen->changeAt(unit, moment);
        last != nullptr && last->kind == ChangeKind::Deleted && last->step != noStep)
      printNote(fmt::format("step {} deleted this unit; here it is as it stood before",
                            static_cast<uint64_t>(chosen->idOf(last->step))));
    warnOfDamage(chosen->caveats);
    IrStore store(recording.file(chosen->index), *chosen);
    const std::vector<BlamedLine> lines = blameLines(store, unit, moment);
    printRows(recording, lines, printLines);
  }

  std::string path_;
  std::optional<std::string> unit_;
  std::optional<std::string> grep_;
  std::optional<std::string> line_;
  std::optional<std::string> variable_;
  std::optional<std::string> level_;
  std::string file_;
  std::optional<uint64_t> step_;
  bool surviving_ = false;
  bool origins_ = false;
  bool json_ = false;
  bool unitExists_ = false;
  Replaying replaying_;
};

const Registration<Blame>
    registration({"blame", "Find the step that added, changed, moved or removed an instruction",
                  "passtrace blame --unit parse --grep 'icmp eq ptr'"});

} // namespace
} // namespace passtrace::cli
