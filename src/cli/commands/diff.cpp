#include "cli/command.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "model/process_with_ir.h"
#include "support/error.h"
#include "support/large_heap.h"

#include <algorithm>

namespace passtrace::cli {
namespace {

class Diff : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--step", &step_, "N", "What this step changed");
    options.option("--unit", &unit_, "U", "Only this unit");
    options.option("--from", &from_, "N", "Compare the unit as this step left it...");
    options.option("--to", &to_, "M", "...with the unit as this step left it");
    options.option("-U,--context", &context_, "LINES", "Lines around each change (default: 3)");
    options.json(json_);
  }

  int run() override {
    if (step_ ? from_ || to_ : !unit_ || !from_ || !to_)
      fail("give either --step N, or --unit U --from N --to M");
    const Recording recording(path_);
    const StepLocation first = recording.locate(static_cast<StepId>(step_ ? *step_ : *from_));
    const StepLocation last = step_ ? first : recording.locate(static_cast<StepId>(*to_));
    if (first.process != last.process)
      fail("steps {} and {} are in different compiles; `passtrace compare` is for that", *from_,
           *to_);
    IrStore& store = keepUntilExit<ProcessWithIr>(recording, first.process).store();
    auto& diffs = keepUntilExit<std::vector<UnitDiff>>();
    if (step_)
      diffs = diffStep(store, first.step, unit_);
    else
      diffs.push_back(diffRange(store, *unit_, first.step, last.step));

    const size_t touched = diffs.size();
    std::erase_if(diffs, [](const UnitDiff& diff) { return hunksOf(diff.lines, 0).empty(); });
    if (diffs.empty())
      printNote(step_ && touched != 0
                    ? "only numbering, or metadata that the text refers to, changed"
                    : "nothing changed");
    startPager();
    for (const UnitDiff& diff : diffs)
      json_ ? printJsonRow(DiffHunks{diff, context_}) : printDiff(diff, context_);
    return Done;
  }

private:
  std::string path_;
  std::optional<uint64_t> step_;
  std::optional<std::string> unit_;
  std::optional<uint64_t> from_;
  std::optional<uint64_t> to_;
  uint64_t context_ = 3;
  bool json_ = false;
};

const Registration<Diff> registration({"diff", "Print what a step, or a range of steps, changed",
                                       "passtrace diff --step 1200"});

} // namespace
} // namespace passtrace::cli
