#include "cli/command.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "ir/elision.h"
#include "model/process_with_ir.h"
#include "replay/origins/rewrites.h"
#include "support/error.h"
#include "support/large_heap.h"
#include "support/parallel.h"
#include "support/text.h"

namespace passtrace::cli {
namespace {

std::string rewriteText(const DiffRewrite& rewrite) {
  const std::string by = rewrite.origin ? describe(*rewrite.origin) : "no origin was seen";
  std::string text =
      paint(Colour::Bold, printable(fmt::format("{}. {}: {}", rewrite.number, rewrite.label, by)));
  for (const RewrittenLine& line : rewrite.lines) {
    text += '\n' + paint(line.isAdded ? Colour::Green : Colour::Red,
                         (line.isAdded ? '+' : '-') + line.text);
    if (line.origin && nameOf(*line.origin) != nameOf(*rewrite.origin))
      text += paint(Colour::Dim, printable("  <- " + describe(*line.origin)));
  }
  return text + '\n';
}

class Diff : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--step", &step_, "N", "What this step changed");
    options.option("--unit", &unit_, "U", "Only this unit");
    options.option("--from", &from_, "N", "Compare the unit as this step left it...");
    options.option("--to", &to_, "M", "...with the unit as this step left it");
    options.option("-U,--context", &context_, "LINES", "Lines around each change (default: 3)");
    options.option("--elide-larger-than", &elementLimit_, "N",
                   "Leave out the data of constants with more than N elements");
    options.flag("--origins", origins_,
                 "Replay the step, and split it into rewrites with the compiler's code for each");
    options.json(json_);
    replaying_.declare(options);
  }

  int run() override {
    if (step_ ? from_ || to_ : !unit_ || !from_ || !to_)
      fail("give either --step N, or --unit U --from N --to M");
    if (origins_ && !step_)
      fail("--origins splits one step; give --step N");
    const Recording recording = replaying_.open(path_, {.step = step_ ? step_ : from_});
    const StepLocation first = recording.locate(static_cast<StepId>(step_ ? *step_ : *from_));
    const StepLocation last = step_ ? first : recording.locate(static_cast<StepId>(*to_));
    if (first.process != last.process)
      fail("steps {} and {} are in different compiles; `passtrace compare` is for that", *from_,
           *to_);
    // A unit may be asked for by a name that it gets only later.
    const ReadUntil until = unit_ ? ReadUntil::ProcessEnds : ReadUntil::StepEnds;
    if (origins_)
      printRewrites(recording, first);
    else if (step_)
      printStep(keepUntilExit<ProcessWithIr>(recording, first, until).store());
    else
      emit(render(diffRange(keepUntilExit<ProcessWithIr>(recording, first.process).store(), *unit_,
                            first.step, last.step)));
    if (printedSome_ && isInexact_)
      printNote(inexactDiffNote);
    if (!printedSome_)
      printNote(touchedSome_ ? unseenChangeNote
                : isKnown_   ? "nothing changed"
                             : "no change was seen, but the recording does not rule one out");
    return Done;
  }

private:
  /// A module pass may change all there is, so each unit is printed and freed in its turn.
  void printStep(IrStore& store) {
    const auto sides = sidesOfStep(store, 0, unit_);
    touchedSome_ = !sides.empty();
    isKnown_ = store.process().steps[0].changed().has_value();
    for (const auto& [before, after] : sides)
      isInexact_ |= before.unit != UnitId::None && after.unit != UnitId::None &&
                    store.process().changeAt(after.unit, after.moment)->step == noStep;
    const auto renderUnit = [&](size_t i) {
      const auto [before, after] = sides[i];
      UnitDiff diff = diffUnit(store, before, after);
      for (const UnitId unit : {before.unit, after.unit})
        if (unit != UnitId::None)
          store.forget(unit);
      return render(std::move(diff));
    };
    parallelInOrder(sides.size(), renderUnit, [&](std::string_view text) { emit(text); });
  }

  void printRewrites(const Recording& recording, StepLocation step) {
    IrStore& store = keepUntilExit<ProcessWithIr>(recording, step.process).store();
    requireStep(store.process(), step.step);
    touchedSome_ = !sidesOfStep(store, step.step, unit_).empty();
    const SplitDiff split =
        splitIntoRewrites(recording, store, step.step, unit_, replaying_.asker(), elementLimit_);
    for (const DiffRewrite& rewrite : split.rewrites)
      emit(json_ ? Json().value(rewrite).take() + '\n'
                 : (printedSome_ ? "\n" : "") + rewriteText(rewrite));
    std::ranges::for_each(split.notes, printNote);
  }

  std::string render(UnitDiff diff) const {
    // The lines are already paired, so a change in what is left out still shows.
    if (elementLimit_)
      for (IrText* text : {&diff.before, &diff.after})
        ir::elideLargeConstants(*text, diff.level, *elementLimit_);
    if (!json_)
      return diffText(diff, context_);
    return ir::hunksOf(diff.lines, 0).empty()
               ? ""
               : Json().value(DiffHunks{diff, context_}).take() + '\n';
  }

  void emit(std::string_view text) {
    if (text.empty())
      return;
    printedSome_ = true;
    startPager();
    print(text);
  }

  std::string path_;
  std::optional<uint64_t> step_;
  std::optional<std::string> unit_;
  std::optional<uint64_t> from_;
  std::optional<uint64_t> to_;
  uint64_t context_ = 3;
  std::optional<uint64_t> elementLimit_;
  bool origins_ = false;
  bool json_ = false;
  /// Whether the recording tells if the step changed anything.
  bool isKnown_ = true;
  bool isInexact_ = false;
  bool touchedSome_ = false;
  bool printedSome_ = false;
  Replaying replaying_;
};

const Registration<Diff> registration({"diff", "Print what a step, or a range of steps, changed",
                                       "passtrace diff --step 1200"});

} // namespace
} // namespace passtrace::cli
