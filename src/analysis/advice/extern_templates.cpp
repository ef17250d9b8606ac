#include "analysis/advice/extern_templates.h"

#include "analysis/queries/generic_names.h"
#include "format/source_units.h"
#include "support/demangle.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace passtrace {
namespace {

/// Empty if its types cannot be written outside the function that has them.
std::optional<std::string> declarationOf(std::string_view symbol, std::string_view result) {
  // A function template's symbol has its return type too, but as an expression of its parameters.
  const std::string signature = demangle(symbol);
  const size_t name = signature.find(demangleName(symbol) + "(");
  constexpr std::string_view resultLabel = "typeinfo name for ";
  std::string type = demangle(result);
  if (name == std::string::npos || (!result.empty() && !type.starts_with(resultLabel)))
    return std::nullopt;
  type.erase(0, resultLabel.size());
  // A pointer to a function or an array would have to be written around the name.
  if (!type.empty() && (type.ends_with(')') || type.ends_with(']')))
    return std::nullopt;
  std::string text = type + (type.empty() ? "" : " ") + signature.substr(name);
  for (size_t tag = 0; (tag = text.find("[abi:", tag)) != std::string::npos;)
    text.erase(tag, text.find(']', tag) - tag + 1);
  for (const std::string_view unnamed :
       {"{lambda", "{unnamed", ")::", ") const::", "__va_list_tag"})
    if (contains(text, unnamed))
      return std::nullopt;
  return "extern template " + text + ";";
}

/// What the passes take on an inline function, whose symbol is not known: the mean, without the
/// few largest functions.
uint64_t typicalTime(const FunctionTimes& functions) {
  std::vector<uint64_t> times;
  for (const auto& [symbol, function] : functions)
    times.push_back(function.time);
  std::ranges::sort(times);
  times.resize(times.size() * 98 / 100);
  return std::reduce(times.begin(), times.end()) / std::max<size_t>(times.size(), 1);
}

/// Each function's part of making the IR, and of the passes on the whole module.
uint64_t sharedTime(const Process& process, const FrontendTimes& frontend,
                    const FunctionTimes& functions) {
  uint64_t time = frontend.makingIr;
  for (const Step& step : std::span(process.steps).subspan(frontend.total.size()))
    time += process.unit(step.unit).isFile ? step.self : 0;
  return time / std::max<size_t>(functions.size(), 1);
}

} // namespace

void ExternTemplates::add(const Process& process, const FrontendTimes& frontend,
                          const FunctionTimes& functions) {
  std::map<UnitId, Functions::value_type*> candidates;
  for (const Unit& part : process.units)
    if (part.kind == format::unit_kind::externSymbol) {
      auto& entry = *functions_.try_emplace(part.name, process.unit(part.parent).name).first;
      entry.second.compiles += candidates.emplace(part.parent, &entry).second ? 1 : 0;
    } else if (part.kind == format::unit_kind::externResult && candidates.contains(part.parent)) {
      candidates[part.parent]->second.result = part.name;
    }
  if (candidates.empty())
    return;
  files_.push_back(fileNameIn(process, process.fileOf(UnitId::None)));

  const uint64_t shared = sharedTime(process, frontend, functions);
  const uint64_t typical = typicalTime(functions);
  std::vector<std::optional<size_t>> around(frontend.total.size());
  for (size_t i = 0; i < around.size(); ++i) {
    const Step& step = process.steps[i];
    around[i] = step.parent != noStep ? around[step.parent] : std::nullopt;
    if (process.pass(step.pass).name != "InstantiateFunction")
      continue;
    // An unused inline function in a header instantiates what it calls, but none of it is emitted.
    uint64_t emitting = around[i] && instantiations_[*around[i]].isEmitted ? shared + typical : 0;
    if (const auto found = candidates.find(process.ownerOf(step.unit)); found != candidates.end()) {
      const auto emitted = functions.find(found->second->first);
      emitting = emitted != functions.end() ? shared + emitted->second.time : 0;
      instantiations_.push_back({found->second, around[i], files_.size() - 1, frontend.total[i],
                                 emitted != functions.end()});
      around[i] = instantiations_.size() - 1;
      candidates.erase(found);
    }
    for (std::optional<size_t> outer = around[i]; outer; outer = instantiations_[*outer].outer)
      instantiations_[*outer].time += emitting;
  }
}

std::vector<Advice> ExternTemplates::advise(uint64_t leastSaving) const {
  // What lies inside a repeated function is counted there, and goes when that does.
  std::map<std::string_view, std::vector<const Instantiation*>> repeated;
  std::vector<bool> isCovered(instantiations_.size());
  for (size_t i = 0; i < instantiations_.size(); ++i) {
    const Instantiation& one = instantiations_[i];
    const bool isInside = one.outer && isCovered[*one.outer];
    isCovered[i] = isInside || one.function->second.compiles > 1;
    if (isCovered[i] && !isInside)
      repeated[one.function->first].push_back(&one);
  }

  std::vector<Advice> rows;
  for (const auto& [symbol, all] : repeated) {
    // In some compiles it is the first to need templates that others would need anyway, so the
    // cheapest is nearest to its own cost. One compile must still instantiate it.
    const uint64_t each = std::ranges::min(all, {}, &Instantiation::time)->time;
    const Function& function = all.front()->function->second;
    Advice row{.kind = Advice::ExternTemplate,
               .name = function.name,
               .symbol = std::string(symbol),
               .saving = each * (all.size() - 1)};
    const std::optional<std::string> declaration =
        row.saving >= leastSaving ? declarationOf(symbol, function.result) : std::nullopt;
    if (!declaration)
      continue;
    row.text =
        fmt::format("{} instantiate this function, at {} each. Declare it in a header that they "
                    "include, and repeat the line without `extern` in one of them.",
                    plural(all.size(), "file"), formatDuration(each));
    if (contains(withoutTypeArguments(function.name), "::_"))
      row.text += " It is internal to its library, and may differ in another version.";
    row.lines = {*declaration};
    for (const Instantiation* one : all)
      row.files.push_back(files_[one->file]);
    rows.push_back(std::move(row));
  }
  return rows;
}

} // namespace passtrace
