#pragma once

#include "analysis/assembly/addresses.h"
#include "analysis/lineage/chain.h"
#include "analysis/lineage/search.h"

namespace passtrace {

struct WhyQuery {
  /// A function's names. With none, any function.
  std::vector<std::string> units;
  /// A part of the name of the file that was compiled.
  std::string file;
  /// With none, the lowest at which something matches.
  std::optional<std::string> level;
  /// The function as this step left it, and not as it ended.
  std::optional<StepId> step;
  std::optional<CodeAddress> address;
  LineChoice choice;
  Folding folding{};
  size_t limit = SIZE_MAX;
};

/// The units that the query names, the lowest level first. It needs no IR.
std::vector<UnitId> unitsAskedAbout(const Process& process, const WhyQuery& query);

struct WhyAnswer {
  struct Instruction {
    std::string unit;
    Level level{};
    /// As it stands in the version that was searched.
    std::string text;
    std::vector<ChainRow> chain;
  };
  std::vector<Instruction> instructions;
  /// With those past the limit.
  size_t matched = 0;
  /// Other functions of that name, or at that address, as `f in a.c`.
  std::vector<std::string> namesakes;
  bool sawIr = false;
};

WhyAnswer explainInstructions(Ancestry& ancestry, size_t process, const WhyQuery& query);

} // namespace passtrace
