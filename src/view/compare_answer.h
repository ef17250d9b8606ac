#pragma once

#include "analysis/compare/explain.h"
#include "view/bundles.h"
#include "view/jobs.h"

namespace passtrace::view {

/// The answers whose names start with "compare". viewer/src/data/compare-types.ts describes them.
/// It compares once, and works out a row's diff, curve and cause when they are asked for.
class CompareAnswers {
public:
  using WantsUnit = std::function<bool(const std::string&)>;

  /// `warnings` are shown before the comparison's own.
  CompareAnswers(const Recording& a, const Recording& b, std::vector<std::string> warnings = {});

  /// All but the cause. Any thread may ask.
  std::string answer(const Request& request);
  /// It may run compilers.
  std::string cause(const Request& request, const JobContext& job) const;

  /// Every cost, and the functions and divergences that are wanted.
  void save(Bundles& bundles, const WantsUnit& wantsUnit, const JobContext& job);

private:
  /// A process of each side, which stay open for the next row.
  class OpenCompiles {
  public:
    Both<Compile*> open(Both<const Recording*> recordings, const SymbolAddress& address);

  private:
    Both<std::unique_ptr<Compile>> compiles_;
  };

  std::string summary() const;
  std::string list(const Request& request, size_t limit, const WantsUnit& wantsUnit) const;
  std::string divergence(const std::string& id);
  std::string explain(const Request& request, OpenCompiles& compiles,
                      const FindCause& findCause) const;
  Measure orderIn(const Request& request) const;
  const ComparedFunction& functionIn(const Request& request) const;
  /// What the lists lead to.
  std::vector<std::pair<SymbolAddress, Request>> detailsToSave(const WantsUnit& wantsUnit) const;

  Both<const Recording*> recordings_;
  Comparison comparison_;
  /// The unchanged ones too.
  std::vector<const ComparedFunction*> functions_;
  std::unordered_map<std::string, const ComparedFunction*> functionsById_;
  std::unordered_map<std::string, const Divergence*> divergencesById_;
  std::mutex lock_;
  OpenCompiles compiles_;
};

} // namespace passtrace::view
