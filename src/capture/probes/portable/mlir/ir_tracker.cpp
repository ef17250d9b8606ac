#include "capture/probes/portable/mlir/ir_tracker.h"

#include "capture/recorder/ir_watcher.h"
#include "format/lost_ir.h"
#include "support/error.h"

#include <utility>

namespace passtrace::portable::mlir {
namespace {

using format::ChangeRecord;
using format::Escape;

constexpr std::string_view moduleKind = "builtin.module";

uint64_t combine(uint64_t hash, uint64_t word) {
  return (hash ^ hash >> 29) * 0x9E3779B97F4A7C15U + word;
}

} // namespace

class IrTracker::Job {
public:
  Job(IrTracker& tracker, const Refresh& how, format::Stream& stream, format::TextWriter& writer)
      : tracker_(tracker), layout_(tracker.layout_), how_(how), stream_(stream), writer_(writer) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  void run(Unit& unit) {
    visit(unit, Text::Own);
    const std::scoped_lock lock(tracker_.mutex_);
    if (tools_)
      tracker_.idle_.push_back(std::move(tools_));
  }

private:
  /// A unit has no text if it may use outer values: it is only there to lead to a unit inside it.
  enum class Text { Own, None };

  Tools& tools() {
    if (tools_)
      return *tools_;
    const std::scoped_lock lock(tracker_.mutex_);
    if (tracker_.idle_.empty())
      return *(tools_ = std::make_unique<Tools>(tracker_.host_, layout_));
    tools_ = std::move(tracker_.idle_.back());
    tracker_.idle_.pop_back();
    return *tools_;
  }

  /// The operations in a module or the like, or none. Values are numbered across a whole region, so
  /// operations print alike alone and in their parent only where they share none.
  std::vector<Operation> piecesOf(Operation op) const {
    if (op.regionCount() != 1 || op.resultCount() != 0 || op.operandCount() != 0)
      return {};
    const auto blocks = blocksOf(op.region(0));
    if (blocks.empty() || *blocks.begin() != blocks.back() ||
        !layout_.argumentsOf(blocks.back()).empty())
      return {};
    std::vector<Operation> pieces;
    bool isTable = layout_.nameOf(op) == moduleKind;
    for (const Operation child : layout_.operationsOf(blocks.back())) {
      if (child.resultCount() != 0 || child.operandCount() != 0)
        return {};
      isTable = isTable || layout_.symbolOf(child) != 0;
      pieces.push_back(child);
    }
    return isTable ? pieces : std::vector<Operation>();
  }

  /// The units inside one that prints whole.
  std::vector<Operation> knownChildrenOf(const Unit& unit) const {
    std::vector<Operation> ops;
    const bool isModule = layout_.nameOf(unit.op) == moduleKind;
    if (isModule || !unit.children.empty())
      layout_.forEachChild(unit.op, [&](Operation child) {
        if (unit.childByOp.contains(child.address) ||
            unit.childBySymbol.contains({child.kind(), layout_.symbolOf(child)}))
          ops.push_back(child);
      });
    return ops;
  }

  void visit(Unit& unit, Text text) {
    tracker_.units_.updateName(unit);
    std::vector<Operation> ops = text == Text::Own ? piecesOf(unit.op) : std::vector<Operation>();
    const bool embeds = !ops.empty() && updateShell(unit, ops);
    if (!embeds)
      ops = knownChildrenOf(unit);
    else if (unit.shell.hidesLast)
      ops.pop_back();
    for (const std::unique_ptr<Unit>& gone : tracker_.units_.matchChildren(unit, ops, stream_))
      noteDeleted(*gone);
    for (const std::unique_ptr<Unit>& child : unit.children)
      visit(*child, embeds || child->isIsolated ? Text::Own : Text::None);
    if (embeds)
      updateTable(unit);
    else if (text == Text::Own)
      updateWhole(unit);
  }

  /// Says whether the unit has a shell. The printer numbers all the values in it, so it is asked
  /// only when the operation itself has changed, or its possible terminator.
  bool updateShell(Unit& unit, std::span<const Operation> pieces) {
    const Operation last = pieces.back();
    const bool mayBeTerminator = last.regionCount() == 0 && layout_.symbolOf(last) == 0;
    const uint64_t key =
        combine(combine(layout_.signature(unit.op), mayBeTerminator ? layout_.signature(last) : 0),
                mayBeTerminator && pieces.size() == 1 ? 1 : 0);
    if (std::exchange(unit.shellKey, key) != key) {
      unit.shell = {};
      printOrGiveUp([&] {
        const bool isValid = how_.verified || tools().verifier.isValid(unit.op);
        // Whether it prints in its own form is asked again next time.
        unit.shellKey = isValid ? key : 0;
        unit.shell =
            tools().printer.printShell(unit.op, last, formFor(isValid), stream_).value_or(Shell());
      });
    }
    return !unit.shell.before.empty();
  }

  static Printer::Form formFor(bool isValid) {
    return isValid ? Printer::Form::Custom : Printer::Form::Generic;
  }

  void printOrGiveUp(const auto& print) {
    try {
      print();
    } catch (const Error& limit) {
      stream_.write(format::CaveatRecord{format::caveat::irTooLarge,
                                         fmt::format("IR was left out where {}", limit.what())});
    }
  }

  /// A table's own few lines are always kept, as whole-module views start from them.
  void updateTable(Unit& unit) {
    uint64_t fingerprint = unit.shellKey;
    for (const std::unique_ptr<Unit>& child : unit.children)
      fingerprint = combine(fingerprint, static_cast<uint64_t>(child->id()));
    if (std::exchange(unit.fingerprint, fingerprint) == fingerprint && unit.shellKey != 0)
      return;
    std::string text = unit.shell.before;
    for (const std::unique_ptr<Unit>& child : unit.children) {
      format::appendMark(text += "  ", Escape::Embed, static_cast<uint32_t>(child->id()));
      text += '\n';
    }
    unit.withheld.reset();
    keepVersion(unit, text + unit.shell.after, changeTo(unit), unit.children.size());
    const std::pair<Operation, size_t> start{unit.op, 0};
    showLines(unit, {.starts = {&start, 1}});
  }

  void updateWhole(Unit& unit) {
    const uint64_t fingerprint = layout_.fingerprint(unit.op);
    const bool changed = std::exchange(unit.fingerprint, fingerprint) != fingerprint;
    unit.printed = unit.printed && !changed;
    std::optional<Printout> printout;
    if (!unit.printed && how_.keep && unit.selected) {
      unit.printed = true;
      printOrGiveUp([&] {
        const bool isValid = how_.verified || tools().verifier.isValid(unit.op);
        printout = tools().printer.print(unit.op, formFor(isValid), stream_);
      });
    }
    if (!changed && !printout)
      return;

    ChangeRecord change = changeTo(unit);
    change.kind = changed ? change.kind : ChangeKind::Seen;
    const std::optional<std::string> withheld = std::exchange(unit.withheld, {});
    if (!printout) {
      if (change.kind != ChangeKind::Seen || !unit.announced || unit.kept || unit.renamed ||
          withheld)
        announce(unit, change);
      return;
    }
    // The version that removes the filter's text is kept too, and the one before it comes in.
    if (!std::exchange(unit.hasFilterText, printout->hasFilterText) && !printout->hasFilterText) {
      if (withheld != unit.withheld.emplace(printout->text))
        announce(unit, change);
      return;
    }
    if (withheld) {
      store(unit, *withheld);
      stream_.write(ChangeRecord{unit.id(), ChangeKind::Earlier, unit.text.version});
    }
    keepVersion(unit, printout->text, change, 0);
    showLines(unit, *printout);
  }

  void showLines(const Unit& unit, const Printout& printout) {
    if (!recorder::areLinesWanted(unit.id(), Level::Mlir))
      return;
    std::vector<recorder::LineObject> objects;
    uint32_t line = unit.parent == nullptr ? 1 : 0;
    size_t counted = 0;
    for (const auto& [op, start] : printout.starts) {
      line += std::ranges::count(printout.text.substr(counted, start - counted), '\n');
      counted = start;
      objects.push_back({reinterpret_cast<const void*>(op.address), line,
                         layout_.nameOf(op) == recorder::conversionCastName});
    }
    recorder::irWatcher->seeLines(stream_, {unit.id(), unit.text.version, Level::Mlir, objects});
  }

  ChangeRecord changeTo(const Unit& unit) const {
    return {.unit = unit.id(),
            .kind = !how_.blame       ? ChangeKind::Seen
                    : !unit.announced ? ChangeKind::Created
                    : unit.renamed    ? ChangeKind::Renamed
                                      : ChangeKind::Changed,
            .newName = unit.renamed ? layout_.textOf(unit.symbol) : "",
            .step = how_.step};
  }

  void keepVersion(Unit& unit, std::string_view text, ChangeRecord change, size_t embedded) {
    if (!store(unit, text) && unit.kept)
      return;
    change.version = unit.text.version;
    change.size = unit.text.lines.size() - embedded - (unit.parent == nullptr ? 1 : 0);
    announce(unit, change);
  }

  /// Says whether the text differs from the last that was stored.
  bool store(Unit& unit, std::string_view text) {
    std::string framed;
    if (unit.parent == nullptr) {
      format::appendMark(framed, Escape::WholeFile, 0);
      text = framed.append("\n").append(text);
    } else if (text.starts_with("module") && layout_.nameOf(unit.op) == moduleKind &&
               layout_.nameOfKind(unit.parent->kind) != moduleKind) {
      // Only by itself and in another module does it go without the name of its dialect.
      format::FragmentBuilder embedded;
      format::addMarkedText(embedded.text("builtin."), text.substr(0, text.find('\n')));
      framed = markFor(Escape::WhenEmbedded, embedded, stream_);
      text = framed.append(text);
    }
    return writer_.store(unit.text, {.text = text, .marked = true});
  }

  void announce(Unit& unit, const ChangeRecord& change) {
    stream_.write(change);
    unit.announced = true;
    unit.renamed = false;
    unit.kept = change.version != 0;
  }

  void noteDeleted(const Unit& unit) {
    for (const std::unique_ptr<Unit>& child : unit.children)
      noteDeleted(*child);
    if (unit.announced)
      stream_.write(
          ChangeRecord{.unit = unit.id(), .kind = ChangeKind::Deleted, .step = how_.step});
  }

  IrTracker& tracker_;
  const Layout& layout_;
  const Refresh& how_;
  format::Stream& stream_;
  format::TextWriter& writer_;
  std::unique_ptr<Tools> tools_;
};

void IrTracker::refresh(Unit& unit, const Refresh& how, format::Stream& stream,
                        format::TextWriter& writer) {
  try {
    Job(*this, how, stream, writer).run(unit);
  } catch (const std::bad_alloc&) {
    stream.write(format::CaveatRecord{format::caveat::outOfMemory,
                                      "IR was left out where there was no memory to store it"});
  }
}

} // namespace passtrace::portable::mlir
