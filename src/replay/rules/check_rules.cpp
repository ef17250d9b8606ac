#include "replay/rules/check_rules.h"

#include "format/code_records.h"
#include "replay/engine/step_matching.h"
#include "replay/rules/calls.h"
#include "replay/rules/remarks.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <mutex>

namespace passtrace {
namespace {

/// A function that a compile defines, and the rules that name it.
struct Target {
  std::string symbol;
  std::string file;
  std::vector<const Rule*> rules;
  bool hasMachineCode = false;
};

struct RuledCompile {
  std::vector<Target> targets;
  bool generatesCode = false;
  bool isLink = false;
  /// Why nothing can be said of the functions that it has or would have had, or empty.
  std::string obstacle;
};

bool isNamed(const Process& process, UnitId unit, const Target& target) {
  return process.unit(unit).isSymbol && process.fileOf(unit) == target.file &&
         process.nameAt(unit, process.lastMoment()) == target.symbol;
}

/// Passes run only on definitions, so steps tell of those even where no IR was kept.
RuledCompile findTargets(const Process& process, std::span<const Rule> rules) {
  RuledCompile compile;
  if (!endedNormally(process))
    compile.obstacle = describeCompile(process) + " did not finish";
  compile.isLink = std::ranges::count(process.phases, "link", &Phase::name) != 0;
  std::vector<bool> isDefined(process.units.size());
  for (const Step& step : process.steps)
    isDefined[static_cast<size_t>(step.unit)] = true;
  for (const Change& change : process.changes)
    if (change.size != 0)
      isDefined[static_cast<size_t>(change.unit)] = true;

  std::map<std::pair<std::string_view, std::string_view>, bool> hasMachineCode;
  for (size_t i = 1; i < process.units.size(); ++i) {
    const auto id = static_cast<UnitId>(i);
    const Unit& unit = process.unit(id);
    const bool isMachineCode = unit.level == Level::Mir && unit.isSymbol;
    compile.generatesCode |= isMachineCode;
    if (isDefined[i] && (isMachineCode || (unit.level == Level::Llvm && unit.kind == "function")))
      hasMachineCode[{process.nameAt(id, process.lastMoment()), process.fileOf(id)}] |=
          isMachineCode;
  }
  for (const auto& [names, isGenerated] : hasMachineCode) {
    Target target{std::string(names.first), std::string(names.second), {}, isGenerated};
    for (const Rule& rule : rules)
      if (namesFunction(rule.function, target.symbol))
        target.rules.push_back(&rule);
    if (!target.rules.empty())
      compile.targets.push_back(std::move(target));
  }
  return compile;
}

std::string_view counterOf(RuleKind kind) {
  return kind == RuleKind::MaxBytes          ? format::counter::codeSize
         : kind == RuleKind::MaxSpills       ? format::counter::spills
         : kind == RuleKind::MaxInstructions ? format::counter::instructions
                                             : "";
}

EvidenceNeed needOf(const Rule& rule, const RuledCompile& compile) {
  if (const std::string_view counter = counterOf(rule.kind); !counter.empty())
    return {.counters = {counter}};
  // Without machine code, only the IR shows whether the function is still there.
  return {.ir = rule.kind == RuleKind::Inlined || rule.kind == RuleKind::NoBoundsChecks ||
                !compile.generatesCode,
          .remarks = rule.kind != RuleKind::NoBoundsChecks};
}

/// None if it was deleted.
UnitId finalFunction(const Process& process, const Target& target) {
  for (size_t i = process.units.size(); i-- > 1;)
    if (const auto id = static_cast<UnitId>(i);
        process.unit(id).level == Level::Llvm && isNamed(process, id, target))
      if (const Change* last = process.changeAt(id, process.lastMoment());
          last != nullptr && last->kind != ChangeKind::Deleted && last->size != 0)
        return id;
  return UnitId::None;
}

Judgement judgeCount(const Rule& rule, const Process& process, const Target& target) {
  std::optional<uint64_t> count;
  for (const Counter& counter : process.counters)
    if (counter.name == counterOf(rule.kind) && isNamed(process, counter.unit, target))
      count = count.value_or(0) + counter.value;
  if (!count)
    fail("it has no symbol in the object, so it was not measured");
  return {*count <= rule.number ? RuleStatus::Holds : RuleStatus::Broken,
          plural(*count, rule.kind == RuleKind::MaxBytes    ? "byte"
                         : rule.kind == RuleKind::MaxSpills ? "spill"
                                                            : "instruction")};
}

class RuleChecker {
public:
  RuleChecker(const Recording& recording, const AskToRun& ask,
              const std::function<void(std::string_view)>& progress)
      : recording_(recording), ask_(ask), progress_(progress) {}

  std::vector<RuleResult> check(std::span<const Rule> rules) && {
    std::vector<RuledCompile> compiles(recording_.processCount());
    recording_.visitInParallel(
        [&](const Process& process) { compiles[process.index] = findTargets(process, rules); });
    for (const RuledCompile& compile : compiles) {
      hasLto_ |= compile.isLink && compile.generatesCode;
      for (const Target& target : compile.targets)
        if (compile.generatesCode)
          generated_.emplace(sourceSymbol(target.symbol));
    }

    for (size_t index = 0; index < compiles.size(); ++index)
      if (!compiles[index].obstacle.empty())
        for (const Rule& rule : rules)
          results_.push_back({rule, "", "", {RuleStatus::Unchecked, compiles[index].obstacle}});
      else if (!compiles[index].targets.empty())
        checkCompile(recording_.load(index), compiles[index]);
    for (const Rule& rule : rules)
      if (std::ranges::none_of(results_,
                               [&](auto& result) { return result.rule.line == rule.line; }))
        results_.push_back({rule, "", "", {RuleStatus::Unchecked, whyNoFunction(rule, compiles)}});
    std::ranges::stable_sort(results_, {},
                             [](const RuleResult& result) { return result.rule.line; });
    return std::move(results_);
  }

private:
  void checkCompile(const Process& process, const RuledCompile& compile) {
    // Under LTO, the linker's copy of a function is the one that runs.
    const auto isUnfinished = [&](const Target& target) {
      return !compile.generatesCode &&
             (hasLto_ || generated_.contains(sourceSymbol(target.symbol)));
    };
    EvidenceNeed all;
    for (const Target& target : compile.targets)
      for (const Rule* rule : target.rules)
        all.add(isUnfinished(target) ? EvidenceNeed{.remarks = needOf(*rule, compile).remarks}
                                     : needOf(*rule, compile));
    EvidenceSource source(recording_, process, all, ask_, progress_);
    remarks_.reset();
    for (const Target& target : compile.targets)
      for (const Rule* rule : target.rules) {
        std::optional<Judgement> judgement;
        try {
          if (isUnfinished(target) && needOf(*rule, compile).remarks)
            keepSuccesses(source.get({.remarks = true}), target);
          else if (!isUnfinished(target) && (target.hasMachineCode || !compile.generatesCode))
            judgement = judge(*rule, compile, target, source);
        } catch (const Error& obstacle) {
          judgement = {RuleStatus::Unchecked, obstacle.what()};
        }
        if (judgement)
          results_.push_back({*rule, target.symbol, target.file, *judgement});
      }
  }

  const FunctionRemarks& remarksOn(CompileEvidence& evidence, const Target& target) {
    if (!remarks_)
      remarks_ = readRemarks(evidence);
    return (*remarks_)[target.file];
  }

  /// The linker tries again what the compiler missed, and says nothing of what is already done.
  void keepSuccesses(CompileEvidence& evidence, const Target& target) {
    // Several files may each have a copy of an inline function, of which the linker keeps one.
    for (const auto& [function, places] : remarksOn(evidence, target))
      if (const auto [kept, isNew] = beforeLink_.try_emplace(function); isNew)
        std::ranges::copy_if(places, std::back_inserter(kept->second), &RemarkedPlace::succeeded);
  }

  /// Empty if the function is gone.
  std::optional<Judgement> judge(const Rule& rule, const RuledCompile& compile,
                                 const Target& target, EvidenceSource& source) {
    const EvidenceNeed need = needOf(rule, compile);
    if (!need.counters.empty() && !compile.generatesCode)
      fail("the recording has no code generator's steps for it");
    CompileEvidence& evidence = source.get(need);
    if (!need.counters.empty())
      return judgeCount(rule, evidence.process, target);
    const UnitId function = need.ir ? finalFunction(evidence.process, target) : UnitId::None;
    if (need.ir && function == UnitId::None && target.hasMachineCode)
      fail("its LLVM IR was not recorded");
    if (need.ir && function == UnitId::None)
      return std::nullopt;
    if (rule.kind == RuleKind::NoBoundsChecks)
      return judgeBoundsChecks(evidence, function);

    const std::string_view symbol = sourceSymbol(target.symbol);
    const FunctionRemarks& here = remarksOn(evidence, target);
    const std::vector<RemarkedPlace> own = remarksOf(symbol, {&beforeLink_, &here});
    if (rule.kind != RuleKind::Inlined)
      return judgeLoops(rule, own);
    if (std::optional<Judgement> broken = findCallLeft(rule, evidence, function, own))
      return broken;
    if (!wasInlined(rule, symbol, {&beforeLink_, &here}))
      fail("LLVM saw no call of {} in it: the name is wrong, or the frontend took the call out",
           printable(rule.argument));
    return Judgement{RuleStatus::Holds, "inlined, and no call is left"};
  }

  static std::optional<Judgement> findCallLeft(const Rule& rule, CompileEvidence& evidence,
                                               UnitId function,
                                               std::span<const RemarkedPlace> remarks) {
    for (const RemainingCall& call : remainingCalls(evidence, function)) {
      // A clone has a name such as `f.specialized.1`.
      if (!namesFunction(rule.argument, call.callee) &&
          !namesFunction(rule.argument, call.callee.substr(0, call.callee.find('.'))))
        continue;
      Judgement broken{RuleStatus::Broken,
                       fmt::format("it still calls {}{}", demangleName(call.callee), call.place)};
      const auto miss = std::ranges::find_if(remarks.rbegin(), remarks.rend(), [&](auto& remark) {
        return !remark.succeeded && remark.callee == sourceSymbol(call.callee);
      });
      if (miss != remarks.rend())
        broken = {RuleStatus::Broken, broken.text + ": " + miss->reason, miss->step, miss->pass};
      return broken;
    }
    return std::nullopt;
  }

  std::string whyNoFunction(const Rule& rule, std::span<const RuledCompile> compiles) const {
    for (const RuledCompile& compile : compiles)
      for (const Target& target : compile.targets)
        if (std::ranges::count(target.rules, &rule) != 0)
          return demangleName(target.symbol) +
                 " has no code of its own, as it was inlined or is unused; name a caller";
    std::mutex lock;
    std::vector<std::string> names;
    recording_.visitInParallel([&](const Process& process) {
      std::vector<std::string> own;
      for (const Unit& unit : process.units)
        if (unit.level == Level::Llvm && unit.kind == "function")
          own.push_back(demangleName(unit.name));
      const std::scoped_lock guard(lock);
      std::ranges::copy(nearestMatches(rule.function, own, 1), std::back_inserter(names));
    });
    names = nearestMatches(rule.function, names, 1);
    return "no function that is defined in LLVM IR has that name" +
           (names.empty() || names[0] == rule.function ? "" : "; the nearest is " + names[0]);
  }

  const Recording& recording_;
  const AskToRun& ask_;
  const std::function<void(std::string_view)>& progress_;
  /// The targets that some compile took through to machine code, or dropped on the way.
  std::set<std::string, std::less<>> generated_;
  bool hasLto_ = false;
  /// Of the compile that is being checked.
  std::optional<std::map<std::string, FunctionRemarks>> remarks_;
  FunctionRemarks beforeLink_;
  std::vector<RuleResult> results_;
};

} // namespace

std::vector<RuleResult> checkRules(const Recording& recording, std::span<const Rule> rules,
                                   const AskToRun& ask,
                                   const std::function<void(std::string_view)>& progress) {
  return RuleChecker(recording, ask, progress).check(rules);
}

} // namespace passtrace
