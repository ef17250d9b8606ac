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
      // A parent that waits for its children on other threads must not lose that time twice.
      if (step.thread != parent.thread)
        parent.waited -= std::min(parent.waited, to - from);
    }
  }
  for (size_t i = steps.size(); i-- > 0;) {
    Step& step = steps[i];
    const uint64_t duration = step.end - step.start;
    const uint64_t own = duration - std::min(duration, step.self);
    step.waited = std::min(step.waited, own);
    step.self = own - step.waited;
    if (step.parent != noStep && (step.changedItself || step.changedInside))
      steps[step.parent].changedInside = true;
  }
}

} // namespace passtrace
