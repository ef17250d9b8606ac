#include "analysis/compare/compare.h"

#include "analysis/compare/explain.h"
#include "analysis/compare/measures.h"
#include "analysis/compare/survey.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// What was found for one symbol, and how to find that symbol again.
struct Entry {
  SymbolAddress address;
  IrComparison ir;
  std::optional<ComparedFunction> function;
  bool isDeclaration = false;
  bool isMeasured = false;
  Rank rank{};
};

class Comparer {
public:
  Comparer(Both<Survey>& surveys, const CompareOptions& options, Comparison& comparison)
      : surveys_(surveys), options_(options), comparison_(comparison) {}

  void addInputs(Both<const CompileInput*> inputs) {
    if (inputs[0] == nullptr || inputs[1] == nullptr)
      return addMissingInput(inputs);
    const Both<Compile*> compiles = open({inputs[0]->process, inputs[1]->process});
    std::vector<Entry> entries = chooseSymbols(inputs, compiles);
    const bool haveLikeIr = compiles[0]->keptIrLike(*compiles[1]);
    filtersDiffer_ = filtersDiffer_ || !haveLikeIr;
    // No unit belongs to two symbols, so the threads can share the stores.
    parallelFor(entries.size(), [&](size_t i) {
      const SymbolPair symbol = symbolAt(compiles, entries[i].address);
      if (haveLikeIr)
        entries[i].ir = compareIr(symbol);
      measure(symbol, entries[i]);
      for (const size_t side : {0, 1})
        compiles[side]->forget(symbol.levels[side]);
    });

    std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
      const std::optional<FirstDivergence>& first = entry.ir.divergence;
      return std::pair(first && first->row.kind == DivergenceKind::Missing,
                       first && !first->row.pass.empty() ? first->stateA.moment : Moment());
    });
    for (Entry& entry : entries) {
      ++(entry.ir.isKnown ? comparison_.unitsCompared : comparison_.unitsNotCompared);
      comparison_.unitsWithoutDefinitions += entry.ir.lacksDefinitions ? 1 : 0;
      comparison_.functionsMeasured += entry.isMeasured ? 1 : 0;
      if (entry.ir.divergence) {
        entry.ir.divergence->row.address = entry.address;
        entry.ir.divergence->row.file = inputs[0]->file;
        checkForReaction(symbolAt(compiles, entry.address), entry.ir.divergence->row);
        if (options_.diffs == SIZE_MAX)
          addDiff(entry);
      }
      if (entry.ir.divergence || entry.function)
        entries_.push_back(std::move(entry));
    }
  }

  void finish() {
    rank();
    addDetails();
    for (Entry& entry : entries_) {
      if (entry.function)
        comparison_.functions.push_back(std::move(*entry.function));
      if (entry.ir.divergence)
        comparison_.divergences.push_back(std::move(entry.ir.divergence->row));
    }
    addWarnings();
  }

private:
  Both<Compile*> open(Both<size_t> processes) {
    return matched(surveys_[0].open(processes[0]), surveys_[1].open(processes[1]));
  }

  std::vector<Entry> chooseSymbols(Both<const CompileInput*> inputs,
                                   Both<Compile*> compiles) const {
    Both<std::vector<std::string>> keys;
    for (const size_t side : {0, 1})
      for (const auto& [key, levels] : compiles[side]->symbolsIn(inputs[side]->file))
        if (std::ranges::any_of(levels, [&](const auto& level) {
              return surveys_[side].chooses(compiles[side]->process, level.second->front());
            }))
          keys[side].push_back(key);
    const auto entryOf = [&](const std::string& keyA, const std::string& keyB) {
      return Entry{{{inputs[0]->process, inputs[1]->process},
                    {inputs[0]->file, inputs[1]->file},
                    {keyA, keyB}}};
    };
    // In IREE, an export and an earlier copy have the name of the function that is compiled.
    const auto functionOf = [&](size_t side) {
      return *std::ranges::max_element(keys[side], {}, [&](const std::string& key) {
        const Compile::Levels& levels = compiles[side]->symbolsIn(inputs[side]->file).at(key);
        return std::pair(isFunction(compiles[side]->process, levels), levels.size());
      });
    };
    if (options_.functions && !keys[0].empty() && !keys[1].empty())
      return {entryOf(functionOf(0), functionOf(1))};
    std::vector<std::string> all;
    std::ranges::set_union(keys[0], keys[1], std::back_inserter(all));
    std::vector<Entry> entries;
    entries.reserve(all.size());
    for (const std::string& key : all)
      entries.push_back(entryOf(key, key));
    return entries;
  }

  void measure(const SymbolPair& symbol, Entry& entry) const {
    if (!isFunction(symbol.compiles[0]->process, symbol.levels[0]) &&
        !isFunction(symbol.compiles[1]->process, symbol.levels[1])) {
      entry.isDeclaration = symbol.unit(0).kind == "function";
      return;
    }
    ComparedFunction function{.file = entry.address.file[0],
                              .unit = {symbol.unit(0).name, symbol.unit(1).name},
                              .address = entry.address};
    const std::optional<FirstDivergence>& first = entry.ir.divergence;
    const bool keepsAll = options_.order || options_.functions || options_.keepsUnchanged;
    const bool mayBeListed = first || !entry.ir.isKnown || keepsAll;
    for (const size_t side : {0, 1}) {
      if (first && symbol.levels[side].empty())
        function.onlyIn = first->row.onlyIn;
      try {
        measureFunction(*symbol.compiles[side], symbol.levels[side], side, mayBeListed, function);
      } catch (const Error&) {
        function[Measure::VectorLoops].of[side].reset(); // Its IR is lost.
      }
    }
    entry.isMeasured = function[Measure::Code].change() || function[Measure::IrSize].change();
    // A large build has millions that are the same.
    if (keepsAll || rankOf(function, Measure::Code) != Rank() || first)
      entry.function = std::move(function);
  }

  void addMissingInput(Both<const CompileInput*> inputs) {
    const size_t side = inputs[0] != nullptr ? 0 : 1;
    if (!options_.units.selectsAll())
      return;
    if (surveys_[1 - side].mayLackInputs()) {
      ++comparison_.unitsNotCompared;
      return;
    }
    SymbolAddress address;
    address.process[side] = inputs[side]->process;
    address.file[side] = inputs[side]->file;
    entries_.emplace_back().ir.divergence = {{.file = inputs[side]->file,
                                              .unit = inputs[side]->file,
                                              .level = inputs[side]->level,
                                              .kind = DivergenceKind::Missing,
                                              .onlyIn = side == 0 ? "a" : "b",
                                              .address = address}};
  }

  void rank() {
    std::vector<const ComparedFunction*> functions;
    for (const Entry& entry : entries_)
      if (entry.function)
        functions.push_back(&*entry.function);
    comparison_.order = chooseOrder(functions, options_.order);
    for (Entry& entry : entries_) {
      if (entry.function)
        entry.rank = rankOf(*entry.function, comparison_.order);
      if (entry.rank != Rank() || options_.functions)
        continue;
      if (entry.function && options_.keepsUnchanged)
        comparison_.unchanged.push_back(std::move(*entry.function));
      entry.function.reset();
    }
    std::ranges::stable_sort(entries_, std::greater(), [](const Entry& entry) {
      return std::pair(entry.rank, !entry.isDeclaration);
    });
  }

  static bool hasTwoSides(const Entry& entry) {
    return entry.ir.divergence && entry.ir.divergence->row.kind != DivergenceKind::Missing;
  }

  void addDiff(Entry& entry) {
    if (hasTwoSides(entry))
      entry.ir.divergence->row.diff =
          diffOf(symbolAt(open(entry.address.process), entry.address), *entry.ir.divergence);
  }

  /// Which rows get them is known only after the ranking, so their compiles are opened again.
  void addDetails() {
    std::multimap<size_t, std::function<void()>> byProcess;
    size_t diffs = options_.diffs == SIZE_MAX ? 0 : options_.diffs;
    size_t explained = options_.explained;
    for (Entry& entry : entries_) {
      if (diffs != 0 && hasTwoSides(entry)) {
        --diffs;
        byProcess.emplace(entry.address.process[0], [&] { addDiff(entry); });
      }
      if (options_.explainsOnlyLarge && 10 * entry.rank[0] < entries_[0].rank[0])
        explained = 0;
      if (explained != 0 && entry.function && canExplain(*entry.function)) {
        --explained;
        byProcess.emplace(entry.address.process[0], [&] {
          explainFunction(open(entry.address.process), comparison_.order, options_.findCause,
                          *entry.function);
        });
      }
    }
    for (const auto& [process, addDetail] : byProcess)
      addDetail();
  }

  void addWarnings() {
    if (comparison_.unitsNotCompared != 0)
      comparison_.irWarning = fmt::format(
          "the IR of {} was not compared: {}", plural(comparison_.unitsNotCompared, "unit"),
          filtersDiffer_               ? "the recordings have different filters"
          : !comparison_.stops.empty() ? "a compile stopped before it was done with them"
                                       : "it was filtered out or lost");
    else if (comparison_.unitsCompared == 0 && comparison_.divergences.empty())
      comparison_.irWarning = surveys_[0].inputs.empty() || surveys_[1].inputs.empty()
                                  ? "no IR was compared, as a recording has none"
                                  : "no IR was compared, as the chosen units have none";
    std::vector<std::string>& warnings = comparison_.warnings;
    if (!comparison_.irWarning.empty())
      warnings.push_back(comparison_.irWarning);
    if (comparison_.unitsWithoutDefinitions != 0)
      warnings.push_back(
          fmt::format("the metadata, attribute groups and types of {} were not all compared, as a "
                      "recording holds no "
                      "definitions of them; in a log, LLVM prints those with -print-module-scope",
                      plural(comparison_.unitsWithoutDefinitions, "unit")));
  }

  Both<Survey>& surveys_;
  const CompareOptions& options_;
  Comparison& comparison_;
  std::vector<Entry> entries_;
  bool filtersDiffer_ = false;
};

} // namespace

Comparison compareRecordings(const Recording& a, const Recording& b,
                             const CompareOptions& options) {
  Comparison comparison;
  Both<Survey> surveys{Survey(a, 0, options), Survey(b, 1, options)};
  parallelFor(surveys.size(), [&](size_t side) { surveys[side].run(); });
  requireUnits(surveys, options.units);
  for (const size_t side : {0, 1}) {
    for (const Caveat& caveat : surveys[side].caveats)
      comparison.caveats.push_back(
          {caveat.name, fmt::format("{}: {}", letterOf(side), caveat.explanation), caveat.count});
    for (const Stop& stop : surveys[side].stops)
      comparison.stops.push_back(stop);
  }
  compareCosts({&surveys[0].costs, &surveys[1].costs}, comparison);
  if (options.functions)
    std::erase_if(comparison.costs, [](const CostChange& cost) { return cost.by == "unit"; });
  if (!options.compareIr)
    return comparison;

  Comparer comparer(surveys, options, comparison);
  const std::vector<CompileInput>& inputsA = surveys[0].inputs;
  const std::vector<CompileInput>& inputsB = surveys[1].inputs;
  if (options.functions && !inputsA.empty() && !inputsB.empty())
    comparer.addInputs({&inputsA[0], &inputsB[0]});
  else if (!inputsA.empty() && !inputsB.empty())
    for (const auto& [inputA, inputB] : pairInputs(inputsA, inputsB))
      comparer.addInputs({inputA, inputB});
  comparer.finish();
  return comparison;
}

} // namespace passtrace
