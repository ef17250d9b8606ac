#include "gpu/instrument/summary.h"

#include "gpu/instrument/target.h"
#include "gpu/markers/outcomes.h"
#include "support/demangle.h"
#include "support/text.h"

#include <atomic>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// Not through the compiler's diagnostics, where -Werror would make a warning fail the build.
void say(const std::string& text) {
  errs() << "passtrace: " + printable(text) + "\n";
}

/// "VGPRs 12 -> 14, SGPRs 20, ...", with an arrow for each figure that changed.
std::string describeChange(const KernelResources& before, const KernelResources& after) {
  struct Figure {
    const char *key, *label;
    bool showsZero;
  };
  constexpr Figure figures[] = {{"NumVGPR", "VGPRs", true},
                                {"NumAGPR", "AGPRs", false},
                                {"NumSGPR", "SGPRs", true},
                                {codeBytesKey, "code bytes", true},
                                {"ScratchSize", "scratch bytes", false},
                                {"BytesLDS", "LDS bytes", true},
                                {"Occupancy", "occupancy", true}};
  std::string text;
  for (const auto& [key, label, showsZero] : figures) {
    const auto describe = [&](const KernelResources& resources) {
      const auto found = resources.find(key);
      return found != resources.end() ? formatCount(found->second) : showsZero ? "unknown" : "0";
    };
    const std::string from = describe(before), to = describe(after);
    if (from == "0" && to == "0" && !showsZero)
      continue;
    text.append(text.empty() ? "" : ", ").append(label).append(" ").append(from);
    if (from != to)
      text.append(" -> ").append(to);
  }
  return text;
}

void printCost(const Module& module, MarkerCost cost) {
  for (const Function& function : module)
    if (const std::string name = function.getName().str();
        isKernel(function) && !function.isDeclaration())
      say("  " + demangle(name) + ": " + describeChange(cost.before[name], cost.after[name]));
  for (const auto& [change, sites] : cost.changedSites)
    say("  " + change + (sites > 1 ? " (" + plural(sites, "site") + ")" : ""));
}

} // namespace

void reportSummary(const Module& module, const Summary& summary) {
  for (const std::string& warning : summary.warnings)
    say("warning: " + module.getSourceFileName() + ": " + warning);
  noteOutcome(summary.outcome);
  if (summary.target.empty())
    return;
  size_t total = 0;
  std::string parts;
  for (const auto& [sort, count] : summary.sites) {
    total += count;
    parts += (parts.empty() ? ": " : ", ") + plural(count, sort);
  }
  say(module.getSourceFileName() + " (" + summary.target + "): instrumented " +
      plural(total, "site") + parts);
  static std::atomic<bool> hasWarned;
  if (summary.lacksDebugInfo && !hasWarned.exchange(true))
    say("warning: there is no debug info, so markers have no source lines; compile with -g");
  if (summary.cost)
    printCost(module, *summary.cost);
}

} // namespace passtrace::gpu
