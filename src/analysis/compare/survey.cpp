#include "analysis/compare/survey.h"

#include "analysis/queries/report.h"
#include "analysis/queries/selection.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <ranges>

namespace passtrace {
namespace {

Stop stopOf(const Problem& problem, size_t side) {
  const char* verb = problem.kind == Problem::Failed    ? "failed"
                     : problem.kind == Problem::Running ? "is still running"
                                                        : "was killed or crashed";
  const std::string place =
      problem.step ? fmt::format("in step {}, {} on {}", *problem.step, problem.pass,
                                 problem.unit.empty() ? problem.breadcrumb : demangle(problem.unit))
                   : "outside any pass";
  return {side,
          problem.file,
          problem.step,
          problem.pass,
          problem.unit,
          fmt::format("{} {} {}{}, so the rest of that compile and {}'s costs are unknown",
                      letterOf(side), verb, place,
                      problem.file.empty() ? "" : " (" + problem.file + ")", letterOf(side))};
}

/// By each unit of a function that began as MLIR: its first, in whose file it is compared.
std::unordered_map<UnitId, UnitId> mlirSourcesOf(const Process& process) {
  std::unordered_map<UnitId, UnitId> sources;
  for (const Lowering& lowering : groupByLowering(process, successionsOf(process))) {
    const UnitId first = lowering[0][0];
    if (process.unit(first).level != Level::Mlir)
      continue;
    for (const UnitId id : std::views::join(lowering))
      sources[id] = first;
  }
  return sources;
}

} // namespace

bool Survey::chooses(const Process& process, UnitId unit) const {
  return choosesSymbol(process.unit(unit).name) || choosesSymbol(settledName(process, unit));
}

bool Survey::choosesSymbol(const std::string& symbol) const {
  if (options_.functions)
    return symbol == function_;
  return options_.units.matchesSymbol(symbol);
}

void Survey::findFunction(const Process& process, std::vector<CompileInput>& files) {
  const std::string& wanted = (*options_.functions)[side_];
  const std::vector<UnitId> named = findUnits(process, wanted);
  if (named.empty())
    return files.clear();
  std::unordered_map<UnitId, UnitId> translatedFrom = mlirSourcesOf(process);
  std::set<std::string_view> defining;
  for (const UnitId id : named) {
    const Unit& unit = process.unit(id);
    if (!unit.isSymbol || !unit.members.empty())
      continue;
    const std::string& name = settledName(process, id);
    if (function_.value_or(name) != name)
      fail("'{}' is several functions, such as {} and {}; name one with its parameters",
           printable(wanted), printable(demangle(*function_)), printable(demangle(name)));
    function_ = name;
    if (std::ranges::any_of(unit.changes, [&](uint32_t i) { return process.changes[i].size != 0; }))
      defining.insert(process.fileOf(translatedFrom.contains(id) ? translatedFrom[id] : id));
  }
  std::erase_if(files, [&](const CompileInput& input) { return !defining.contains(input.file); });
}

void Survey::addProcess(const Process& process) {
  std::vector<CompileInput> files = inputsOf(process);
  lacksSomeIr_ = lacksSomeIr_ || hasFilter(process) ||
                 (files.empty() && !process.property(format::property::ir).empty());
  if (options_.functions)
    findFunction(process, files);
  std::ranges::move(files, std::back_inserter(inputs));

  const bool choosesAll = !options_.functions && options_.units.selectsAll();
  costs.add(
      recording, process,
      choosesAll ? UnitChoice() : [&](const std::string& symbol) { return choosesSymbol(symbol); });
  for (const std::string& pattern : options_.units.patterns())
    if (!matchedPatterns.contains(pattern) && hasUnitMatching(process, NameFilter(pattern)))
      matchedPatterns.insert(pattern);
  if (const std::vector<Problem> problems = findProblems(process); !problems.empty())
    stops.push_back(stopOf(problems[0], side_));
  for (const Caveat& caveat : process.caveats)
    addCaveat(caveats, caveat);
}

void Survey::run() {
  caveats = recording.caveats();
  for (size_t index = 0; index < recording.processCount(); ++index) {
    last_.reset();
    addProcess(last_.emplace(recording.load(index)));
  }
  costs.isIncomplete = !stops.empty();
  if (options_.functions && !function_)
    failUnknownUnit(recording, (*options_.functions)[side_]);
}

Compile& Survey::open(size_t process) {
  if (compile_ && compile_->process.index == process)
    return *compile_;
  compile_.reset();
  const bool isLoaded = last_ && last_->index == process;
  compile_ = std::make_unique<Compile>(recording, isLoaded ? *std::exchange(last_, std::nullopt)
                                                           : recording.load(process));
  return *compile_;
}

void requireUnits(const Both<Survey>& surveys, const NameFilter& units) {
  for (const std::string& pattern : units.patterns())
    if (!surveys[0].matchedPatterns.contains(pattern) &&
        !surveys[1].matchedPatterns.contains(pattern))
      failUnknownUnit(surveys[1].recording, pattern);
}

} // namespace passtrace
