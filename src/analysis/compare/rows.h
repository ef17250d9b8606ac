#pragma once

#include "analysis/compare/function_rows.h"
#include "ir/equality.h"

namespace passtrace {

constexpr ir::Equality comparedEquality = ir::Equality::UpToNamesAndDebugInfo;

enum class DivergenceKind : uint8_t {
  /// The unit differed when it was first seen, so no pass is to blame.
  Input,
  /// Both compiles ran the pass on the same unit, with different results.
  Result,
  /// The same, but the pass also read another unit, which differed already.
  Reaction,
  /// The pass changed the IR in one compile, and the other did not run it at that point.
  Pipeline,
  /// It came to differ in a step whose IR was not kept.
  Unrecorded,
  /// The unit exists in one compile only.
  Missing,
};

std::string_view nameOf(DivergenceKind kind);

/// The first point at which one unit's IR differs between recordings A and B.
struct Divergence {
  std::string file;
  std::string unit;
  Level level{};
  DivergenceKind kind{};
  /// Empty where no pass is to blame.
  std::string pass;
  /// That pass's run in each recording that has it.
  std::optional<StepId> stepA;
  std::optional<StepId> stepB;
  /// For `Pipeline` and `Missing`, the recording that has the pass or the unit: "a" or "b".
  std::string onlyIn;
  /// For `Reaction`, the other unit.
  std::string follows;
  /// Whether the unit's last IR is the same in both all the same. Empty if one's is not known.
  std::optional<bool> sameAtEnd = false;
  /// From A's IR to B's at that point. Empty where none was asked for.
  std::optional<UnitDiff> diff;
  std::string pipelineName;
  SymbolAddress address;

  /// What happened, in a sentence.
  std::string text() const;
  /// The same for a table: the pass, and in brackets what is special about it.
  std::string firstDiffersAt() const;
};

/// A compile that did not get to its end. What it would have done is unknown.
struct Stop {
  size_t side = 0;
  std::string file;
  std::optional<uint64_t> step;
  std::string pass;
  std::string unit;
  std::string text;
};

/// One cost of one pass, unit or decision, or of the whole, in both recordings.
struct CostChange {
  /// "total", "pass", "unit" or "decision".
  std::string by;
  std::string name;
  /// "time_ns", "alloc_bytes", "code_bytes", "instructions", "spills" or "decisions".
  std::string metric;
  /// Empty where it was not measured, or where the pass never ran or the unit does not exist.
  std::optional<uint64_t> a;
  std::optional<uint64_t> b;
  /// "a" or "b", if the other does not have the pass or unit.
  std::string onlyIn;
  /// Of a pass.
  std::string pipelineName;

  std::optional<int64_t> change() const { return Amounts{{a, b}}.change(); }
  /// Empty if either is unknown, or if A is 0.
  std::optional<double> percent() const;
};

/// "allocated" for "alloc_bytes".
std::string_view titleOfMetric(std::string_view metric);

struct Comparison {
  uint64_t unitsCompared = 0;
  /// Units whose IR one of the recordings did not keep, lost, or did not get to.
  uint64_t unitsNotCompared = 0;
  /// Units whose metadata, attribute groups or types an imported log refers to and does not define.
  uint64_t unitsWithoutDefinitions = 0;
  /// Why some or all of the IR was not compared. It is among the warnings.
  std::string irWarning;
  /// Those of which both sides measured more than the time.
  uint64_t functionsMeasured = 0;
  std::vector<Stop> stops;
  /// The functions that changed in the end, with the largest change of `order` first.
  std::vector<ComparedFunction> functions;
  /// The others, if they were asked for.
  std::vector<ComparedFunction> unchanged;
  Measure order{};
  std::vector<Divergence> divergences;
  /// The totals, and then each group with its largest change first.
  std::vector<CostChange> costs;
  /// What was not compared, and why.
  std::vector<std::string> warnings;
  std::vector<Caveat> caveats;
};

/// Each has a field `row`, which is "stop", "divergence" or "cost".
void writeJson(Json& json, const Stop& stop);
void writeJson(Json& json, const Divergence& divergence);
void writeJson(Json& json, const CostChange& cost);

} // namespace passtrace
