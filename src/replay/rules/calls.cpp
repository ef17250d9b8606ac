#include "replay/rules/calls.h"

#include "analysis/blame/source_locations.h"
#include "ir/symbols.h"
#include "support/demangle.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <deque>

namespace passtrace {
namespace {

/// Parts of the names of what a failed check calls: in Rust, libstdc++, libc++, the sanitizers and
/// `_FORTIFY_SOURCE`. Hardened builds just trap.
bool reportsBadIndex(const std::string& symbol) {
  constexpr std::array<std::string_view, 14> parts{"panic_bounds_check",
                                                   "_index_len_fail",
                                                   "_index_order_fail",
                                                   "_index_overflow_fail",
                                                   "slice_index_fail",
                                                   "slice_error_fail",
                                                   "len_mismatch_fail",
                                                   "__throw_out_of_range",
                                                   "__glibcxx_assert_fail",
                                                   "__libcpp_verbose_abort",
                                                   "__ubsan_handle_out_of_bounds",
                                                   "__ubsan_handle_local_out_of_bounds",
                                                   "llvm.ubsantrap",
                                                   "llvm.trap"};
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return contains(symbol, part); }) ||
         (symbol.starts_with("__") && symbol.ends_with("_chk") && !contains(symbol, "printf"));
}

} // namespace

std::vector<RemainingCall> remainingCalls(CompileEvidence& evidence, UnitId function) {
  const Moment end = evidence.process.lastMoment();
  IrPrinter printer(evidence.ir().store());
  SourceReader sources(printer, evidence.ir());
  std::vector<RemainingCall> calls;
  for (const IrLine& line : printer.print(function, end, IrPrinter::Definitions::Never)) {
    const std::string_view text = line.text;
    if (!contains(text, " call ") && !contains(text, " invoke "))
      continue;
    for (const std::string_view symbol : ir::symbolsIn(text)) {
      const std::string_view rest = text.substr(symbol.data() + symbol.size() - text.data());
      if (!rest.starts_with('(') && !rest.starts_with("\"("))
        continue;
      const auto locations = sources.locationsOf(line, end).value_or(ir::SourceLocations());
      calls.push_back({std::string(symbol),
                       locations.empty() ? "" : " at " + ir::describe({locations.back()})});
    }
  }
  return calls;
}

Judgement judgeBoundsChecks(CompileEvidence& evidence, UnitId function) {
  const Process& process = evidence.process;
  std::map<std::string_view, UnitId> unvisited;
  for (size_t i = 1; i < process.units.size(); ++i)
    if (const auto id = static_cast<UnitId>(i);
        id != function && process.unit(id).kind == "function" &&
        process.unit(id).parent == process.unit(function).parent &&
        evidence.ir().store().keptAt(id, process.lastMoment()))
      unvisited.emplace(process.nameAt(id, process.lastMoment()), id);

  for (std::deque<UnitId> pending{function}; !pending.empty(); pending.pop_front()) {
    std::vector<RemainingCall> checks;
    for (const RemainingCall& call : remainingCalls(evidence, pending.front()))
      if (reportsBadIndex(call.callee))
        checks.push_back(call);
      else if (const auto callee = unvisited.extract(call.callee))
        pending.push_back(callee.mapped());
    if (checks.empty())
      continue;
    const std::string caller =
        pending.front() == function
            ? "it"
            : "its callee " + demangleName(process.unit(pending.front()).name);
    return {RuleStatus::Broken,
            fmt::format("{} calls {}{}{}", caller, demangleName(checks[0].callee), checks[0].place,
                        checks.size() > 1
                            ? fmt::format(", and has {} more such calls", checks.size() - 1)
                            : "")};
  }
  return {RuleStatus::Holds, "no bounds check"};
}

} // namespace passtrace
