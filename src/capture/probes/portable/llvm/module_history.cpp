#include "capture/probes/portable/llvm/module_history.h"

#include "capture/recorder/ir_watcher.h"
#include "capture/recorder/rust_sources.h"
#include "capture/recorder/session.h"
#include "ir/lines.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>

namespace passtrace::portable {
namespace {

using format::FragmentBuilder;
using format::Section;
using format::UnitRecord;

constexpr std::array<std::string_view, 4> kindNames{"global", "alias", "ifunc", "function"};

bool keepsIrOf(std::string_view name) {
  return recorder::settings().keepIr && recorder::settings().units.matchesSymbol(name);
}

template <Level Language> LineRole roleIn(std::string_view line) {
  return ir::roleOf(line, Language);
}

/// A line that ModulePrinter has resolved.
FragmentId fragmentOf(LlvmWorkspace& work, std::string_view line) {
  FragmentBuilder builder;
  for (size_t at = 0; (at = line.find('\0')) != std::string_view::npos;) {
    uint32_t id = 0;
    const char* end = std::from_chars(&line[at + 1], line.data() + line.size(), id).ptr;
    builder.text(line.substr(0, at)).include(static_cast<FragmentId>(id));
    line.remove_prefix(end - line.data());
  }
  return work.writer.line(builder.text(line.substr(0, line.find('\n'))));
}

/// Tells the watcher which line of a text each instruction has, if the two agree.
void showLines(LlvmWorkspace& work, const format::TextUnit& unit, Level level,
               std::string_view text, std::span<const Address> instructions) {
  std::vector<recorder::LineObject> objects;
  const std::vector<std::string_view> lines = splitLines(text);
  for (uint32_t i = 0; i < lines.size(); ++i)
    if (const LineRole role = ir::roleOf(lines[i], level);
        role == LineRole::Instruction || (role == LineRole::DebugRecord && level == Level::Mir))
      objects.push_back({.line = i});
  if (objects.size() != instructions.size())
    objects.clear();
  for (size_t i = 0; i < objects.size(); ++i)
    objects[i].object = reinterpret_cast<const void*>(instructions[i]);
  recorder::irWatcher->seeLines(work.stream, {unit.id, unit.version, level, objects});
}

} // namespace

ModuleHistory::ModuleHistory(LlvmWorkspace& work, Address module)
    : module_(module), printer_(module),
      text_{work.stream.defineUnit({.kind = "module",
                                    .name = IrLayout::namesOf(module).identifier,
                                    .level = Level::Llvm,
                                    .flags = UnitRecord::File})} {}

MemberUnit& ModuleHistory::addUnit(LlvmWorkspace& work, const Member& member, std::string name) {
  const UnitId unit = work.stream.defineUnit({.parent = id(),
                                              .kind = kindNames[static_cast<size_t>(member.kind)],
                                              .name = name,
                                              .level = Level::Llvm,
                                              .flags = UnitRecord::Symbol});
  if (member.kind == MemberKind::Function && recorder::isRustc())
    recorder::describeRustFunction(work.stream, unit, name);
  const bool kept = keepsIrOf(name);
  return units_.emplace_back(
      MemberUnit{.member = member, .name = std::move(name), .text = {unit}, .kept = kept});
}

MemberUnit& ModuleHistory::unitOf(LlvmWorkspace& work, Address function) {
  MemberUnit*& unit = functions_[function];
  if (unit == nullptr)
    unit =
        &addUnit(work, {function, MemberKind::Function}, std::string(work.layout.nameOf(function)));
  else if (!unit->kept || lost)
    followName(work, *unit);
  return *unit;
}

void ModuleHistory::followName(LlvmWorkspace& work, MemberUnit& unit) {
  const std::string_view name = work.layout.nameOf(unit.member.global);
  if (name == unit.name || name.empty())
    return;
  unit.name = name;
  if (unit.text.version == 0 || lost)
    work.stream.write(
        format::ChangeRecord{.unit = unit.text.id, .kind = ChangeKind::Seen, .newName = name});
  else
    inDoubt = unit.renamed = true; // Its users print the new name.
  unit.kept = unit.kept || keepsIrOf(name);
}

UnitId ModuleHistory::machineUnitOf(LlvmWorkspace& work, MemberUnit& function) const {
  if (function.machineText.id == UnitId::None)
    function.machineText.id = work.stream.defineUnit({.parent = id(),
                                                      .kind = "machine function",
                                                      .name = function.name,
                                                      .level = Level::Mir,
                                                      .flags = UnitRecord::Symbol});
  return function.machineText.id;
}

void ModuleHistory::setMachineFunction(MemberUnit& function, Address machineFunction) {
  if (std::exchange(function.machineFunction, machineFunction) != machineFunction)
    machineFunctions_[machineFunction] = &function;
}

void ModuleHistory::functionFreed(Address function) {
  if (const auto found = functions_.extract(function)) {
    found.mapped()->member.global = 0;
    listInDoubt_ = true;
  }
}

void ModuleHistory::bodyDeleted(Address function) {
  if (const auto found = functions_.find(function);
      found != functions_.end() && found->second->kept)
    emptied_.push_back(found->second);
}

void ModuleHistory::machineFunctionFreed(Address machineFunction) {
  if (const auto found = machineFunctions_.extract(machineFunction)) {
    found.mapped()->machineFunction = 0;
    found.mapped()->machineText.lines = {};
  }
}

/// A function is known by its address, as we hear of its end. Other members go by their names.
std::vector<MemberUnit*> ModuleHistory::matchMembers(LlvmWorkspace& work, Blame blame) {
  work.layout.listMembers(module_, members_);
  std::vector<MemberUnit*> order;
  order.reserve(members_.size());
  size_t unnamed = 0;
  for (const Member& member : members_) {
    if (member.kind == MemberKind::Function) {
      const auto known = functions_.find(member.global);
      // We hear of no function's end between pipelines.
      if (known != functions_.end() && inDoubt && blame == Blame::Nobody &&
          known->second->text.version != 0 && !known->second->renamed &&
          recorder::settings().passes.selectsAll() &&
          known->second->name != work.layout.nameOf(member.global))
        functionFreed(member.global);
      order.push_back(&unitOf(work, member.global));
      continue;
    }
    const std::string_view own = work.layout.nameOf(member.global);
    std::string name = own.empty() ? std::to_string(unnamed++) : std::string(own);
    MemberUnit*& unit = otherMembers_[name];
    if (unit == nullptr || unit->member.kind != member.kind)
      unit = &addUnit(work, member, std::move(name));
    unit->member = member;
    order.push_back(unit);
  }
  return order;
}

bool ModuleHistory::listsOtherMembers(LlvmWorkspace& work) {
  work.layout.listMembers(module_, members_);
  return !std::ranges::equal(members_, order_, {}, &Member::global,
                             [](const MemberUnit* unit) { return unit->member.global; });
}

/// Brings `order_` up to date, and notes the members that have gone.
void ModuleHistory::updateMembers(LlvmWorkspace& work, Blame blame) {
  const std::vector<MemberUnit*> before = std::exchange(order_, matchMembers(work, blame));
  for (MemberUnit* unit : before)
    unit->listed = false;
  for (MemberUnit* unit : order_)
    unit->listed = true;
  for (MemberUnit* unit : before) {
    if (unit->listed)
      continue;
    if (unit->text.version != 0)
      work.stream.write(format::ChangeRecord{
          unit->text.id, blame == Blame::Nobody ? ChangeKind::Seen : ChangeKind::Deleted});
    if (unit->member.kind == MemberKind::Function)
      functions_.erase(unit->member.global);
    else if (const auto named = otherMembers_.find(unit->name); named->second == unit)
      otherMembers_.erase(named);
    unit->member.global = 0;
    unit->text.lines = {};
  }
  endsOfLists_ = IrLayout::endsOfLists(module_);
  listInDoubt_ = false;
}

void ModuleHistory::store(LlvmWorkspace& work, MemberUnit& unit, const ModulePrinter::Text& text,
                          Blame blame) {
  const bool created = unit.text.version == 0;
  const bool renamed = std::exchange(unit.renamed, false);
  unit.fingerprint = work.layout.fingerprint(unit.member);
  unit.inDoubt = false;
  const bool changed = work.writer.store(
      unit.text, {.text = text.text, .roleOf = roleIn<Level::Llvm>, .namesDefinitions = true});
  if (text.instructions != 0 && recorder::areLinesWanted(unit.text.id, Level::Llvm)) {
    std::vector<Address> instructions;
    work.layout.listInstructions(unit.member.global, instructions);
    showLines(work, unit.text, Level::Llvm, text.text, instructions);
  }
  if (!changed)
    return;
  const ChangeKind kind = blame == Blame::Nobody ? ChangeKind::Seen
                          : created              ? ChangeKind::Created
                          : renamed              ? ChangeKind::Renamed
                                                 : ChangeKind::Changed;
  work.stream.write(format::ChangeRecord{unit.text.id, kind, unit.text.version, text.instructions,
                                         renamed ? unit.name : std::string_view()});
}

void ModuleHistory::storeOutline(LlvmWorkspace& work, Blame blame, bool evenIfSame) {
  std::vector<FragmentId> lines = head_;
  const FragmentId blank = work.writer.line("");
  auto section = MemberKind::Function;
  for (MemberUnit* unit : order_) {
    const bool isFunction = unit->member.kind == MemberKind::Function;
    if (std::exchange(section, unit->member.kind) != unit->member.kind && !isFunction)
      lines.push_back(blank);
    if (unit->line == FragmentId::None)
      unit->line =
          work.writer.line(FragmentBuilder().text(isFunction ? "\n" : "").embed(unit->text.id));
    lines.push_back(unit->line);
  }
  lines.push_back(work.writer.line(FragmentBuilder().definitions(Section::Attributes)));
  if (!namedMetadata_.empty())
    lines.push_back(blank);
  lines.insert(lines.end(), namedMetadata_.begin(), namedMetadata_.end());
  lines.push_back(work.writer.line(FragmentBuilder().definitions(Section::Metadata)));
  if (lines == outline_ && !evenIfSame)
    return;
  format::EditWriter edits;
  format::findEdits(outline_, lines, edits);
  outline_ = std::move(lines);
  work.stream.writeVersion({id(), blame == Blame::Nobody ? ChangeKind::Seen : ChangeKind::Changed,
                            ++text_.version, static_cast<uint32_t>(order_.size())},
                           edits.finish());
}

void ModuleHistory::printWhole(LlvmWorkspace& work, Blame blame) {
  if (text_.version == 0)
    blame = Blame::Nobody;
  updateMembers(work, blame);
  const ModulePrinter::Whole whole = printer_.printWhole(work, members_);
  for (size_t i = 0; i < order_.size(); ++i) {
    MemberUnit& unit = *order_[i];
    const bool isFunction = unit.member.kind == MemberKind::Function;
    if (isFunction)
      followName(work, unit);
    if (unit.kept)
      store(work, unit,
            printer_.resolve(work, whole.members[i], isFunction ? unit.member.global : 0), blame);
  }
  head_.clear();
  for (const std::string_view line : splitLines(whole.head))
    head_.push_back(work.writer.line(line));
  namedMetadata_.clear();
  for (const std::string_view line : whole.namedMetadata)
    namedMetadata_.push_back(fragmentOf(work, printer_.resolve(work, line, 0).text));
  storeOutline(work, blame, whole.replacedMetadata);
  emptied_.clear();
  inDoubt = false;
}

void ModuleHistory::printIfChanged(LlvmWorkspace& work, MemberUnit& unit, Blame blame) {
  if (inDoubt || !unit.kept || unit.member.global == 0 ||
      (!unit.inDoubt && unit.text.version != 0 &&
       unit.fingerprint == work.layout.fingerprint(unit.member)))
    return;
  if (unit.member.kind == MemberKind::Function)
    followName(work, unit);
  const auto text = inDoubt ? std::nullopt : printer_.printMember(work, unit.member);
  if (text)
    store(work, unit, *text, blame);
  else
    inDoubt = true;
}

void ModuleHistory::lookAtAll(LlvmWorkspace& work, Blame blame) {
  // Only a whole print knows which types and comdats are left.
  inDoubt = inDoubt || listsOtherMembers(work);
  for (MemberUnit* unit : order_)
    printIfChanged(work, *unit, blame);
  emptied_.clear();
  if (inDoubt)
    printWhole(work, blame);
}

void ModuleHistory::lookAtEachMember(LlvmWorkspace& work, Blame blame) {
  listInDoubt_ = listInDoubt_ || listsOtherMembers(work);
  lookAt(work, {}, blame);
  lookAtAll(work, blame);
}

void ModuleHistory::lookAt(LlvmWorkspace& work, std::span<MemberUnit* const> functions,
                           Blame blame) {
  const auto isUnlisted = [](const MemberUnit* unit) {
    return !unit->listed && unit->member.global != 0;
  };
  const bool listChanged =
      !inDoubt && (listInDoubt_ || std::ranges::any_of(functions, isUnlisted) ||
                   endsOfLists_ != IrLayout::endsOfLists(module_));
  if (listChanged) {
    updateMembers(work, blame);
    for (MemberUnit* unit : order_)
      if (unit->text.version == 0)
        printIfChanged(work, *unit, blame);
  }
  for (MemberUnit* unit : functions)
    printIfChanged(work, *unit, blame);
  for (MemberUnit* unit : std::exchange(emptied_, {}))
    printIfChanged(work, *unit, blame);
  if (inDoubt)
    printWhole(work, blame);
  else if (listChanged)
    storeOutline(work, blame, /*evenIfSame=*/false);
}

void ModuleHistory::lookAtMachineCode(LlvmWorkspace& work, MemberUnit& function, Blame blame) {
  if (!function.kept || function.machineFunction == 0 || function.member.global == 0)
    return;
  const std::optional<uint64_t> fingerprint =
      work.machineLayout.fingerprint(function.machineFunction);
  if (!std::exchange(function.machineInDoubt, false) && fingerprint &&
      fingerprint == function.machineFingerprint)
    return;
  function.machineFingerprint = fingerprint;
  if (text_.version == 0)
    printWhole(work, Blame::Nobody);
  const auto text =
      printer_.printMachineFunction(work, function.member.global, function.machineFunction);
  if (!text)
    fail("its machine code names metadata that cannot be found");
  const bool created = function.machineText.version == 0;
  machineUnitOf(work, function);
  if (work.writer.store(
          function.machineText,
          {.text = text->text, .roleOf = roleIn<Level::Mir>, .namesDefinitions = true}))
    work.stream.write(format::ChangeRecord{function.machineText.id,
                                           blame == Blame::Nobody ? ChangeKind::Seen
                                           : created              ? ChangeKind::Created
                                                                  : ChangeKind::Changed,
                                           function.machineText.version, text->instructions});
  if (recorder::areLinesWanted(function.machineText.id, Level::Mir))
    showLines(work, function.machineText, Level::Mir, text->text,
              work.machineLayout.listInstructions(function.machineFunction));
}

void ModuleHistory::lookAtAllMachineCode(LlvmWorkspace& work, Blame blame) {
  for (size_t i = 0; !machineFunctions_.empty() && i < units_.size(); ++i)
    lookAtMachineCode(work, units_[i], blame);
}

} // namespace passtrace::portable
