#pragma once

// The records of the decisions lane. docs/format-decisions.md describes them.

#include "format/records.h"

namespace passtrace {

/// Counts the text records of one stream's decisions lane, from 1. 0 means no text.
enum class TextId : uint32_t { None };

enum class DecisionKind : uint8_t {
  /// A remark that does not say whether anything was done.
  Remark,
  Passed,
  Missed,
  Analysis,
  /// A rewrite pattern applied.
  Pattern,
  /// A rewrite driver stopped at its limit. Its details name the patterns of the last iteration.
  NotConverged,
  /// Halide's simplifier matched the rule that is the decision's name.
  Rule,
  /// An expression is not monotonic in the loop variable that is the decision's name.
  NonMonotonic,
  FailedProof,
};
constexpr size_t decisionKindCount = 9;

} // namespace passtrace

namespace passtrace::format {

struct SourcePlace {
  TextId file{};
  /// Both count from 1. 0 means unknown.
  uint32_t line = 0;
  uint32_t column = 0;
};

/// A text, stored once. An argument of a decision also has a key, and may have a place.
struct TextRecord {
  using Kind = RecordKind<Lane::Decisions, 1>;
  std::string_view text;
  TextId key{};
  SourcePlace place;
  auto fields() { return std::tie(text, key, place.file, place.line, place.column); }
};

namespace argument_key {
/// Fixed words between the other arguments.
constexpr std::string_view words = "String";
/// The name of the operation that a pattern rewrote.
constexpr std::string_view operation = "Operation";
constexpr std::string_view expression = "Expression";
/// What a failed proof's expression was before it was simplified.
constexpr std::string_view original = "Original";
} // namespace argument_key

constexpr std::string_view failedProofName = "can_prove";

struct DecisionRecord {
  using Kind = RecordKind<Lane::Decisions, 2>;
  DecisionKind kind{};
  StepRef step;
  /// What the compiler files it under: the `loop-vectorize` of `-Rpass=loop-vectorize`.
  TextId category{};
  TextId name{};
  /// The function that it concerns. None means the step's own unit.
  TextId symbol{};
  /// Joined, these are the message.
  std::vector<TextId> message;
  SourcePlace place;
  /// Arguments that are no part of the message.
  std::vector<TextId> details;
  /// How many more times than once it happened.
  uint64_t repeats = 0;
  /// It was counted over the same stretch of time as the decision before it, and not after that.
  bool withPrevious = false;
  auto fields() {
    return std::tie(kind, step.stream, step.ordinal, category, name, symbol, message, place.file,
                    place.line, place.column, details, repeats, withPrevious);
  }
};

/// The cost of a pattern, whether or not it applied. Records with the same step and name add up.
struct AttemptsRecord {
  using Kind = RecordKind<Lane::Decisions, 3>;
  StepRef step;
  TextId name{};
  uint64_t attempts = 0;
  uint64_t timeNs = 0;
  auto fields() { return std::tie(step.stream, step.ordinal, name, attempts, timeNs); }
};

/// A fact about one unit, such as the generator that made a Halide pipeline.
struct FactRecord {
  using Kind = RecordKind<Lane::Decisions, 4>;
  UnitId unit{};
  std::string_view key;
  std::string_view value;
  auto fields() { return std::tie(unit, key, value); }
};

namespace fact {
constexpr std::string_view generator = "generator";
constexpr std::string_view function = "function";
constexpr std::string_view autoscheduler = "autoscheduler";
constexpr std::string_view target = "target";
constexpr std::string_view generatorArguments = "generator_args";
} // namespace fact

namespace property {
/// "1" where Halide's proofs were recorded, so that finding none means that there were none.
constexpr std::string_view decisions = "decisions";
} // namespace property

namespace counter {
/// Nanoseconds, as Halide itself measured them for a pipeline.
constexpr std::string_view halideLoweringTime = "halide_lowering_ns";
constexpr std::string_view halideLlvmTime = "halide_llvm_ns";
} // namespace counter

namespace unit_kind {
/// A Halide pipeline, named after the function that it compiles to.
constexpr std::string_view pipeline = "pipeline";
} // namespace unit_kind

} // namespace passtrace::format
