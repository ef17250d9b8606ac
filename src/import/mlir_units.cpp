#include "import/mlir_units.h"

#include <utility>

namespace passtrace::importers {
namespace {

constexpr std::string_view moduleKind = "builtin.module";

/// As --mlir-print-ir-tree-dir names an operation's folder.
std::string folderName(std::string kind, std::string_view symbol) {
  std::ranges::replace(kind, '.', '_');
  return kind.append("_").append(symbol.empty() ? "no-symbol-name" : symbol);
}

} // namespace

MlirUnits::MlirUnits(Compile& compile, History& history)
    : compile_(compile), history_(history),
      root_(compile.addUnit({.kind = moduleKind, .level = Level::Mlir})) {}

MlirUnits::Sketch MlirUnits::sketchOf(const MlirOperation& operation) {
  Sketch sketch{};
  const auto add = [&](std::string_view text) {
    const uint64_t hash = format::hashBytes(text);
    uint32_t& slot = sketch[hash % sketch.size()];
    slot = std::min(slot - 1, static_cast<uint32_t>(hash >> 33)) + 1;
  };
  for (std::string_view text = operation.code(); !text.empty();)
    add(takeUntil(text, '\n'));
  for (const MlirOperation& child : operation.children)
    add(child.symbol);
  return sketch;
}

/// From -16 to 32.
int MlirUnits::likeness(const Sketch& a, const Sketch& b) {
  int sum = 0;
  for (size_t i = 0; i < a.size(); ++i)
    sum += a[i] != b[i] ? -1 : a[i] != 0 ? 2 : 0;
  return sum;
}

MlirUnits::Known& MlirUnits::known(UnitId unit) {
  known_.resize(std::max(known_.size(), static_cast<size_t>(unit) + 1));
  return known_[static_cast<size_t>(unit)];
}

void MlirUnits::remember(const Shown& shown) {
  known(shown.unit).sketch = sketchOf(*shown.operation);
}

std::vector<UnitId>& MlirUnits::named(UnitId parent, std::string_view kind,
                                      std::string_view symbol) {
  return named_[key_.assign(format::bytesOf(parent)).append(kind).append(" ").append(symbol)];
}

bool MlirUnits::wasDeleted(const MlirOperation& operation) {
  return !operation.symbol.empty() && withName(operation.kind, operation.symbol).empty() &&
         deleted_.contains(operation.kind + " " + operation.symbol);
}

UnitId MlirUnits::create(UnitId parent, std::string_view kind, std::string_view symbol) {
  const UnitId unit = compile_.addUnit({.parent = parent,
                                        .kind = kind,
                                        .name = symbol,
                                        .level = Level::Mlir,
                                        .flags = symbol.empty() ? 0U : format::UnitRecord::Symbol});
  named(parent, kind, symbol).push_back(unit);
  named(UnitId::None, kind, symbol).push_back(unit);
  known(parent).children.push_back(unit);
  known(unit).epoch = epoch_;
  return unit;
}

void MlirUnits::adopt(UnitId orphan, UnitId parent) {
  UnitInfo& info = compile_.unit(orphan);
  std::erase(named(info.parent, info.kind, info.name), orphan);
  named(info.parent = parent, info.kind, info.name).push_back(orphan);
}

UnitId MlirUnits::mostAlike(std::span<const UnitId> candidates, const MlirOperation& top,
                            PassId pass, Side side) {
  if (candidates.size() == 1)
    return candidates[0];
  const Sketch sketch = sketchOf(top);
  const auto isOpen = [&](UnitId unit) {
    return side == Side::After && history_.isOpen(pass, unit);
  };
  const auto fit = [&](UnitId unit) {
    return std::tuple(isOpen(unit), likeness(sketch, known(unit).sketch),
                      known(unit).lastPass != pass);
  };
  const UnitId best = *std::ranges::max_element(candidates, {}, fit);
  const bool ranAlready = std::exchange(known(best).lastPass, pass) == pass;

  constexpr int clearLead = 8;
  const auto isRival = [&](UnitId unit) {
    return unit != best && isOpen(unit) == isOpen(best) &&
           (likeness(sketch, known(unit).sketch) + clearLead >
                likeness(sketch, known(best).sketch) ||
            (ranAlready && !isOpen(best)));
  };
  // Before a pass, one that is exactly as it was left will do as well as its twin.
  const bool asItWasLeft = side == Side::Before && known(best).sketch == sketch &&
                           history_.lastDump()->kind != Dump::Before;
  if (asItWasLeft || std::ranges::none_of(candidates, isRival))
    return best;
  compile_.addCaveat("operation_assumed", "several operations have the same name, and a dump was "
                                          "taken to be of the one that it is most like");
  for (const UnitId unit : candidates)
    if (isRival(unit))
      known(unit).doubtfulDumps = 1;
  known(best).doubtfulDumps = side == Side::Before ? 1 : 2;
  return best;
}

UnitId MlirUnits::identify(const MlirOperation& top, PassId pass, Side side, Printed printed) {
  std::vector<UnitId> candidates = named(UnitId::None, top.kind, top.symbol);
  if (top.kind == compile_.unit(root_).kind) {
    const bool looksNested = printed == Printed::Alone &&
                             (!candidates.empty() || !top.symbol.empty()) &&
                             (top.symbol.empty() || top.symbol != compile_.unit(root_).name);
    if (printed == Printed::AsFile)
      return root_;
    if (!looksNested)
      candidates.insert(candidates.begin(), root_);
  }
  if (!candidates.empty())
    return mostAlike(candidates, top, pass, side);
  const UnitId orphan = create(root_, top.kind, top.symbol);
  history_.series.ambiguousUntil[orphan] = UINT32_MAX;
  return orphan;
}

UnitId MlirUnits::follow(std::span<const std::string> folders, const MlirOperation& top,
                         PassId pass, Side side) {
  if (folders.size() == 1)
    return root_;
  UnitId parent = root_;
  for (const std::string& folder : folders.subspan(1, folders.size() - 2)) {
    // Any underscore may be the one between the operation's name and its symbol.
    std::string kind = folder;
    UnitId found{};
    for (size_t at = 0; found == UnitId::None && (at = kind.find('_', at)) != notFound;) {
      const std::string symbol = folder.ends_with("_no-symbol-name") ? "" : folder.substr(at + 1);
      if (const auto& units = named(parent, kind.substr(0, at), symbol);
          !units.empty() && folderName(kind.substr(0, at), symbol) == folder)
        found = units[0];
      kind[at] = '.';
    }
    if (found == UnitId::None) {
      const size_t end = std::min(folder.find('_', folder.find('_') + 1), folder.size() - 1);
      found = create(parent, kind.substr(0, end),
                     folder.ends_with("_no-symbol-name") ? "" : folder.substr(end + 1));
    }
    parent = found;
  }
  const std::vector<UnitId> candidates = named(parent, top.kind, top.symbol);
  if (candidates.size() > 1) {
    compile_.addCaveat("dumps_overwritten",
                       "a dump is of one of several operations without a name, which overwrite "
                       "each other's in a tree of dumps, so some of their steps may be missing");
    history_.series.filteredUnits.insert(candidates.begin(), candidates.end());
  }
  return candidates.empty() ? create(parent, top.kind, top.symbol)
                            : mostAlike(candidates, top, pass, side);
}

bool MlirUnits::isUnlikeBefore(UnitId unit, const MlirOperation& top) {
  if (!history_.isKnown(unit))
    return history_.isKnown(root_);
  const auto isUnlike = [&](const MlirOperation& child) {
    const std::vector<UnitId>& units = named(unit, child.kind, child.symbol);
    return units.empty() || likeness(sketchOf(child), known(units[0]).sketch) <= 0;
  };
  return top.children.empty() ? likeness(sketchOf(top), known(unit).sketch) <= 0
                              : std::ranges::all_of(top.children, isUnlike);
}

void MlirUnits::place(UnitId unit, MlirOperation& top) {
  ++dumpCount_;
  UnitInfo& info = compile_.unit(unit);
  if (unit == root_ && !history_.isKnown(root_)) {
    info.kind = top.kind;
    info.name = top.symbol;
    info.flags = top.symbol.empty() ? 0U : format::UnitRecord::Symbol;
  }
  // By itself it is printed without its dialect, which only a parent of that dialect would supply.
  if (unit != root_ && compile_.unit(info.parent).kind != moduleKind &&
      top.code().starts_with("module"))
    top.prefixCode("builtin.");
  shown_.clear();
  missing_.clear();
  firstPlaced_.clear();
  placeChildren(unit, top);

  // Its dumps so far may have been of its namesakes too.
  DumpSeries& series = history_.series;
  for (const UnitId placed : firstPlaced_) {
    const bool wasOrphan = series.ambiguousUntil.erase(placed) != 0;
    if (withName(compile_.unit(placed).kind, compile_.unit(placed).name).size() == 1)
      continue;
    series.filteredUnits.insert(placed);
    if (wasOrphan) {
      series.ambiguousUntil[placed] = series.dumps.size();
      compile_.addCaveat("operations_merged",
                         "several operations have the same name, and their steps are all given to "
                         "one of them until a dump of their parent tells them apart");
    }
  }
}

bool MlirUnits::takeDoubt(UnitId unit) {
  Known& state = known(unit);
  const bool doubtful = std::exchange(state.epoch, epoch_) != epoch_ || state.doubtfulDumps != 0;
  state.doubtfulDumps -= state.doubtfulDumps != 0 ? 1 : 0;
  return doubtful;
}

/// Finds the units of an operation's children, and notes those that may have gone.
void MlirUnits::placeChildren(UnitId unit, const MlirOperation& operation) {
  std::vector<UnitId> children(operation.children.size());
  const auto claimAll = [&](UnitId parent, auto fits) {
    for (size_t i = 0; i < children.size(); ++i) {
      const MlirOperation& child = operation.children[i];
      if (children[i] != UnitId::None)
        continue;
      for (const UnitId candidate : named(parent, child.kind, child.symbol))
        if (known(candidate).placedAt != dumpCount_ && fits(candidate, child)) {
          if (std::exchange(known(children[i] = candidate).placedAt, dumpCount_) == 0)
            firstPlaced_.push_back(candidate);
          break;
        }
    }
  };
  claimAll(unit, [&](UnitId candidate, const MlirOperation& child) {
    return !child.symbol.empty() || history_.textOf(candidate) == child.text;
  });
  claimAll(unit, [](UnitId, const MlirOperation&) { return true; });
  claimAll(UnitId::None, [&](UnitId candidate, const MlirOperation&) {
    return known(candidate).placedAt == 0 && compile_.unit(candidate).parent == root_ &&
           !compile_.isWithin(unit, candidate);
  });

  Shown shown{.unit = unit, .operation = &operation, .doubtful = takeDoubt(unit)};
  for (size_t i = 0; i < children.size(); ++i) {
    const MlirOperation& child = operation.children[i];
    if (children[i] == UnitId::None)
      known(children[i] = create(unit, child.kind, child.symbol)).placedAt = dumpCount_;
    else if (compile_.unit(children[i]).parent != unit)
      adopt(children[i], unit);
    shown.embeddings.push_back({child.line, children[i]});
  }
  shown_.push_back(std::move(shown));
  std::ranges::copy(std::exchange(known(unit).children, children), std::back_inserter(missing_));
  for (size_t i = 0; i < children.size(); ++i)
    placeChildren(children[i], operation.children[i]);
}

void MlirUnits::removeMissing() {
  for (const UnitId unit : missing_)
    if (known(unit).placedAt != dumpCount_)
      removeWithChildren(unit);
}

void MlirUnits::removeWithChildren(UnitId unit) {
  const UnitInfo& info = compile_.unit(unit);
  std::erase(named(info.parent, info.kind, info.name), unit);
  std::erase(named(UnitId::None, info.kind, info.name), unit);
  deleted_.insert(info.kind + " " + info.name);
  history_.remove({.unit = unit, .doubtful = takeDoubt(unit)});
  for (const UnitId child : std::exchange(known(unit).children, {}))
    if (known(child).placedAt != dumpCount_)
      removeWithChildren(child);
}

MlirUnits::Match MlirUnits::findInScope(const Banner& banner, PassId pass) {
  Match best{root_};
  int bestFit = -1;
  for (const Shown& shown : shown_) {
    if (shown.operation->kind != banner.operation || shown.operation->symbol != banner.unit)
      continue;
    best.isAmbiguous = bestFit >= 0;
    const int fit =
        banner.side == Side::After && history_.isOpen(pass, shown.unit)                      ? 3
        : banner.side == Side::After && history_.textOf(shown.unit) != shown.operation->text ? 2
        : known(shown.unit).lastPass != pass                                                 ? 1
                                                                                             : 0;
    if (fit > bestFit)
      std::tie(best.unit, bestFit) = std::pair(shown.unit, fit);
  }
  known(best.unit).lastPass = pass;
  return best;
}

} // namespace passtrace::importers
