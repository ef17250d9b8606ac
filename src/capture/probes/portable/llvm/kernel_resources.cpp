// The AMDGPU printer says what a kernel needs in remarks, if they are wanted. We have it say so
// once more, to us alone. No other target comes to either hook unless it makes remarks.

#include "capture/probes/portable/llvm/remark_layout.h"
#include "capture/probes/portable/llvm/steps.h"
#include "format/kernel_counters.h"
#include "support/text.h"

namespace passtrace::portable {
namespace {

const WantedName describeKernel("_ZN4llvm16AMDGPUAsmPrinter24emitResourceUsageRemarksERKNS_"
                                "15MachineFunctionERKNS_13SIProgramInfoEbb");
const WantedName emitMachineRemark(
    "_ZN4llvm32MachineOptimizationRemarkEmitter4emitERNS_30DiagnosticInfoOptimizationBaseE");
const Symbol<Address(Address)> contextOfFunction("_ZNK4llvm8Function10getContextEv");
const Symbol<Address(Address)> handlerOfContext("_ZNK4llvm11LLVMContext17getDiagHandlerPtrEv");

/// Set while the remarks are for us.
thread_local LlvmSteps* describedTo;

bool sayYes() {
  return true;
}

Returned takeKernelRemark(const Call& call) {
  if (describedTo == nullptr)
    return call.callOriginal();
  guarded("a kernel's registers were not recorded", [&] {
    const auto& remark = *reinterpret_cast<const Remark*>(call[1]);
    checkRemark(remark);
    for (const auto& argument : std::span(remark.arguments, remark.argumentCount))
      if (const std::string_view name = format::kernelCounterFor(argument.key); !name.empty())
        if (const std::optional<uint64_t> value = parseUnsigned(argument.value))
          describedTo->workspace().stream.write(format::CounterRecord{
              name, describedTo->function()->text.id, static_cast<int64_t>(*value)});
  });
  return {};
}

Returned describeKernelTwice(const Call& call) {
  const Returned result = call.callOriginal();
  const Host& host = call.host();
  LlvmSteps* steps = LlvmSteps::findStarted(host);
  if (steps == nullptr || steps->function() == nullptr ||
      host.firstMissing({&emitMachineRemark, &contextOfFunction, &handlerOfContext}) != nullptr)
    return result;
  const recorder::Hook hook(*recorder::startedThread());
  // All that the printer asks of the diagnostic handler is whether remarks are wanted.
  std::array<bool (*)(), 16> agreeable{};
  agreeable.fill(sayYes);
  auto& vtable = *reinterpret_cast<const void**>(
      host[handlerOfContext](host[contextOfFunction](steps->function()->member.global)));
  const void* own = std::exchange(vtable, static_cast<const void*>(agreeable.data()));
  describedTo = steps;
  call.callOriginal();
  describedTo = nullptr;
  vtable = own;
  return result;
}

} // namespace

void addKernelHooks(EntryHooks& hooks) {
  hooks.add(describeKernel, describeKernelTwice);
  hooks.add(emitMachineRemark, takeKernelRemark);
}

} // namespace passtrace::portable
