#include "view/compare_answer.h"

#include "analysis/compare/compare.h"

namespace passtrace::view {

std::string compareAnswer(const Recording& a, const Recording& b,
                          const std::function<bool(const std::string&)>& wantsUnit) {
  constexpr size_t comparedDiffs = 500;
  Comparison comparison = compareRecordings(a, b, {.diffs = comparedDiffs});
  std::erase_if(comparison.divergences, [&](const Divergence& it) { return !wantsUnit(it.unit); });
  std::erase_if(comparison.functions,
                [&](const ComparedFunction& it) { return !wantsUnit(it.unit[0]); });
  return Json().value(comparison).take();
}

} // namespace passtrace::view
