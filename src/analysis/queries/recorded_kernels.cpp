#include "analysis/queries/recorded_kernels.h"

#include "analysis/queries/step_ir.h"
#include "model/process_with_ir.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// The first pass of every code generator that takes a whole module.
constexpr std::string_view codeGeneratorStart = "Pre-ISel Intrinsic Lowering";

std::string textOfStep(IrStore& store, StepIndex step, const ShowRequest& request) {
  std::string text;
  // The order of a block's predecessors may be all that tells two copies of a module apart.
  for (const IrLine& line : showStep(store, step, request))
    text.append(line.text.substr(0, line.text.find(" ; preds = "))).push_back('\n');
  return text;
}

/// The unit of the thread's latest MLIR step.
std::string mlirBefore(IrStore& store, StepIndex step) {
  const Process& process = store.process();
  for (StepIndex index = step; index-- != 0;) {
    const Step& earlier = process.steps[index];
    if (earlier.thread != process.steps[step].thread ||
        process.pass(earlier.pass).level != Level::Mlir)
      continue;
    const Side side = process.isWithin(step, index) ? Side::Before : Side::After;
    try {
      return textOfStep(store, index, {.side = side});
    } catch (const Error&) {
      break; // It was not kept, and the kernel can run without it.
    }
  }
  return "";
}

RecordedKernels kernelsAt(IrStore& store, StepIndex step, Side side) {
  RecordedKernels found{.step = store.process().idOf(step)};
  found.text = textOfStep(store, step, {.side = side, .wholeModule = true, .definitions = true});
  found.kernels = kernelsDefinedIn(found.text);
  if (!found.kernels.empty())
    found.mlir = mlirBefore(store, step);
  return found;
}

/// Where a process's modules are as they will be compiled.
std::vector<std::pair<StepIndex, Side>> finalModules(const Process& process) {
  std::vector<std::pair<StepIndex, Side>> places;
  StepIndex last = noStep;
  for (StepIndex index = 0; index < process.steps.size(); ++index) {
    const Pass& pass = process.pass(process.steps[index].pass);
    if (pass.name == codeGeneratorStart)
      places.emplace_back(index, Side::Before);
    last = pass.level == Level::Llvm ? index : last;
  }
  if (places.empty() && last != noStep)
    places.emplace_back(last, Side::After);
  return places;
}

} // namespace

std::vector<std::string> kernelsDefinedIn(std::string_view text) {
  std::vector<std::string> kernels;
  for (const std::string_view line : splitLines(text))
    if (line.starts_with("define ") && contains(line, " amdgpu_kernel ")) {
      std::string_view name = line.substr(line.find('@') + 1);
      const bool isQuoted = name.starts_with('"');
      name.remove_prefix(isQuoted ? 1 : 0);
      kernels.emplace_back(name.substr(0, name.find(isQuoted ? '"' : '(')));
    }
  return kernels;
}

std::vector<RecordedKernels> findRecordedKernels(const Recording& recording) {
  std::vector<RecordedKernels> all;
  std::exception_ptr missingIr;
  for (size_t index = 0; index < recording.processCount(); ++index) {
    ProcessWithIr loaded(recording, index);
    for (const auto& [step, side] : finalModules(loaded.store().process())) {
      try {
        RecordedKernels found = kernelsAt(loaded.store(), step, side);
        if (!found.kernels.empty() &&
            std::ranges::count(all, found.text, &RecordedKernels::text) == 0)
          all.push_back(std::move(found));
      } catch (const Error&) {
        missingIr = std::current_exception();
      }
    }
  }
  if (all.empty() && missingIr)
    std::rethrow_exception(missingIr);
  return all;
}

RecordedKernels kernelsAfterStep(const Recording& recording, StepId step) {
  const StepLocation location = recording.locate(step);
  ProcessWithIr loaded(recording, location.process);
  requireStep(loaded.store().process(), location.step);
  RecordedKernels found = kernelsAt(loaded.store(), location.step, Side::After);
  if (found.kernels.empty())
    fail("there is no AMDGPU kernel in LLVM IR after step {}", static_cast<uint64_t>(step));
  return found;
}

} // namespace passtrace
