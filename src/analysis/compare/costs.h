#pragma once

#include "analysis/compare/rows.h"
#include "model/recording.h"

#include <set>

namespace passtrace {

/// Whether the unit with this symbol is chosen. Empty chooses the whole compile.
using UnitChoice = std::function<bool(const std::string&)>;

/// What one recording cost, summed as its processes are loaded.
class Costs {
public:
  /// By the `by`, `name` and `metric` of a `CostChange`.
  using Key = std::tuple<std::string_view, std::string, std::string_view>;
  /// A recording may lack the steps of the first or the last.
  enum Part : uint8_t { FrontEnd, Optimiser, BackEnd };
  static constexpr size_t partCount = 3;

  void add(const Recording& recording, const Process& process, const UnitChoice& isChosen);

  /// Whether the compilers ran it without recording its steps, as far as can be told.
  bool lacks(Part part) const { return part == BackEnd ? lacksBackEnd_ : !has(part); }
  bool has(Part part) const { return !amounts_[part].empty(); }
  /// Only what was measured, in the parts that `other` does not lack.
  std::map<Key, uint64_t> amountsLike(const Costs& other) const;

  /// A compile did not get to its end, so the sums are not known.
  bool isIncomplete = false;
  /// What a process counted in place of nanoseconds, such as cycles. Those times are left out.
  std::string otherClock;
  /// By the name of the pass.
  std::map<std::string, std::string> pipelineNames;

private:
  void addSteps(const Process& process, const std::vector<bool>& chosen,
                const std::function<Part(StepIndex)>& partOf);
  void addCounters(const Process& process, const std::vector<bool>& chosen);

  std::array<std::map<Key, uint64_t>, partCount> amounts_;
  std::map<Key, uint64_t> counted_;
  bool lacksBackEnd_ = false;
};

/// Adds the rows, and a warning for each part that only one side has.
void compareCosts(Both<const Costs*> costs, Comparison& comparison);

} // namespace passtrace
