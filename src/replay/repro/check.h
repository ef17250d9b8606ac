#pragma once

#include "analysis/queries/step_diff.h"
#include "replay/repro/recipes.h"

namespace passtrace {

/// What a step was recorded to do, or what a reproducer did.
enum class Behaviour : uint8_t { Finishes, Fails, Crashes, Hangs };

struct Verdict {
  bool reproduces = false;
  /// Of the reproducer, if it got as far as the pass.
  std::optional<Behaviour> behaviour;
  int status = 0;
  /// A sentence, with the tool's first error if there was one.
  std::string explanation;
  /// The start of the tool's message, which tells one failure from another. After a pass that
  /// finished, it is the verifier's.
  std::string fatalError;
  /// From the recorded result to the reproducer's.
  std::vector<UnitDiff> differences;
  /// For a recipe that overshoots, where to cut it off.
  uint64_t passRunNumber = 0;
};

/// ": " and the first line of a tool's output that tells of an error, or nothing.
std::string firstError(std::string_view output);

/// `timeout`, and the seconds after which it kills the rest of the command.
Words timeLimit(uint64_t seconds);

/// Records `run.sh` in `folder`, and compares what the pass did there with what the step did.
Verdict checkReproducer(const ChosenStep& chosen, const Recipe& recipe,
                        const std::filesystem::path& folder, uint64_t seconds);

} // namespace passtrace
