#include "cli/kernel_printers.h"

#include "cli/output.h"
#include "cli/table.h"
#include "support/demangle.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::cli {

void printGpuKernels(const std::vector<GpuKernel>& kernels) {
  constexpr size_t kernelsShown = 20;
  if (kernels.empty())
    return;
  Table table({{"VGPRs", Table::Right},
               {"AGPRs", Table::Right},
               {"SGPRs", Table::Right},
               {"V spills", Table::Right},
               {"S spills", Table::Right},
               {"scratch", Table::Right},
               {"LDS", Table::Right},
               {"occupancy", Table::Right},
               {"step", Table::Right},
               {"kernel", Table::Left, 60}});
  for (const GpuKernel& kernel : std::span(kernels).first(std::min(kernelsShown, kernels.size()))) {
    const auto cell = [&](std::string_view name) {
      return kernel.figure(name) ? formatCount(*kernel.figure(name)) : "-";
    };
    table.addRow(
        {cell("vgprs"), cell("agprs"), cell("sgprs"), cell("vgpr_spills"), cell("sgpr_spills"),
         cell("scratch_bytes"),
         cell("lds_bytes") + (kernel.dynamicLdsBytes.value_or(0) != 0
                                  ? " + " + formatCount(*kernel.dynamicLdsBytes)
                                  : ""),
         cell("occupancy"), kernel.step ? std::to_string(*kernel.step) : "-",
         demangleName(kernel.symbol) + (kernel.device.empty() ? "" : " (" + kernel.device + ")")});
  }
  printLine();
  table.print();
  if (kernels.size() > kernelsShown)
    printLine(fmt::format("({} more with --json)", kernels.size() - kernelsShown));
  printLine("Occupancy is in waves per SIMD, and leaves out any LDS that is added at launch.");
}

std::string describePressure(const std::optional<PressureChange>& change) {
  if (!change || !change->after)
    return "";
  using Pressure = ir::RegisterPressure;
  std::string text;
  for (const auto& [label, member] :
       {std::pair("VGPRs", &Pressure::vgprs), std::pair("AGPRs", &Pressure::agprs),
        std::pair("SGPRs", &Pressure::sgprs)}) {
    const uint32_t before = change->before.value_or(Pressure()).*member;
    if (const uint32_t after = *change->after.*member; before != after)
      text += fmt::format("{}{} {}{}", text.empty() ? ": live " : ", ", label,
                          change->before ? fmt::format("{} -> ", before) : "", after);
  }
  return text;
}

} // namespace passtrace::cli
