#include "analysis/lineage/why.h"

#include "analysis/queries/selection.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "format/replay_records.h"
#include "replay/origins/origins.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <mutex>

namespace passtrace::cli {
namespace {

void printRelatives(std::string_view lead, const std::vector<ChainRow::Relative>& relatives,
                    const ChainRow& row, size_t indent) {
  for (const ChainRow::Relative& relative : relatives)
    printLine(paint(Colour::Dim,
                    printable(fmt::format(
                        "{:{}}{} {}: {}{}", "", indent, lead, relative.event, relative.text,
                        relative.unit != row.unit ? "  in " + demangleName(relative.unit) : ""))));
}

std::optional<OriginQuestion> questionAbout(const ChainRow& row) {
  return passtrace::questionAbout(row.author, row.place, row.lineEvent);
}

void printChain(const WhyAnswer::Instruction& instruction, const Origins& origins) {
  printLine(
      paint(Colour::Bold, printable(fmt::format("{} ({})  {}", demangle(instruction.unit),
                                                nameOf(instruction.level), instruction.text))));
  constexpr size_t longestPass = 36;
  size_t width = 0;
  for (const ChainRow& row : instruction.chain)
    width = std::min(std::max(width, row.author.pass.size()), longestPass);
  const size_t indent = width + 39;
  std::string_view unit = instruction.unit;
  for (const ChainRow& row : instruction.chain) {
    if (row.event == "source") {
      printLine(printable(fmt::format("{:7}  {:{}}  {}{}", "", "source", indent - 11, row.location,
                                      row.text != row.location ? "  " + row.text : "")));
      continue;
    }
    if (withoutLtoSuffix(std::exchange(unit, row.unit)) != withoutLtoSuffix(row.unit))
      printLine(paint(Colour::Cyan, printable(fmt::format("{:9}in {}", "", demangle(row.unit)))));
    const std::optional<uint64_t> step = numberOf(row.author);
    const std::string evidence = fmt::format("{:9}", nameOf(row.evidence));
    printLine(fmt::format(
        "{:>7}  {:{}}  {:4}  {:10} {}  {}", step ? std::to_string(*step) : "-",
        printable(row.author.pass), width, nameOf(row.level), row.event,
        paint(row.evidence == Evidence::Observed ? Colour::Dim : Colour::Yellow, evidence),
        printable(row.text)));
    if (const std::optional<Origin> origin = origins.of(questionAbout(row)))
      printLine(paint(Colour::Cyan, printable(fmt::format("{:9}by {}", "", describe(*origin)))));
    printRelatives("perhaps", row.candidates, row, indent);
    printRelatives("also", row.others, row, indent);
    if (row.otherCount > row.others.size())
      printLine(paint(Colour::Dim, fmt::format("{:{}}and {} more", "", indent,
                                               row.otherCount - row.others.size())));
  }
}

void noteGaps(const WhyAnswer& answer) {
  std::set<std::string> notes;
  for (const WhyAnswer::Instruction& instruction : answer.instructions)
    for (std::string& note : notesOnChain(instruction.chain))
      notes.insert(std::move(note));
  std::ranges::for_each(notes, printNote);
  if (answer.matched > answer.instructions.size())
    printNote(fmt::format("these are the first {} of {} instructions that match; see --limit",
                          answer.instructions.size(), formatCount(answer.matched)));
  if (!answer.namesakes.empty())
    printNote(printable(fmt::format(
        "{} fits too{}; choose with --file or the exact symbol", answer.namesakes[0],
        answer.namesakes.size() > 1 ? fmt::format(", and {} more", answer.namesakes.size() - 1)
                                    : "")));
}

class Why : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--unit", &unit_, "U", "The function");
    options.option("--address", &address_, "A", "The emitted instruction at 0x4c or f+0x4c");
    options.option("--program", &program_, "FILE",
                   "The linked program or library that the address is in");
    options.option("--grep", &query_.choice.text, "TEXT", "The instructions that hold this text");
    options.option("--line", &line_, "FILE:LINE", "The instructions from this source line");
    options.option("--variable", &query_.choice.variable, "NAME",
                   "The instructions that give, load or store this source variable");
    options
        .option("--level", &query_.level, "LEVEL",
                "Search this kind of IR, not the lowest that matches")
        .oneOf({"asm", "mir", "llvm", "mlir", "hlo", "halide"});
    options.option("--file", &query_.file, "TEXT",
                   "Only compiles of files with this in their name");
    options.option("--step", &step_, "N",
                   "Search the function as this step left it, not as it ended");
    options.option(
        "--limit", &limit_, "N",
        "Explain this many instructions; 0 for all. The default is 20, or all with --json");
    options.flag("--full", full_, "Fold nothing, and list what each instruction took over later");
    options.flag("--origins", origins_, "Replay, and name the compiler's code behind each step");
    options.json(json_);
    replaying_.declare(options);
  }

  int run() override {
    makeQuery();
    const std::vector<size_t> processes = chooseProcesses(Recording(path_));
    bool sawIr = false;
    for (const size_t process : processes) {
      const Recording recording = openFor(process, processes.size() > 1);
      Ancestry ancestry(recording);
      WhyAnswer answer = explainInstructions(ancestry, process, query_);
      sawIr |= answer.sawIr;
      if (const Process& loaded = ancestry.tracksOf(process).process();
          unit_ && findUnits(loaded, *unit_).empty())
        failUnknownUnit(loaded, *unit_);
      if (answer.matched == 0)
        continue;
      warnOfDamage(recording.caveats());
      warnOfDamage(ancestry.tracksOf(process).process().caveats);
      warnOfDamage(ancestry.tracksOf(process).links().caveats());
      if (processes.size() > 1 && !query_.address)
        printNote(printable(fmt::format("{} have that function, and this is {}; choose with --file",
                                        plural(processes.size(), "compile"),
                                        answer.instructions[0].chain[0].file)));
      print(answer, findOrigins(recording, answer));
      return Done;
    }
    if (!sawIr)
      fail("the recording has no {} for that; check --level and --file, and record with no filter "
           "and without --ir none",
           query_.address ? "assembly" : "IR");
    if (query_.address)
      fail("no recorded instruction is at {}{}", printable(*address_),
           program_ ? "" : "; for an address in a linked program, give --program");
    printNote("no instruction matches; `passtrace blame` also finds those that are gone");
    return Done;
  }

private:
  void makeQuery() {
    const bool searches = query_.choice.text || line_ || query_.choice.variable;
    if (address_.has_value() == searches)
      fail("say which instruction, either with --address, or with --grep, --line or --variable");
    if (!address_ && (!unit_ || program_))
      fail("{}", program_ ? "--program goes with --address"
                          : "say which function to search, with --unit");
    if (address_ && query_.level.value_or("asm") != "asm")
      fail("only assembly has addresses; leave out --level");
    if (address_) {
      query_.address = parseAddress(*address_, program_);
      query_.units = query_.address->functions;
    }
    if (unit_)
      query_.units = {*unit_};
    if (line_)
      query_.choice.source.emplace(*line_);
    if (step_)
      query_.step = static_cast<StepId>(*step_);
    query_.folding = full_ ? Folding::ShowAll : Folding::FoldTrivial;
    constexpr uint64_t screenful = 20;
    const uint64_t limit = limit_.value_or(json_ ? 0 : screenful);
    query_.limit = limit == 0 ? SIZE_MAX : limit;
  }

  /// Those that have the function. One that generated code for it comes before one that did not.
  std::vector<size_t> chooseProcesses(const Recording& recording) {
    if (query_.step)
      return {recording.locate(*query_.step).process};
    // Loading takes a while, but a replay for a mistyped name takes longer.
    if (recording.processCount() == 1 &&
        recording.file(0).path().extension() == format::replayedExtension)
      return {0};
    std::mutex lock;
    std::vector<std::pair<bool, size_t>> found;
    recording.visitInParallel([&](const Process& process) {
      const std::vector<UnitId> units = unitsAskedAbout(process, query_);
      const std::scoped_lock guard(lock);
      if (!units.empty()) {
        const Level level = process.unit(units[0]).level;
        found.emplace_back(level != Level::Asm && level != Level::Mir, process.index);
        firstSteps_[process.index] = process.firstStepId;
      }
    });
    if (found.empty() && !query_.units.empty() && query_.file.empty())
      failUnknownUnit(recording, query_.units[0]);
    std::ranges::sort(found);
    std::vector<size_t> processes;
    processes.reserve(found.size());
    for (const auto& [lacksCode, process] : found)
      processes.push_back(process);
    return processes;
  }

  Recording openFor(size_t process, bool isOneOfSeveral) {
    // Before a link, the compile that made the function has the start of its history.
    if (isOneOfSeveral && !query_.units.empty() && !query_.step &&
        Recording(path_).load(process).tool.starts_with("ld"))
      replaying_.open(path_, {.unit = query_.units[0]});
    const auto first = firstSteps_.find(process);
    return replaying_.open(
        path_, {.step = first != firstSteps_.end() ? first->second : step_, .lineage = true});
  }

  Origins findOrigins(const Recording& recording, const WhyAnswer& answer) const {
    std::vector<OriginQuestion> questions;
    for (const WhyAnswer::Instruction& instruction : answer.instructions)
      for (const ChainRow& row : instruction.chain)
        if (const auto question = origins_ ? questionAbout(row) : std::nullopt)
          questions.push_back(*question);
    return {recording, questions, replaying_.asker()};
  }

  void print(const WhyAnswer& answer, const Origins& origins) const {
    startPager();
    for (const WhyAnswer::Instruction& instruction : answer.instructions) {
      if (!json_) {
        cli::print(&instruction == answer.instructions.data() ? "" : "\n");
        printChain(instruction, origins);
        continue;
      }
      for (const ChainRow& row : instruction.chain) {
        Json json;
        writeFields(json.beginObject(), row);
        writeOriginFields(json, origins.of(questionAbout(row)));
        printLine(json.endObject().take());
      }
    }
    noteGaps(answer);
    std::ranges::for_each(origins.notes(), printNote);
  }

  std::string path_;
  WhyQuery query_;
  std::optional<std::string> unit_;
  std::optional<std::string> address_;
  std::optional<std::string> program_;
  std::optional<std::string> line_;
  std::optional<uint64_t> step_;
  std::optional<uint64_t> limit_;
  bool full_ = false;
  bool origins_ = false;
  bool json_ = false;
  std::map<size_t, uint64_t> firstSteps_;
  Replaying replaying_;
};

const Registration<Why>
    registration({"why", "Follow an instruction back to the source, through each pass that made it",
                  "passtrace why --unit parse --address 0x4c"});

} // namespace
} // namespace passtrace::cli
