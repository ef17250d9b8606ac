#include "import/llvm_dumps.h"

#include "import/known_passes.h"
#include "import/loop_splice.h"
#include "ir/equality.h"
#include "ir/lexer.h"
#include "ir/lines.h"
#include "support/text.h"

#include <utility>

namespace passtrace::importers {
namespace {

std::string_view headerOf(std::string_view loop) {
  if (loop.starts_with("; Preheader:"))
    takeUntil(loop, "; Loop:\n");
  return takeUntil(loop, ':');
}

template <Level Language> LineRole roleIn(std::string_view line) {
  return ir::roleOf(line, Language);
}

/// An unnamed member goes by a number, which may pass to another.
bool isUnnamed(std::string_view name) {
  return std::ranges::all_of(name, isDigit);
}

} // namespace

LlvmDumps::LlvmDumps(ImportJob& job, std::string_view tool)
    : compile(job, tool), history(compile), units(compile) {}

LlvmDumps::Member& LlvmDumps::member(UnitId unit) {
  members_.resize(std::max(members_.size(), static_cast<size_t>(unit) + 1));
  return members_[static_cast<size_t>(unit)];
}

bool LlvmDumps::isForeign(const Banner& banner, const LlvmText& text) {
  if (text.shape() != LlvmText::Module)
    return false;
  const std::string_view name = units.moduleName();
  return banner.kind == Banner::Start || (!name.empty() && name != text.moduleName()) ||
         (inBackEnd_ && !banner.legacy && banner.unit == "[module]");
}

bool LlvmDumps::lacksFunctions(const LlvmText& text) const {
  const auto hadBody = [](const Member& each) { return each.hasBody; };
  return text.shape() == LlvmText::Module && !contains(text.text(), "\ndefine ") &&
         std::ranges::any_of(members_, hadBody) && !contains(text.text(), "\n!") &&
         !contains(text.text(), "\nattributes #");
}

Level LlvmDumps::levelOf(const Banner& banner, const LlvmText& text) {
  // In -print-changed, a machine pass with a name of one word looks like any other.
  const bool amongMachinePasses = reportsChanges_ && !selector_.empty() &&
                                  text.shape() == LlvmText::Empty && banner.unit &&
                                  banner.unit == compile.unit(history.lastDump()->unit).name;
  // Such as the machine outliner.
  const bool onModule =
      !selector_.empty() && banner.legacy && !banner.unit && text.shape() == LlvmText::Module;
  return text.shape() == LlvmText::Machine || amongMachinePasses || onModule ? Level::Mir
                                                                             : banner.level;
}

/// Up to LLVM 18, a loop goes by the bare name of its header.
bool LlvmDumps::namesLoopHeader(const Banner& banner, const LlvmText& text) {
  const Dump* last = history.lastDump();
  if (banner.legacy || !banner.unit || last == nullptr || text.shape() == LlvmText::Functions ||
      banner.unit->starts_with('(') || banner.unit->starts_with('[') || contains(*banner.unit, " "))
    return false;
  const bool mayStartLoop =
      loop_.function != UnitId::None || compile.pass(last->pass).name == "LCSSAPass";
  return loopPasses_.contains(banner.pass) || (mayStartLoop && !units.hasFunction(*banner.unit) &&
                                               !compile.unit(units.module()).name.empty());
}

UnitId LlvmDumps::unitOf(const Banner& banner, const LlvmText& text) {
  const Level level = levelOf(banner, text);
  const std::string label = banner.unit.value_or("");
  if (!label.starts_with("loop ") &&
      (text.shape() == LlvmText::Loop || namesLoopHeader(banner, text))) {
    loopPasses_.insert(banner.pass);
    return units.loop(label.empty() || label.starts_with('%') ? label : "%" + label);
  }
  // An unnamed function has only a number, which its banner lacks.
  if (banner.unit && (!label.empty() || text.members().empty()))
    return units.labelled(label, level);
  if (const Dump* last = history.lastDump(); text.shape() == LlvmText::Empty && last != nullptr)
    return last->unit;
  if (text.shape() == LlvmText::Module || text.members().size() != 1)
    return units.module();
  return units.function(text.members()[0].name, level);
}

Dump& LlvmDumps::addDump(const Banner& banner, const LlvmText& text, Dump::Kind kind) {
  inBackEnd_ = banner.legacy || (inBackEnd_ && text.shape() == LlvmText::Empty);
  const Level level = levelOf(banner, text);
  const Dump dump{.kind = kind,
                  .followsHiddenPass =
                      !reportsChanges_ && followsUndumpedPass(selector_, banner.pipelineName),
                  .pass = compile.passFor(
                      {.name = banner.pass, .pipelineName = banner.pipelineName, .level = level}),
                  .unit = unitOf(banner, text)};
  if (level == Level::Mir && selectsInstructions(banner.pass))
    selector_ = banner.pass;
  followLoopVisit(dump, text);
  noteStep(banner, dump);
  return history.add(dump);
}

void LlvmDumps::followLoopVisit(const Dump& dump, const LlvmText& text) {
  const UnitId function = compile.ownerOf(dump.unit);
  if (function == dump.unit) {
    loop_ = {};
    return;
  }
  const Dump* last = history.lastDump();
  const bool endsPair = last != nullptr && last->kind == Dump::Before && dump.kind == Dump::After &&
                        last->pass == dump.pass;
  if (function != loop_.function)
    loop_ = {function, dump.pass};
  else if (dump.pass == loop_.firstPass && !endsPair &&
           headerOf(text.text()) != headerOf(loop_.text))
    loop_.text.clear();
  // The last pass's work on other blocks than this loop's is not shown.
  if (loop_.text.empty() && !endsPair && last != nullptr && last->kind == Dump::Before &&
      text.shape() == LlvmText::Loop)
    member(function).inexact = true;
}

void LlvmDumps::noteStep(const Banner& banner, const Dump& dump) {
  const UnitInfo& unit = compile.unit(dump.unit);
  if (unit.kind == "function")
    (banner.kind == Banner::Unseen ? member(dump.unit).hasFilteredStep
                                   : member(dump.unit).hasStep) = true;
  if (unit.members.empty())
    return;
  walkedCallGraph_ = true;
  hasRewritingPass_ |=
      banner.pass.starts_with("ArgumentPromotion") || banner.pass.starts_with("Attributor");
  if (firstCallGraphPass_ == PassId::None)
    firstCallGraphPass_ = dump.pass;
  if (callGraphUnits_.empty() || callGraphUnits_.back() != dump.unit)
    callGraphUnits_.push_back(dump.unit);
}

void LlvmDumps::addUnseen(const Banner& banner, const LlvmText& text, StepStatus status) {
  Dump& dump = addDump(banner, text, banner.side == Side::Before ? Dump::Before : Dump::After);
  dump.status = status;
  loop_.text.clear();
  if (loop_.function != UnitId::None)
    member(loop_.function).inexact = true;
}

void LlvmDumps::add(const Banner& banner, const LlvmText& text) {
  if (banner.kind == Banner::Start || banner.kind == Banner::Unchanged)
    reportsChanges_ = history.series.hasEveryPass = true;
  if (banner.kind == Banner::Start)
    return seeModule(text, history.add({.kind = Dump::Between, .unit = units.module()}));
  if (banner.kind == Banner::Unchanged) {
    addDump(banner, text, Dump::Unchanged);
    return;
  }
  Dump& dump = addDump(banner, text, banner.side == Side::Before ? Dump::Before : Dump::After);
  // The compiler saw a change, if perhaps only in a definition that is not shown. In machine code
  // it takes slot indexes for one.
  dump.partial = reportsChanges_ && text.shape() != LlvmText::Machine;
  if (text.shape() == LlvmText::Module)
    seeModule(text, dump);
  else if (text.shape() == LlvmText::Loop)
    seeLoop(compile.ownerOf(dump.unit), text.text());
  else
    seeFunctions(banner, text, dump);
}

void LlvmDumps::add(const Banner& banner, const LlvmDiff& diff) {
  compile.addCaveat(
      "blocks_only",
      "-print-changed=diff shows only the blocks of functions, so changes to "
      "signatures, attributes and globals are missing, as is the IR of module passes");
  hasDiffs_ = true;
  const LlvmText none;
  const UnitId owner = compile.ownerOf(unitOf(banner, none));
  std::vector<UnitId> functions = compile.unit(owner).members;
  std::vector<const LlvmDiff::Sides*> blocks;
  if (!functions.empty()) {
    std::vector<std::string_view> known(functions.size());
    std::ranges::transform(functions, known.begin(), [&](UnitId id) { return history.textOf(id); });
    blocks = diff.findFunctions(known);
  } else if (owner != units.module() && diff.functions().size() == 1) {
    functions = {owner};
    blocks = {&diff.functions().front()};
  }
  if (blocks.empty())
    return addUnseen(banner, none, StepStatus::Ok);

  std::vector<LlvmDiff::Sides> texts(blocks.size());
  for (size_t i = 0; i < texts.size(); ++i)
    texts[i] =
        wholeFunctions(*blocks[i], compile.unit(functions[i]).name, history.textOf(functions[i]));
  addDump(banner, none, Dump::Before);
  for (size_t i = 0; i < texts.size(); ++i)
    see({.unit = functions[i], .outermost = true, .doubtful = true}, texts[i].before);
  addDump(banner, none, Dump::After).partial = true;
  for (size_t i = 0; i < texts.size(); ++i)
    see({.unit = functions[i], .outermost = true}, texts[i].after);
}

Difference LlvmDumps::see(const Sighting& sighting, std::string_view text) {
  const Level level = compile.unit(sighting.unit).level;
  const auto summarize = [&] {
    TextSummary summary{ir::hashIr(text, level, ir::Equality::UpToNumbering)};
    for (std::string_view rest = text; !rest.empty();) {
      const LineRole role = ir::roleOf(takeUntil(rest, '\n'), level);
      if (role == LineRole::Instruction)
        ++summary.size;
    }
    return summary;
  };
  const auto roleOf = level == Level::Mir ? roleIn<Level::Mir> : roleIn<Level::Llvm>;
  if (level == Level::Llvm && !history.isKnown(sighting.unit))
    present_.push_back(sighting.unit);
  return history.see({sighting, {.text = text, .roleOf = roleOf}, summarize});
}

Difference LlvmDumps::seeWhole(Sighting sighting, std::string_view text) {
  Member& known = member(sighting.unit);
  sighting.doubtful |= std::exchange(known.inexact, false);
  const bool mayBeAnother = !sighting.outermost && isUnnamed(compile.unit(sighting.unit).name);
  if ((mayBeAnother || lastRewrite_ > known.seenAt) && text != history.textOf(sighting.unit))
    sighting.doubtful |= mayBeAnother || callsRewrittenFunction(sighting.unit);
  known.seenAt = history.series.dumps.size();
  known.hasBody = !sighting.shared;
  return see(sighting, text);
}

bool LlvmDumps::callsRewrittenFunction(UnitId function) {
  const size_t seenAt = member(function).seenAt;
  for (ir::Lexer lexer(history.textOf(function), Level::Llvm); lexer.skipPlain(), !lexer.atEnd();)
    if (const ir::Token token = lexer.next(); token.kind == ir::TokenKind::Symbol)
      if (const auto callee = rewrittenAt_.find(nameOf(token));
          callee != rewrittenAt_.end() && callee->second > seenAt)
        return true;
  return false;
}

/// Machine analyses get no dump. They set properties, in the first line. That of live intervals,
/// after slot indexes, edits the flags of operands, and one takes debug values out for the
/// register allocator.
bool LlvmDumps::mayBeByAnalysis(UnitId function, std::string_view text) {
  std::string_view last = history.textOf(function);
  const auto& dumps = history.series.dumps;
  if (last == text || dumps.size() < 2)
    return false;
  if (!reportsChanges_ && compile.pass(dumps.end()[-2].pass).pipelineName == "slotindexes")
    return std::ranges::count(last, '\n') == std::ranges::count(text, '\n');
  takeUntil(last, '\n');
  takeUntil(text, '\n');
  if (!contains(compile.pass(dumps.back().pass).name, "Register Allocator"))
    return last == text;
  const auto codeOf = [](std::string_view function) {
    std::vector<std::string_view> lines = splitLines(function);
    std::erase_if(lines, [](std::string_view line) {
      return roleIn<Level::Mir>(line) == LineRole::DebugRecord;
    });
    return lines;
  };
  return codeOf(last) == codeOf(text);
}

void LlvmDumps::seeFunctions(const Banner& banner, const LlvmText& text, Dump& dump) {
  const Level level = text.shape() == LlvmText::Machine ? Level::Mir : Level::Llvm;
  const bool selects = level == Level::Mir && selectsInstructions(banner.pass);
  const auto& dumps = history.series.dumps;
  const Dump& lastRun = banner.side == Side::After || dumps.size() == 1 ? dump : dumps.end()[-2];
  const bool rewrites = !compile.unit(lastRun.unit).members.empty() &&
                        mayRewriteCallers(compile.pass(lastRun.pass).name);
  // With -filter-print-funcs, a module pass shows only the chosen functions.
  if (dump.unit == units.module())
    history.series.filteredUnits.insert(dump.unit);

  for (const LlvmText::Member& function : text.members()) {
    const UnitId unit = units.function(function.name, level);
    const bool isNew = selects && !history.isKnown(unit);
    // Before instruction selection, a machine function is an empty shell.
    if (isNew && banner.side == Side::Before)
      continue;
    // A banner leaves out the middle of a large cycle.
    std::vector<UnitId>& cycle = compile.unit(dump.unit).members;
    if (const auto place = std::ranges::lower_bound(cycle, unit);
        contains(compile.unit(dump.unit).name, ", ...") && !cycle.empty() &&
        (place == cycle.end() || *place != unit))
      cycle.insert(place, unit);

    const bool doubtful = level == Level::Mir && mayBeByAnalysis(unit, text.textOf(function));
    const Difference difference =
        seeWhole({.unit = unit, .outermost = true, .doubtful = doubtful, .createdByStep = isNew},
                 text.textOf(function));
    if (rewrites && difference == Difference::Code)
      rewrittenAt_[function.name] = lastRewrite_ = dumps.size();
    // A definition that only has a number here may have changed.
    dump.partial |= difference == Difference::Numbering && level == Level::Llvm &&
                    (history.series.sightings.back().followsItself || banner.mayMeanChange);
  }
}

void LlvmDumps::seeModule(const LlvmText& text, Dump& dump) {
  UnitInfo& module = compile.unit(units.module());
  module.name = text.moduleName();
  module.flags = format::UnitRecord::File;
  dump.showsModule = true;

  std::string own;
  std::vector<format::Embedding> embeddings;
  size_t taken = 0;
  uint32_t line = 0;
  for (const LlvmText::Member& each : text.members()) {
    const std::string_view between = text.text().substr(taken, each.begin - taken);
    line += std::ranges::count(between, '\n');
    (own += between) += '\n';
    embeddings.push_back({line++, units.member(each.kind, each.name)});
    taken = each.end;
  }
  const std::string_view definitions = text.text().substr(taken);
  own += definitions;
  // Which of the members a changed attribute group or metadata node belongs to is not worked out.
  // Nor does a module show what happened to its machine functions.
  const uint64_t hash = format::hashBytes(definitions);
  dump.partial |= std::exchange(definitionsHash_, hash) != hash || !selector_.empty();
  dump.followsHiddenPass |= !selector_.empty();

  const auto& dumps = history.series.dumps;
  const bool endsPair = dump.kind == Dump::After && dumps.size() > 1 &&
                        dumps.end()[-2].kind == Dump::Before && dumps.end()[-2].pass == dump.pass;
  const bool mayHaveLostDead = walkedCallGraph_ && !endsPair;
  const bool isOnFunction = compile.unit(dump.unit).kind == "function";
  walkedCallGraph_ &= dump.unit != units.module();

  std::vector<UnitId> gone = std::move(present_);
  std::vector<UnitId> present(embeddings.size());
  std::ranges::transform(embeddings, present.begin(), &format::Embedding::unit);
  if (gone == present) {
    gone.clear();
  } else {
    const std::unordered_set<UnitId> stays(present.begin(), present.end());
    std::erase_if(gone, [&](UnitId unit) { return stays.contains(unit); });
  }

  const auto summarize = [&] {
    return TextSummary{.code = ir::hashIr(own, Level::Llvm, ir::Equality::UpToNumbering),
                       .size = static_cast<uint32_t>(embeddings.size())};
  };
  history.see({{.unit = units.module(),
                .outermost = true,
                .doubtful = mayHaveLostDead && !gone.empty(),
                .shared = true},
               {own, embeddings, roleIn<Level::Llvm>},
               summarize});
  for (size_t i = 0; i < present.size(); ++i) {
    const LlvmText::Member& each = text.members()[i];
    seeWhole({.unit = present[i], .shared = !each.hasBody}, text.textOf(each));
    member(present[i]).metFunctionPasses |= isOnFunction && each.hasBody;
  }
  for (const UnitId unit : gone)
    history.remove({.unit = unit,
                    .doubtful = mayHaveLostDead || isUnnamed(compile.unit(unit).name),
                    .shared = !member(unit).hasBody});
  present_ = std::move(present);
}

void LlvmDumps::seeLoop(UnitId function, std::string_view loop) {
  Member& known = member(function);
  const std::string_view whole = history.textOf(function);
  const bool sameLoop = !loop_.text.empty();
  const bool repeats = loop == loop_.text;
  const SplicedFunction spliced = repeats ? SplicedFunction() : spliceLoop(whole, loop, loop_.text);
  // The blocks as they were before the pass are known, or not.
  const bool hasBaseline = sameLoop || !known.inexact;
  if (spliced.text.empty()) {
    // A pass that ran before this dump may have changed other blocks.
    const bool hidesChange = sameLoop ? !repeats : history.lastDump()->kind == Dump::Before;
    see({.unit = function, .outermost = true, .doubtful = hidesChange}, whole);
  } else {
    compile.addCaveat("loop_fragments",
                      "the log shows only the loop after a loop pass, so the rest of the function "
                      "is assumed; -print-loop-func-scope gives exact IR");
    known.inexact = true;
    see({.unit = function,
         .outermost = true,
         .doubtful = !hasBaseline && !reportsChanges_,
         .sizeUnknown = true,
         .linesUnknown = !spliced.showsEdits},
        spliced.text);
  }
  if (!repeats)
    loop_.text = loop;
}

bool LlvmDumps::finish(Ending ending) {
  DumpSeries& series = history.series;
  for (size_t i = 0; i < members_.size(); ++i)
    if (const Member& each = members_[i];
        !each.hasStep && (each.hasFilteredStep || (each.metFunctionPasses && !reportsChanges_)))
      series.filteredUnits.insert({static_cast<UnitId>(i), units.module()});
  // A pass on a function that is not shown may have rewritten the calls to it.
  if (!series.filteredUnits.empty() && hasRewritingPass_)
    series.passesAfterHidden.insert(firstCallGraphPass_);
  // In a diff, a change of attributes or globals passes for no change.
  if (hasDiffs_) {
    series.filteredUnits.insert(units.module());
    series.filteredUnits.insert(callGraphUnits_.begin(), callGraphUnits_.end());
  }
  return history.finish(std::move(ending));
}

} // namespace passtrace::importers
