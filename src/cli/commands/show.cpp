#include "analysis/assembly/last_state.h"
#include "analysis/queries/step_ir.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "model/process_with_ir.h"
#include "support/error.h"
#include "support/large_heap.h"

#include <fmt/core.h>

namespace passtrace::cli {
namespace {

class Show : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--step", &step_, "N",
                   "The step; without it, the last state of --unit at --level");
    options.option("--unit", &request_.unit, "U", "This unit, in place of the step's own");
    options.option("--level", &request_.level, "LEVEL", "The unit's IR of this kind")
        .oneOf({"llvm", "mir", "asm", "mlir", "hlo", "halide"});
    options.option("--file", &file_, "TEXT", "Only compiles of files with this in their name");
    options.flag("--before", before_, "The step's input, in place of its result");
    options.flag("--module", request_.wholeModule, "The whole module");
    options.flag("--definitions", request_.definitions,
                 "Add the types, attribute groups and metadata that the text refers to");
    options.option("--elide-larger-than", &request_.elementLimit, "N",
                   "Leave out the data of constants with more than N elements");
    replaying_.declare(options);
  }

  int run() override {
    if (!step_ && (!request_.unit || request_.level.empty() || before_ || request_.wholeModule))
      fail("give either --step N, or --unit U --level LEVEL");
    const IrText& text = keepUntilExit<IrText>(step_ ? atStep() : atEnd());
    startPager();
    for (const IrLine& lines : text)
      printLine(lines.text);
    return Done;
  }

private:
  IrText atStep() {
    const Recording recording = replaying_.open(path_, {.step = step_});
    const StepLocation location = recording.locate(static_cast<StepId>(*step_));
    // A unit may be asked for by a name that it gets only later.
    const ReadUntil until = request_.unit ? ReadUntil::ProcessEnds : ReadUntil::StepEnds;
    IrStore& store = keepUntilExit<ProcessWithIr>(recording, location, until).store();
    request_.side = before_ ? Side::Before : Side::After;
    IrText text = showStep(store, 0, request_);
    if (text.empty())
      printNote(
          fmt::format("the unit does not exist {} step {}", before_ ? "before" : "after", *step_));
    return text;
  }

  IrText atEnd() {
    const Recording recording = replaying_.open(path_, {.unit = request_.unit, .file = file_});
    const LastState last = findLastState(recording, *request_.unit, request_.level, file_);
    IrStore& store = keepUntilExit<ProcessWithIr>(recording, last.process).store();
    return showUnits(store, {&last.unit, 1}, last.moment, request_);
  }

  std::string path_;
  std::optional<uint64_t> step_;
  std::string file_;
  bool before_ = false;
  ShowRequest request_{.joined = true};
  Replaying replaying_;
};

const Registration<Show> registration({"show", "Print the IR after or before a step",
                                       "passtrace show --step 1200 --unit main --before"});

} // namespace
} // namespace passtrace::cli
