#include "model/nesting.h"

#include <algorithm>

namespace passtrace {

void deriveFromNesting(std::vector<Step>& steps) {
  // Children may overlap, on several threads. A parent loses only the time that they cover.
  std::vector<uint64_t> coveredUntil(steps.size());
  for (Step& step : steps) {
    if (step.parent == noStep)
      continue;
    Step& parent = steps[step.parent];
    step.depth = std::min<uint32_t>(parent.depth + 1, format::maxStepDepth);
    const uint64_t from = std::max({step.start, parent.start, coveredUntil[step.parent]});
    const uint64_t to = std::min(step.end, parent.end);
    if (to > from) {
      parent.self += to - from;
      coveredUntil[step.parent] = to;
    }
  }
  for (size_t i = steps.size(); i-- > 0;) {
    Step& step = steps[i];
    const uint64_t duration = step.end - step.start;
    step.self = duration - std::min(duration, step.self);
    if (step.parent != noStep && (step.changedItself || step.changedInside))
      steps[step.parent].changedInside = true;
  }
}

} // namespace passtrace
