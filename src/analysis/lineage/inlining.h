#pragma once

#include "analysis/lineage/track_set.h"

namespace passtrace {

bool isInliner(std::string_view pass);

/// Which functions an inliner's step put into another, from the symbols that each version names.
class InlinedCalls {
public:
  explicit InlinedCalls(TrackSet& tracks) : tracks_(tracks) {}

  struct Callee {
    UnitId unit{};
    /// A call of it went from the caller itself, and not from a function that was inlined there.
    bool isDirect = false;
  };
  /// For the change that ends at `moment`. Some may have been dead calls.
  std::vector<Callee> madeAt(Moment moment);

private:
  using Counts = std::map<std::string_view, int64_t>;

  const std::vector<std::string_view>& symbolsIn(FragmentId fragment, size_t depth = 0);
  const Counts& countSymbols(UnitId unit, Moment moment);

  TrackSet& tracks_;
  std::unordered_map<FragmentId, std::vector<std::string_view>> symbols_;
  std::map<const Change*, Counts> counts_;
};

} // namespace passtrace
