#include "capture/probes/mlir/ir_tracker.h"

#include "capture/recorder/heap.h"
#include "capture/recorder/session.h"
#include "format/text_writer.h"
#include "support/parallel.h"
#include "support/text.h"

#include <llvm/ADT/Hashing.h>
#include <mlir/IR/SymbolTable.h>

namespace passtrace::mlir_probe {
namespace {

using namespace mlir;

/// Starting threads pays from this many units on.
constexpr size_t leastUnitsForThreads = 32;
/// Bounds the text that is held between printing and storing.
constexpr size_t unitsPerBatch = 1024;

bool isOneBlockTable(Operation* op) {
  return op->hasTrait<OpTrait::SymbolTable>() && op->getNumRegions() == 1 &&
         op->getRegion(0).hasOneBlock();
}

/// Values are numbered across a whole region, so operations print alike alone and in their parent
/// only where they share none.
bool printsPieceByPiece(Operation* op) {
  if (!isOneBlockTable(op) || op->getNumResults() != 0)
    return false;
  Block& block = op->getRegion(0).front();
  return !block.empty() && block.args_empty() && llvm::all_of(block, [](Operation& child) {
    return child.getNumResults() == 0 && child.getNumOperands() == 0;
  });
}

bool printsAlone(Operation& op) {
  return op.hasTrait<OpTrait::IsIsolatedFromAbove>() ||
         (op.getNumRegions() == 0 && op.getNumOperands() == 0);
}

/// One unit's part in a refresh.
struct Task {
  Unit* unit = nullptr;
  /// The units that stand for its region. If there are none it prints whole.
  std::vector<UnitId> embedded;
  bool generic = false;

  bool changed = false;
  std::optional<Printout> printout;
  /// The printout's lines, if they are stored already.
  std::vector<FragmentId> lines;
  /// Why it has no printout, though one was wanted.
  const format::CaveatRecord* loss = nullptr;
};

} // namespace

class IrTracker::Job {
public:
  Job(IrTracker& tracker, const Refresh& how, format::Stream& stream)
      : tracker_(tracker), how_(how), stream_(stream) {}

  void run(Unit& unit) {
    const bool isBroken = how_.afterFailure && how_.keep && !isValid(unit.op, true);
    plan(unit, isBroken ? Form::WholeAndGeneric : Form::Any);
    const bool useThreads =
        tasks_.size() >= leastUnitsForThreads && unit.op->getContext()->isMultithreadingEnabled();
    for (MutableArrayRef<Task> rest = tasks_; !rest.empty();) {
      const MutableArrayRef<Task> batch = rest.take_front(unitsPerBatch);
      rest = rest.drop_front(batch.size());
      // Not on MLIR's own pool: a thread that waits there may pick up another pass's work.
      if (useThreads)
        parallelFor(batch.size(), [&](size_t i) { examine(batch[i]); });
      else
        llvm::for_each(batch, [&](Task& task) { examine(task); });
      for (Task& task : batch) {
        writeOrGiveUp(task);
        task = {};
      }
    }
  }

private:
  /// A unit has no text if it uses outer values: it is only there to lead to a unit inside it.
  enum class Form { Any, WholeAndGeneric, None };

  /// Lists the units inside `unit` and then `unit` itself, and notes those that are gone.
  void plan(Unit& unit, Form form) {
    Operation* op = unit.op;
    updateName(unit);
    const bool embeds = form == Form::Any && printsPieceByPiece(op);
    const bool isTable = op->hasTrait<OpTrait::SymbolTable>();
    SmallVector<Operation*> ops;
    if (isTable || !unit.children.empty())
      for (Region& region : op->getRegions())
        for (Operation& child : region.getOps())
          if (embeds ? isPrinted(unit, child)
                     : unit.childByOp.contains(&child) ||
                           (isTable && symbolOf(&child) && printsAlone(child)))
            ops.push_back(&child);
    for (const std::unique_ptr<Unit>& gone : matchChildren(unit, ops, stream_))
      noteDeleted(*gone);

    Task task{.unit = &unit, .generic = form == Form::WholeAndGeneric};
    for (const std::unique_ptr<Unit>& child : unit.children) {
      plan(*child, embeds || printsAlone(*child->op) ? Form::Any : Form::None);
      if (embeds)
        task.embedded.push_back(child->id);
    }
    if (form != Form::None)
      tasks_.push_back(std::move(task));
  }

  bool isPrinted(Unit& parent, Operation& child) const {
    if (child.getNextNode() != nullptr || !child.hasTrait<OpTrait::IsTerminator>())
      return true;
    std::optional<bool>& prints = parent.history.printsTerminator;
    if (!prints && (how_.verified || isValid(parent.op, true)))
      withSurveyor(
          [&](Surveyor& surveyor) { prints = printsTerminator(parent.op, flags_, surveyor); });
    return prints.value_or(true);
  }

  /// Returns the caveat for what kept `print` from finishing, or null.
  const format::CaveatRecord* withSurveyor(function_ref<void(Surveyor&)> print) const {
    // A surveyor that was interrupted is of no more use, but printouts point into it.
    try {
      Surveyor& surveyor = tracker_.borrowSurveyor();
      try {
        print(surveyor);
      } catch (const TooLarge&) {
        tracker_.giveBack(surveyor);
        return &probes::tooLargeCaveat;
      }
      tracker_.giveBack(surveyor);
      return nullptr;
    } catch (const std::bad_alloc&) {
      return &probes::outOfMemoryCaveat;
    }
  }

  void noteDeleted(const Unit& unit) {
    for (const std::unique_ptr<Unit>& child : unit.children)
      noteDeleted(*child);
    if (unit.history.announced)
      stream_.write(
          format::ChangeRecord{.unit = unit.id, .kind = ChangeKind::Deleted, .step = how_.step});
  }

  /// Runs on any thread.
  void examine(Task& task) const {
    const recorder::OwnAllocations own;
    Unit::History& history = task.unit->history;
    Operation* op = task.unit->op;
    const bool isWhole = task.embedded.empty();
    uint64_t now = fingerprint(op, isWhole, flags_.shouldPrintDebugInfo()) + task.generic;
    if (!isWhole)
      now = llvm::hash_combine(
          now, llvm::hash_combine_range(task.embedded.begin(), task.embedded.end()));
    task.changed = std::exchange(history.fingerprint, now) != now;
    history.printed &= !task.changed;
    // A table's own few lines are always kept, as whole-module views start from them.
    if (history.printed || (isWhole && !(how_.keep && task.unit->selected)))
      return;
    history.printed = true;

    OpPrintingFlags flags = flags_;
    flags.skipRegions(!isWhole);
    if (task.generic || (!how_.verified && !isValid(op, isWhole)))
      flags.printGenericOpForm();
    task.loss =
        withSurveyor([&](Surveyor& surveyor) { task.printout = print(op, flags, surveyor); });
    if (task.printout && isWhole && recorder::settings().text.empty())
      storeLines(task);
  }

  void storeLines(Task& task) const {
    try {
      task.lines = tracker_.lines_.store(stream_, *task.printout, {task.unit->op});
    } catch (const std::bad_alloc&) {
      task.printout.reset();
      task.loss = &probes::outOfMemoryCaveat;
    }
  }

  void writeOrGiveUp(Task& task) {
    try {
      write(task);
    } catch (const std::bad_alloc&) {
      task.printout.reset();
      task.loss = &probes::outOfMemoryCaveat;
      write(task);
    }
    if (task.loss != nullptr)
      stream_.write(*task.loss);
  }

  void write(Task& task) {
    Unit& unit = *task.unit;
    Unit::History& history = unit.history;
    if (!task.changed && !task.printout)
      return;
    format::ChangeRecord change{.unit = unit.id, .kind = kindOf(task), .step = how_.step};
    if (history.renamed)
      change.newName = unit.symbol.getValue();
    const std::optional<Printout> withheld = std::exchange(history.withheld, {});

    if (!task.printout) {
      if (change.kind == ChangeKind::Seen && history.announced && !history.kept &&
          !history.renamed && !withheld)
        return;
    } else if (!passesTextFilter(task)) {
      history.withheld = std::move(task.printout);
      if (withheld && withheld->local == history.withheld->local &&
          withheld->constants == history.withheld->constants)
        return;
    } else {
      if (withheld) {
        storeVersion(unit, tracker_.lines_.store(stream_, *withheld, {unit.op}));
        stream_.write(format::ChangeRecord{unit.id, ChangeKind::Earlier, history.version});
      }
      if (task.lines.empty())
        task.lines = tracker_.lines_.store(stream_, *task.printout, {unit.op, task.embedded});
      const bool differs = storeVersion(unit, std::move(task.lines));
      showLines(unit, *task.printout);
      if (!differs && history.kept)
        return;
      change.version = history.version;
      change.size = history.lines.size() - task.embedded.size() - (unit.op->getBlock() ? 0 : 1);
    }
    stream_.write(change);
    history.announced = true;
    history.renamed = false;
    history.kept = change.version != 0;
  }

  void showLines(const Unit& unit, const Printout& printout) {
    if (!recorder::areLinesWanted(unit.id, Level::Mlir))
      return;
    std::vector<recorder::LineObject> objects = linesOfOperations(printout);
    for (recorder::LineObject& object : objects)
      object.line += unit.op->getBlock() == nullptr ? 1 : 0;
    recorder::irWatcher->seeLines(stream_, {unit.id, unit.history.version, Level::Mlir, objects});
  }

  /// The version that removes the text passes too.
  static bool passesTextFilter(const Task& task) {
    const bool has = contains(task.printout->local, recorder::settings().text);
    return std::exchange(task.unit->history.hasFilterText, has) || has || !task.embedded.empty();
  }

  /// Says whether the text differs from the last that was stored.
  bool storeVersion(Unit& unit, std::vector<FragmentId> lines) {
    Unit::History& history = unit.history;
    if (lines == history.lines)
      return false;
    findEdits(history.lines, lines, edits_);
    stream_.write(format::VersionRecord{unit.id, history.version + 1, edits_.finish()});
    ++history.version;
    history.lines = std::move(lines);
    return true;
  }

  ChangeKind kindOf(const Task& task) const {
    const Unit::History& history = task.unit->history;
    if (!how_.blame || !task.changed)
      return ChangeKind::Seen;
    if (!history.announced)
      return ChangeKind::Created;
    return history.renamed ? ChangeKind::Renamed : ChangeKind::Changed;
  }

  IrTracker& tracker_;
  const Refresh& how_;
  format::Stream& stream_;
  const OpPrintingFlags flags_ = recordingFlags();
  std::vector<Task> tasks_;
  format::EditWriter edits_;
};

void IrTracker::refresh(Unit& unit, const Refresh& how, format::Stream& stream) {
  Job(*this, how, stream).run(unit);
}

Surveyor& IrTracker::borrowSurveyor() {
  const std::scoped_lock lock(mutex_);
  return idle_.empty() ? surveyors_.emplace_back(templates_) : *idle_.pop_back_val();
}

void IrTracker::giveBack(Surveyor& surveyor) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(&surveyor);
}

} // namespace passtrace::mlir_probe
