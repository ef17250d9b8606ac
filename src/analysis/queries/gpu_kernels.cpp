#include "analysis/queries/gpu_kernels.h"

#include "format/kernel_counters.h"
#include "model/ir_printer.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// Triton compiles a kernel on one thread, so its module is that of the last MLIR step there.
std::optional<uint64_t> tritonSharedBytes(IrStore& store, StepIndex printer) {
  const Process& process = store.process();
  for (StepIndex index = printer; index-- > 0;) {
    const Step& step = process.steps[index];
    if (step.thread != process.steps[printer].thread ||
        process.pass(step.pass).level != Level::Mlir)
      continue;
    UnitId module = step.unit;
    while (process.unit(module).parent != UnitId::None)
      module = process.unit(module).parent;
    if (!store.keptAt(module, step.after))
      return std::nullopt;
    constexpr std::string_view attribute = "ttg.shared = ";
    for (const IrLine& line : IrPrinter(store).print(
             module, step.after, IrPrinter::Definitions::Never, IrPrinter::Embedded::AsOneLine))
      if (const size_t found = line.text.find(attribute); found != std::string::npos)
        return parseUnsigned(
            split(std::string_view(line.text).substr(found + attribute.size()), ' ')[0]);
    return std::nullopt;
  }
  return std::nullopt;
}

/// The step of the assembly printer for each function, by its module and symbol.
std::map<std::pair<UnitId, std::string_view>, StepIndex> printerSteps(const Process& process) {
  std::map<std::pair<UnitId, std::string_view>, StepIndex> printers;
  for (StepIndex index = 0; index < process.steps.size(); ++index)
    if (const Step& step = process.steps[index];
        process.pass(step.pass).name == "AMDGPU Assembly Printer")
      printers[{process.unit(step.unit).parent, process.symbolOf(step)}] = index;
  return printers;
}

} // namespace

std::optional<int64_t> GpuKernel::figure(std::string_view name) const {
  const auto found = figures.find(name);
  return found == figures.end() ? std::nullopt : std::optional(found->second);
}

std::vector<GpuKernel> findGpuKernels(const Recording& recording, const Process& process) {
  std::vector<std::pair<UnitId, GpuKernel>> found;
  std::map<UnitId, GpuKernel> unfinished;
  for (const Counter& counter : process.counters) {
    if (std::ranges::count(format::kernelCounters, counter.name, &format::KernelCounter::name) == 0)
      continue;
    unfinished[counter.unit].figures[counter.name] = counter.value;
    if (counter.name == format::kernelCounters.back().name)
      found.emplace_back(counter.unit, std::move(unfinished.extract(counter.unit).mapped()));
  }
  if (found.empty())
    return {};

  const auto printers = printerSteps(process);
  std::optional<IrStore> store;
  if (std::ranges::any_of(process.passes,
                          [](const Pass& pass) { return contains(pass.name, "TritonAMDGPU"); }))
    store.emplace(recording.file(process.index), process);
  std::vector<GpuKernel> kernels;
  for (auto& [unit, kernel] : found) {
    kernel.symbol = process.nameAt(unit, process.lastMoment());
    kernel.file = process.fileOf(unit);
    kernel.device = process.property(format::property::device);
    if (const auto printer = printers.find({process.unit(unit).parent, kernel.symbol});
        printer != printers.end()) {
      kernel.step = process.firstStepId + printer->second;
      try {
        kernel.dynamicLdsBytes = store ? tritonSharedBytes(*store, printer->second) : std::nullopt;
      } catch (const Error&) { // NOLINT(bugprone-empty-catch): lost IR has a caveat of its own.
      }
    }
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

void sortWorstFirst(std::vector<GpuKernel>& kernels) {
  std::ranges::stable_sort(kernels, {}, [](const GpuKernel& kernel) {
    const auto figure = [&](std::string_view name) { return kernel.figure(name).value_or(0); };
    return std::tuple(-figure("vgpr_spills"), -figure("sgpr_spills"), figure("occupancy"),
                      -figure("vgprs"), std::string_view(kernel.file), kernel.step,
                      std::string_view(kernel.device));
  });
}

void writeJson(Json& json, const GpuKernel& kernel) {
  const auto text = [](std::string_view value) {
    return value.empty() ? std::nullopt : std::optional(value);
  };
  json.beginObject()
      .field("unit", kernel.symbol)
      .field("file", text(kernel.file))
      .field("device", text(kernel.device))
      .field("step", kernel.step);
  for (const format::KernelCounter& counter : format::kernelCounters)
    json.field(counter.name, kernel.figure(counter.name));
  json.field("dynamic_lds_bytes", kernel.dynamicLdsBytes).endObject();
}

} // namespace passtrace
