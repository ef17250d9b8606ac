#include "capture/probes/llvm/kernel_resources.h"

#include "capture/probes/llvm/modules.h"
#include "format/kernel_counters.h"

#include <llvm/IR/DiagnosticInfo.h>

namespace passtrace::llvm_probe {

void recordKernelFigure(const llvm::DiagnosticInfoOptimizationBase& remark) {
  recorder::Thread* thread = recorder::currentThread();
  if (thread == nullptr)
    return;
  probes::inGuardedHook(*thread, [&](const recorder::Hook& hook) {
    const llvm::Function& kernel = remark.getFunction();
    for (const auto& argument : remark.getArgs()) {
      const std::string_view name = format::kernelCounterFor(argument.Key);
      // A kernel that calls an unknown function has expressions for the linker to work out.
      if (int64_t value = 0;
          !name.empty() && !llvm::StringRef(argument.Val).getAsInteger(10, value))
        hook.stream().write(format::CounterRecord{
            name, trackerOf(*kernel.getParent(), hook.stream()).unitOf(kernel).id, value});
    }
  });
}

void noteMissingKernelFigures() {
  if (recorder::Thread* thread = recorder::currentThread())
    recorder::Hook(*thread).stream().write(format::CaveatRecord{
        "no_kernel_figures",
        "a kernel's registers were not recorded, as asking for them would add to the "
        "compiler's file of remarks; give -Rpass-analysis=kernel-resource-usage"});
}

} // namespace passtrace::llvm_probe
