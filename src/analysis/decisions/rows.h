#pragma once

#include "model/process.h"
#include "support/json.h"

namespace passtrace {

/// Decisions that agree, counted. Empty text and a line of 0 mean that the value is unknown or
/// that the decisions differ in it, and are `null` in JSON.
struct DecisionRow {
  struct Argument {
    std::string key;
    std::string value;
    std::string file;
    uint32_t line = 0;
    uint32_t column = 0;
  };
  /// The later step that did what a miss had not.
  struct MadeGood {
    StepId step{};
    std::string pass;
  };

  /// A `DecisionKind`'s name, `foldKind` or `keepsFiringKind`.
  std::string kind;
  std::string name;
  std::string pass;
  std::string pipelineName;
  std::string category;
  std::string unit;
  /// Where there is no line, the file that was being compiled.
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint64_t count = 0;

  /// These describe the first of the decisions.
  std::optional<StepId> step;
  std::string text;
  std::vector<Argument> arguments;
  /// For a miss, what the analyses that led to it found.
  std::vector<std::string> reasons;
  std::optional<MadeGood> madeGood;
  /// An analysis that is among the reasons of a miss.
  bool explainsMiss = false;

  /// For a pattern or fold, whose successes are the count.
  std::optional<uint64_t> attempts;
  std::optional<uint64_t> timeNs;

  /// The kind, and whether a miss was made good.
  std::string label() const;
  /// One line that stands by itself: the readable text, with the name of a pattern or fold.
  std::string message() const;
};

/// LLVM's remarks name functions by their symbols.
std::string demangleSymbolsIn(std::string_view text);

constexpr std::string_view foldKind = "fold";
/// A pattern or fold that was still firing when its pass gave up, hung or was killed.
constexpr std::string_view keepsFiringKind = "keeps-firing";

void writeJson(Json& json, const DecisionRow::Argument& argument);
void writeJson(Json& json, const DecisionRow::MadeGood& madeGood);
void writeJson(Json& json, const DecisionRow& row);

} // namespace passtrace
