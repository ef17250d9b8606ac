#pragma once

// How one function came out of two compiles, and why.

#include "analysis/queries/step_diff.h"

#include <array>

namespace passtrace {

/// A value for recording A, and one for B.
template <typename T> using Both = std::array<T, 2>;

/// "A" for side 0, and "B" for side 1.
constexpr std::string_view letterOf(size_t side) {
  return side == 0 ? "A" : "B";
}

/// How to find a symbol of A and its counterpart in B again.
struct SymbolAddress {
  Both<size_t> process{};
  Both<std::string> file;
  /// See `Compile::symbolsIn`.
  Both<std::string> key;

  /// Short, and the same whatever the ranking.
  std::string id() const;
};

/// What a function ended with.
enum class Measure : uint8_t { Code, Instructions, IrSize, Spills, VectorLoops, Time };
constexpr size_t measureCount = 6;

struct MeasureNames {
  /// In JSON, for `--sort`, and for people.
  std::string_view key;
  std::string_view option;
  std::string_view title;
};

constexpr std::array<MeasureNames, measureCount> measureNames{
    {{"code_bytes", "code", "code"},
     {"instructions", "instructions", "instructions"},
     {"ir_instructions", "ir", "IR instructions"},
     {"spills", "spills", "spills"},
     {"vectorised_loops", "vectorised", "vectorised loops"},
     {"time_ns", "time", "time"}}};

/// "ns", "bytes" or "count", for the key of a measure or the metric of a cost.
constexpr std::string_view measuredIn(std::string_view metric) {
  return metric.ends_with("_ns") ? "ns" : metric.ends_with("_bytes") ? "bytes" : "count";
}

/// Empty on a side that did not measure it.
struct Amounts {
  Both<std::optional<uint64_t>> of;

  std::optional<int64_t> change() const {
    return of[0] && of[1] ? std::optional(static_cast<int64_t>(*of[1] - *of[0])) : std::nullopt;
  }
};

/// One place in the two pipelines, once they are laid side by side.
struct CurvePoint {
  /// For a pipeline of loop passes, those that changed the size.
  std::string pass;
  Level level{};
  /// Empty on a side that does not run the pass here, and for the input.
  Both<std::optional<StepId>> step;
  /// The function's instructions afterwards, and how many the pass added.
  Both<int64_t> size{};
  Both<int64_t> growth{};
  Both<std::optional<uint64_t>> time;
  /// 1 where the two part most, then 2 and 3. Otherwise 0.
  uint32_t parting = 0;
};

enum class CauseKind : uint8_t {
  /// The pass gives another result on the same IR.
  Pass,
  /// Only one compile runs the pass there.
  Pipeline,
  /// The code generators give other results on the same optimised IR.
  CodeGenerator,
  /// The passes only react to what the pipelines were given.
  Input,
  /// They react to what the pass left, or to what it saw of other functions.
  Earlier,
  Unknown,
};

/// Why the two sizes part.
struct Cause {
  /// How many more instructions of one opcode and type B's pass leaves than A's.
  struct Operation {
    std::string name;
    int64_t change = 0;
  };

  CauseKind kind = CauseKind::Unknown;
  std::string pass;
  Both<std::optional<StepId>> step;
  /// The pass at which the sizes part, if that is not itself the cause.
  std::string reaction;
  /// Sentences, each with its evidence. The last is the conclusion.
  std::vector<std::string> reasoning;
  /// These two compare the results of the two passes on the same IR.
  std::vector<Operation> operations;
  std::optional<UnitDiff> diff;
};

struct ComparedFunction {
  std::string file;
  Both<std::string> unit;
  /// "a" or "b", if the other compile never has it.
  std::string onlyIn;
  std::array<Amounts, measureCount> measures;
  /// Only the functions that are explained have these.
  std::vector<CurvePoint> curve;
  std::optional<Cause> cause;
  /// Why one that was to be explained has no cause.
  std::string note;
  SymbolAddress address;

  Amounts& operator[](Measure measure) { return measures[static_cast<size_t>(measure)]; }
  const Amounts& operator[](Measure measure) const {
    return measures[static_cast<size_t>(measure)];
  }
};

void writeJson(Json& json, const CurvePoint& point);
void writeJson(Json& json, const Cause::Operation& operation);
void writeJson(Json& json, const Cause& cause);
/// Its field `row` is "function".
void writeJson(Json& json, const ComparedFunction& function);

} // namespace passtrace
