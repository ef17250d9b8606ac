#include "capture/probes/llvm/module_tracker.h"

#include "capture/probes/llvm/rust_functions.h"
#include "capture/probes/llvm/versions.h"
#include "capture/recorder/heap.h"
#include "capture/recorder/session.h"

#include <llvm/IR/ValueSymbolTable.h>

namespace passtrace::llvm_probe {

using namespace llvm;
using format::UnitRecord;

namespace {

std::string_view kindOf(const GlobalValue& global) {
  return isa<Function>(global)         ? "function"
         : isa<GlobalVariable>(global) ? "global"
         : isa<GlobalAlias>(global)    ? "alias"
                                       : "ifunc";
}

/// In the order of the module's text, which is also the order that numbers unnamed globals.
template <typename Visit> void forEachGlobal(const Module& module, Visit visit) {
  for_each(module.globals(), visit);
  for_each(module.aliases(), visit);
  for_each(module.ifuncs(), visit);
  for_each(module.functions(), visit);
}

template <typename Range> const void* lastOf(const Range& range) {
  return range.begin() == range.end() ? nullptr : &*std::prev(range.end());
}

/// A walk over many small globals would otherwise wait for memory at each.
void prefetchAhead(ArrayRef<GlobalUnit*> coming) {
  if (coming.size() > 3)
    prefetchBytes(coming[3], sizeof(GlobalUnit));
  if (coming.size() > 1) {
    coming[1]->prefetch();
    prefetchBytes(coming[1]->global(), sizeof(Function));
  }
}

bool keepsIrOf(std::string_view name) {
  const recorder::Settings& settings = recorder::settings();
  return settings.keepIr && settings.units.matchesSymbol(name);
}

} // namespace

GlobalUnit::GlobalUnit(ModuleTracker& module, const GlobalValue& global)
    : CallbackVH(&global), LineHistory(module.workspace_), module_(module) {}

void GlobalUnit::deleted() {
  const recorder::OwnAllocations own;
  module_.noteDeleted(*this);
  setValPtr(nullptr);
}

void GlobalUnit::lineFreed() {
  const recorder::OwnAllocations own;
  module_.enqueue(*this);
}

void GlobalUnit::lineReplaced(LineId line, Value& replacement) {
  const recorder::OwnAllocations own;
  try {
    module_.links_.noteReplacement(*this, line, replacement);
  } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the link is then inferred.
  }
}

void GlobalUnit::constantChanged() {
  distrust();
  module_.enqueue(*this);
}

ModuleTracker::ModuleTracker(const Module& module, format::Stream& stream)
    : encoders_(module), workspace_(encoders_), text_(encoders_),
      id_(stream.defineUnit({.kind = "module",
                             .name = module.getModuleIdentifier(),
                             .level = Level::Llvm,
                             .flags = UnitRecord::File})) {
  writeTo(stream);
  if (!workspace_.watchesWords && recorder::settings().keepIr)
    stream.write(format::CaveatRecord{
        "slow_change_detection", "this LLVM keeps its IR in memory in another way than the probe "
                                 "expects, so the same changes were found more slowly"});
}

GlobalUnit& ModuleTracker::lookUp(const GlobalValue& global) {
  GlobalUnit*& slot = units_[&global];
  if (slot != nullptr)
    return *slot;
  GlobalUnit& unit = allUnits_.emplace_back(*this, global);
  slot = &unit;
  if (!global.hasName() && !unnamedNumbers_.contains(&global))
    numberUnnamed();
  unit.name = global.hasName() ? global.getName().str() : std::to_string(unnamedNumbers_[&global]);
  unit.kept = keepsIr() && keepsIrOf(unit.name);
  unit.id = encoders_.fragments.stream().defineUnit({.parent = id_,
                                                     .kind = kindOf(global),
                                                     .name = unit.name,
                                                     .level = Level::Llvm,
                                                     .flags = UnitRecord::Symbol});
  describeIfRust(encoders_.fragments.stream(), unit.id, global);
  listInDoubt_ = true;
  return unit;
}

void ModuleTracker::enqueue(GlobalUnit& unit) {
  if (!std::exchange(unit.queued, true))
    queue_.push_back(&unit);
}

void ModuleTracker::noteDeleted(GlobalUnit& unit) {
  units_.erase(unit.global());
  unnamedNumbers_.erase(unit.global());
  unit.forget();
  enqueue(unit);
  listInDoubt_ = anyDeleted_ = true;
  diedOutsideSteps_ = openSteps == 0;
}

ModuleTracker::Outline ModuleTracker::outline() const {
  const Module& ir = module();
  return {ir.getValueSymbolTable().size(),
          lastOf(ir.functions()),
          lastOf(ir.globals()),
          lastOf(ir.aliases()),
          lastOf(ir.ifuncs()),
          lastOf(ir.named_metadata())};
}

void ModuleTracker::numberUnnamed() {
  unsigned next = 0;
  forEachGlobal(module(), [&](const GlobalValue& global) {
    if (global.hasName())
      return;
    const auto [number, isNew] = unnamedNumbers_.try_emplace(&global, next);
    unnamedRevision_ += isNew || number->second != next ? 1 : 0;
    number->second = next++;
  });
}

ModuleText::Member ModuleTracker::memberFor(GlobalUnit& unit) {
  if (unit.member.line == FragmentId::None)
    unit.member = {text_.lineFor(unit.id, *unit.global()), unit.global()->getValueID()};
  return unit.member;
}

/// Passes add declarations and tables one at a time, at the ends of the module's lists. Finding
/// those by a walk of the whole module each time would take quadratic time.
bool ModuleTracker::listAppended() {
  const Module& ir = module();
  const auto newAtEnd = [&](const auto& list) {
    SmallVector<const GlobalValue*> found;
    for (const GlobalValue& global : reverse(list)) {
      if (const GlobalUnit* unit = units_.lookup(&global); unit != nullptr && unit->listed)
        break;
      found.push_back(&global);
    }
    return found;
  };
  const auto variables = newAtEnd(ir.globals());
  const auto functions = newAtEnd(ir.functions());
  const auto isNamed = [](const GlobalValue* global) { return global->hasName(); };
  const size_t count = variables.size() + functions.size();
  if (anyDeleted_ || count == 0 || !all_of(variables, isNamed) || !all_of(functions, isNamed) ||
      ir.getValueSymbolTable().size() != std::get<0>(outline_) + count)
    return false;

  const auto insert = [&](ArrayRef<const GlobalValue*> lastFirst, size_t place) {
    for (const GlobalValue* global : lastFirst) {
      GlobalUnit& unit = unitOf(*global);
      unit.listed = true;
      enqueue(unit);
      order_.insert(order_.begin() + place, &unit);
      members_.insert(members_.begin() + place, memberFor(unit));
    }
  };
  insert(functions, order_.size());
  insert(variables, partition_point(members_, [](const ModuleText::Member& member) {
                      return member.kind == Value::GlobalVariableVal;
                    }) - members_.begin());
  listChanged_ = true;
  outline_ = outline();
  listInDoubt_ = false;
  return true;
}

/// Brings `order_` up to date, and queues the globals that are new or have a new name or number.
void ModuleTracker::listGlobals() {
  if (!unnamedNumbers_.empty())
    numberUnnamed();
  std::vector<GlobalUnit*> order;
  order.reserve(order_.size());
  size_t expected = 0;
  forEachGlobal(module(), [&](const GlobalValue& global) {
    while (expected < order_.size() && order_[expected]->global() == nullptr)
      ++expected;
    const bool inOrder = expected < order_.size() && order_[expected]->global() == &global;
    GlobalUnit& unit = inOrder ? *order_[expected++] : unitOf(global);
    if (!unit.listed || !global.hasName())
      enqueue(unit);
    order.push_back(&unit);
  });
  if (order != order_) {
    listChanged_ = true;
    for (GlobalUnit* unit : order_)
      unit->listed = false;
    for (GlobalUnit* unit : order)
      unit->listed = true;
    // One that was taken out of the module, and not freed, is as good as deleted.
    for (GlobalUnit* unit : order_)
      if (!unit->listed)
        enqueue(*unit);
    order_ = std::move(order);
    members_.clear();
    for (GlobalUnit* unit : order_)
      members_.push_back(memberFor(*unit));
  }
  anyDeleted_ = false;
  outline_ = outline();
  listInDoubt_ = false;
}

void ModuleTracker::checkName(GlobalUnit& unit) {
  const GlobalValue& global = *unit.global();
  if (global.hasName() && global.getName() == unit.name)
    return;
  if (!global.hasName() && !unnamedNumbers_.contains(&global)) {
    numberUnnamed();
    listInDoubt_ = true;
  }
  std::string name =
      global.hasName() ? global.getName().str() : std::to_string(unnamedNumbers_[&global]);
  if (name == unit.name)
    return;
  unit.name = std::move(name);
  unit.renamed = true;
  unit.kept = unit.kept || (!unit.lost && keepsIr() && keepsIrOf(unit.name));
  encoders_.constants.invalidate(global);
}

void ModuleTracker::followName(GlobalUnit& unit) {
  if (isFresh(unit))
    return;
  checkName(unit);
  if (unit.renamed && !unit.present) {
    unit.renamed = false;
    encoders_.fragments.stream().write(
        format::ChangeRecord{.unit = unit.id, .kind = ChangeKind::Seen, .newName = unit.name});
  }
}

void ModuleTracker::write(format::ChangeRecord change, std::string_view edits) {
  if (blame_ == Blame::Nobody)
    change.kind = ChangeKind::Seen;
  if (disowned_ && disowned_->unit == change.unit) [[unlikely]]
    writeDisowned();
  encoders_.metadata.flush();
  format::Stream& stream = encoders_.fragments.stream();
  if (edits.empty())
    stream.write(change);
  else
    stream.writeVersion(change, edits);
  ++versionCount_;
}

void ModuleTracker::captureUnit(GlobalUnit& unit) {
  if (unit.global() == nullptr || !unit.listed) {
    if (std::exchange(unit.present, false))
      write({unit.id, ChangeKind::Deleted}, {});
    return;
  }
  checkName(unit);
  bool changed = false;
  if (unit.kept) {
    encoders_.constants.setUser(&unit);
    try {
      changed = unit.update(*unit.global());
    } catch (const probes::TooLarge&) {
      giveUp(unit, blame_);
    }
    encoders_.constants.setUser(nullptr);
    if (const auto* function = dyn_cast<Function>(unit.global()); function != nullptr && changed)
      encoders_.metadata.refreshSubprogram(*function);
  }
  const Strays strays = std::exchange(workspace_.confinement.strays, Strays::None);
  const bool renamed = std::exchange(unit.renamed, false);
  const bool created = unit.kept && !std::exchange(unit.present, true);
  if (!changed && !renamed && !created)
    return;
  const ChangeKind kind = created   ? ChangeKind::Created
                          : renamed ? ChangeKind::Renamed
                                    : ChangeKind::Changed;
  unit.version += changed ? 1 : 0;
  if (changed)
    unit.showLines(*unit.global(), unit.id, unit.version);
  if (strays != Strays::None && changed && !renamed) [[unlikely]]
    return disownStrays(unit, strays);
  write({unit.id, unit.kept ? kind : ChangeKind::Seen, unit.version, unit.instructionCount(),
         renamed ? unit.name : std::string_view()},
        changed ? workspace_.edits.finish() : std::string_view());
}

void ModuleTracker::writeDisowned() {
  if (disowned_)
    encoders_.fragments.stream().write(*std::exchange(disowned_, std::nullopt));
}

/// The version that holds them begins after the step, whose own changes count but have no IR.
void ModuleTracker::disownStrays(const GlobalUnit& unit, Strays strays) {
  if (strays == Strays::BesideOwnChanges)
    write({unit.id, ChangeKind::Changed}, {});
  encoders_.metadata.flush();
  encoders_.fragments.stream().write(
      format::VersionRecord{unit.id, unit.version, workspace_.edits.finish()});
  disowned_ = {unit.id, ChangeKind::Seen, unit.version, unit.instructionCount()};
  if (blame_ == Blame::Nobody)
    writeDisowned();
  workspace_.confinement.allowed = false;
  encoders_.fragments.stream().write(format::CaveatRecord{
      "change_far_from_loop",
      "LICM or loop rotation changed a large function far from its loop; that change is given to "
      "no step, and the IR of the loop passes just before it was found may lack it"});
}

void ModuleTracker::distrustAll() {
  encoders_.constants.invalidateAll();
  workspace_.lines.forgetPatterns();
  for (GlobalUnit* unit : order_) {
    unit->distrust();
    enqueue(*unit);
  }
}

void ModuleTracker::enqueueIfChanged(GlobalUnit& unit) {
  if (!unit.kept || unit.queued)
    return;
  checkName(unit);
  if (unit.renamed || !unit.hasHeader(*unit.global()))
    enqueue(unit);
}

void ModuleTracker::captureQueued() {
  std::vector<const GlobalValue*>& named = workspace_.lines.namedGlobals();
  for (size_t next = 0; listInDoubt_ || next < queue_.size() || !named.empty();) {
    if (listInDoubt_) {
      if (!listAppended())
        listGlobals();
    } else if (!named.empty()) {
      const GlobalValue& global = *named.back();
      named.pop_back();
      // A function pass may not change another function's definition.
      if ((!isa<Function>(global) || global.isDeclaration()) && global.getParent() == &module())
        enqueueIfChanged(unitOf(global));
    } else {
      GlobalUnit& unit = *queue_[next++];
      prefetchAhead(ArrayRef(queue_).drop_front(next));
      captureUnit(unit);
      unit.queued = false;
    }
  }
  queue_.clear();
  links_.write(encoders_.fragments.stream());
}

void ModuleTracker::captureModuleText() {
  if (const bool edited = std::exchange(metadataChanged_, false);
      text_.update(members_, workspace_.edits) || edited)
    write({id_, ChangeKind::Changed, ++version_, static_cast<uint32_t>(members_.size())},
          workspace_.edits.finish());
  listChanged_ = false;
}

void ModuleTracker::captureUnits(ArrayRef<GlobalUnit*> units) {
  const uint64_t before = versionCount_;
  encoders_.constants.forgetSlots();
  const bool outlineChanged = outline() != outline_;
  listInDoubt_ |= outlineChanged;
  for (GlobalUnit* unit : units)
    enqueue(*unit);
  captureQueued();
  if (versionCount_ != before && encoders_.types.hasNumberedStructs() &&
      encoders_.types.refresh()) {
    distrustAll();
    captureQueued();
    metadataChanged_ = encoders_.metadata.refresh();
    listChanged_ = true;
  }
  metadataChanged_ |= encoders_.metadata.refreshSymbols();
  if (outlineChanged || listChanged_ || metadataChanged_)
    captureModuleText();
  fresh_ = units.size() == 1 ? units[0] : nullptr;
}

void ModuleTracker::captureEverything() {
  encoders_.constants.forgetSlots();
  listGlobals();
  // All names first, so that no function is recorded with another's old name.
  for (GlobalUnit* unit : order_) {
    checkName(*unit);
    enqueue(*unit);
  }
  encoders_.constants.verify();
  if (encoders_.types.refresh())
    distrustAll();
  captureQueued();
  metadataChanged_ = encoders_.metadata.refresh();
  captureModuleText();
}

void ModuleTracker::capture(ArrayRef<GlobalUnit*> units, Blame blame) {
  blame_ = blame;
  guarded([&] { captureUnits(units); });
}

void ModuleTracker::captureAll(Blame blame) {
  blame_ = version_ == 0 ? Blame::Nobody : blame;
  guarded([&] { captureEverything(); });
}

void ModuleTracker::giveUp(GlobalUnit& unit, Blame blame) {
  unit.forget();
  unit.kept = false;
  unit.lost = true;
  unit.version = 0;
  blame_ = blame;
  write({unit.id, std::exchange(unit.present, true) ? ChangeKind::Changed : ChangeKind::Created},
        {});
  encoders_.fragments.stream().write(probes::tooLargeCaveat);
}

void ModuleTracker::stop(const format::CaveatRecord& why) {
  workspace_.stopped = true;
  disowned_.reset();
  format::Stream& stream = encoders_.fragments.stream();
  encoders_.constants.setUser(nullptr);
  encoders_.constants.invalidateAll();
  for (GlobalUnit& unit : allUnits_) {
    unit.forget();
    unit.kept = false;
    if (std::exchange(unit.present, false))
      stream.write(format::ChangeRecord{unit.id, ChangeKind::Seen});
  }
  stream.write(format::ChangeRecord{id_, ChangeKind::Seen});
  stream.write(format::CaveatRecord{format::caveat::outOfMemory, why.explanation});
}

} // namespace passtrace::llvm_probe
