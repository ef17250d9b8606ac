#pragma once

#include "format/decision_records.h"
#include "model/process.h"

#include <span>

namespace passtrace {

/// "passed", "not-converged", "failed-proof".
std::string_view nameOf(DecisionKind kind);

struct SourceLocation {
  std::string_view file;
  /// 0 means unknown.
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const SourceLocation&) const = default;
};

struct DecisionArgument {
  std::string_view key;
  std::string_view value;
  SourceLocation location;
};

struct Decision {
  DecisionKind kind{};
  /// It was counted over the same stretch of time as the decision before it.
  bool withPrevious = false;
  StepIndex step = noStep;
  std::string_view category;
  std::string_view name;
  /// The function that it concerns, or else the symbol of its step's unit.
  std::string_view symbol;
  SourceLocation location;
  uint64_t count = 1;
  /// See `Decisions::argumentsOf`. The first `messageLength` make up the message.
  uint32_t firstArgument = 0;
  uint32_t argumentCount = 0;
  uint32_t messageLength = 0;
};

/// What one rewrite pattern did in one step.
struct PatternUse {
  StepIndex step = noStep;
  std::string_view name;
  uint64_t attempts = 0;
  uint64_t successes = 0;
  /// Empty where only the successes were recorded.
  std::optional<uint64_t> timeNs;
};

struct UnitFact {
  UnitId unit{};
  std::string_view key;
  std::string_view value;
};

/// One process's decisions lane. Its text points into itself and into the process.
class Decisions {
public:
  Decisions(const format::ProcessFile& file, const Process& process);

  const Process& process() const { return process_; }
  /// Each thread's, in the order in which they were made.
  const std::vector<Decision>& all() const { return decisions_; }
  /// By step, then by name.
  const std::vector<PatternUse>& patterns() const { return patterns_; }
  const std::vector<UnitFact>& facts() const { return facts_; }
  const std::vector<Caveat>& caveats() const { return content_.caveats; }

  std::vector<DecisionArgument> argumentsOf(const Decision& decision) const;
  /// The value of the first argument with this key, or empty.
  std::string_view argument(const Decision& decision, std::string_view key) const;
  std::string messageOf(const Decision& decision) const;

private:
  class Loader;

  std::span<const uint32_t> textsOf(const Decision& decision) const {
    return std::span(arguments_).subspan(decision.firstArgument, decision.argumentCount);
  }

  const Process& process_;
  format::LaneContent content_;
  std::vector<DecisionArgument> texts_{1};
  /// Indexes into `texts_`.
  std::vector<uint32_t> arguments_;
  std::vector<Decision> decisions_;
  std::vector<PatternUse> patterns_;
  std::vector<UnitFact> facts_;
};

} // namespace passtrace
