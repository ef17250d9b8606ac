#include "cli/kernel_printers.h"

#include "analysis/queries/report_text.h"
#include "cli/output.h"
#include "cli/table.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::cli {

void printGpuKernels(const std::vector<GpuKernel>& kernels) {
  constexpr size_t kernelsShown = 20;
  if (kernels.empty())
    return;
  const std::vector<KernelColumn> columns = kernelColumns();
  std::vector<Table::Column> titles;
  titles.reserve(columns.size() + 1);
  for (const KernelColumn& column : columns)
    titles.push_back({column.title, Table::Right});
  titles.push_back({"kernel", Table::Left, 60});
  Table table(titles);
  for (const GpuKernel& kernel : std::span(kernels).first(std::min(kernelsShown, kernels.size()))) {
    std::vector<std::string> cells;
    cells.reserve(titles.size());
    for (const KernelColumn& column : columns)
      cells.push_back(column.cell(kernel));
    cells.push_back(describeKernel(kernel));
    table.addRow(std::move(cells));
  }
  printLine();
  table.print();
  if (kernels.size() > kernelsShown)
    printLine(fmt::format("({} more with --json)", kernels.size() - kernelsShown));
  printLine(occupancyNote);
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
