#pragma once

// What to change so that a build is quicker. docs/advise.md says how the savings are estimated.

#include "analysis/queries/source_files.h"
#include "model/recording.h"
#include "support/json.h"

namespace passtrace {

struct Advice {
  enum Kind : uint8_t { Precompile, ExternTemplate, DominantFunction };
  Kind kind{};
  std::string name;
  /// Of a function.
  std::optional<std::string> symbol;
  /// CPU time over the whole build, if this is the only change.
  uint64_t saving = 0;
  std::string text;
  /// The source files whose compiles would be quicker.
  std::vector<FileName> files;
  /// The lines to put in a header, if the change is one.
  std::vector<std::string> lines;
};

std::string_view nameOf(Advice::Kind kind);
void writeJson(Json& json, const Advice& advice);

struct BuildAdvice {
  /// The largest saving is first.
  std::vector<Advice> rows;
  /// Of the compiles, without waits and the recorder's work.
  uint64_t buildTime = 0;
  /// Processes that did not finish or have no times, and so were not looked at.
  size_t leftOut = 0;
  std::vector<Caveat> caveats;
};

BuildAdvice advise(const Recording& recording);

/// "1.20 s (14.2%)"
std::string describeSaving(const Advice& advice, uint64_t buildTime);
/// Empty if no process was left out.
std::string describeLeftOut(const BuildAdvice& advice);
/// What follows the rows.
std::string describeEstimates(const BuildAdvice& advice);
constexpr std::string_view noAdvice = "found no change worth making";

} // namespace passtrace
