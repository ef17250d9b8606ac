#include "analysis/advice/dominant_function.h"

#include "analysis/queries/growth.h"
#include "support/demangle.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {
namespace {

constexpr double dominantShare = 0.3;
/// At -O0, and under `optnone`, fewer than this run on a function.
constexpr uint32_t passesOfAnOptimiser = 60;
/// The part of its time that a function no longer takes once it is not optimised.
constexpr double savedByOptnone = 0.9;

} // namespace

std::optional<Advice> adviseOnDominantFunction(const Process& process,
                                               const FunctionTimes& functions, uint64_t work) {
  const auto slowest =
      std::ranges::max_element(functions, {}, [](const auto& entry) { return entry.second.time; });
  if (slowest == functions.end())
    return std::nullopt;
  const auto& [symbol, function] = *slowest;
  const auto time = static_cast<double>(function.time);
  const double share = time / static_cast<double>(work);
  if (share < dominantShare || function.irPasses < passesOfAnOptimiser)
    return std::nullopt;

  const FileName file = fileNameIn(process, SourceFiles(process).fileOf(function.unit));
  std::string text = fmt::format("This function takes {:.0f}% of the compile of {}. ", 100 * share,
                                 file.path.empty() ? "its module" : file.path);
  for (const BlowUp& blowUp : findBlowUps(process))
    if (blowUp.unit == symbol)
      text += fmt::format("{} grew it {:.0f}-fold, most at step {}. ", blowUp.pass,
                          static_cast<double>(blowUp.to) / blowUp.from,
                          process.firstStepId + blowUp.step);
  text += "The saving is that of not optimising it, as with `optnone`. If its speed matters, split "
          "it or inline less into it.";
  return Advice{.kind = Advice::DominantFunction,
                .name = demangle(symbol),
                .symbol = std::string(symbol),
                .saving = static_cast<uint64_t>(savedByOptnone * time),
                .text = std::move(text),
                .files = {file}};
}

} // namespace passtrace
