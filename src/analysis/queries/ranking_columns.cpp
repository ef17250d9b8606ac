#include "analysis/queries/ranking_columns.h"

#include "analysis/queries/cells.h"
#include "support/text.h"

#include <fmt/core.h>

namespace passtrace {

std::vector<CostColumn> costColumns(const Cost& total, RankBy by, RankOrder order,
                                    std::string_view clock) {
  using Amount = std::optional<int64_t>;
  std::vector<CostColumn> columns;
  const auto add = [&](const char* title, bool isShown, bool ranks, auto amount,
                       const auto& format) {
    if (isShown)
      columns.push_back(
          {title, ranks, amount, [=](const Cost& cost) { return format(amount(cost), cost); }});
  };
  const auto addAmount = [&](const char* title, bool isShown, RankOrder which, const auto& format) {
    add(
        title, isShown, which == order, [which](const Cost& cost) { return amountOf(cost, which); },
        format);
  };
  const auto time = [clock = std::string(clock)](Amount amount, const Cost& cost) {
    return lowerBoundCell(timeCell(amount, clock), cost.atLeast || cost.partialTime);
  };
  const auto share = [whole = amountOf(total, order)](Amount amount, const Cost& /*cost*/) {
    return shareCell(amount, whole);
  };
  const auto allocated = [](Amount amount, const Cost& cost) {
    return lowerBoundCell(bytesCell(amount), cost.atLeast || cost.partialMemory);
  };
  const auto bytes = [](Amount amount, const Cost& /*cost*/) { return bytesCell(amount); };
  const auto count = [](Amount amount, const Cost& /*cost*/) {
    return amount ? formatCount(*amount) : "-";
  };

  // Headers and templates hold one another, so their rows add up to nothing meaningful.
  const bool nests = holdsNestedTime(by);
  const bool byMemory = order == RankOrder::Alloc || order == RankOrder::Growth;
  const bool bySize = order == RankOrder::Added;
  addAmount("time", true, RankOrder::Time, time);
  addAmount("self", nests, RankOrder::Self, time);
  addAmount("waited", order == RankOrder::Waited, RankOrder::Waited, time);
  add(
      "share", !nests && order != RankOrder::Growth && amountOf(total, order), false,
      [order](const Cost& cost) { return amountOf(cost, order); }, share);
  addAmount("frontend", total.frontend.has_value(), RankOrder::Frontend, time);
  addAmount("backend", total.frontend.has_value(), RankOrder::BackEnd, time);
  addAmount("allocated", total.memory || byMemory, RankOrder::Alloc, allocated);
  addAmount("growth", total.memory.has_value(), RankOrder::Growth, bytes);
  addAmount("code", total.codeSize.has_value(), RankOrder::Code, bytes);
  addAmount("added", bySize, RankOrder::Added, count);
  add("removed", bySize, false, std::mem_fn(&Cost::removed), count);
  add("copies", by == RankBy::Generic, false, std::mem_fn(&Cost::copies), count);
  add("runs", by != RankBy::Generic, false, std::mem_fn(&Cost::runs), count);
  add("changed", total.changed && by != RankBy::Generic, false, std::mem_fn(&Cost::changed), count);
  return columns;
}

std::string describeDetail(const RankRow& row, size_t index, size_t shown) {
  const size_t rest = index + 1 == shown ? row.details.size() - shown : 0;
  return (row.by == RankBy::Generic ? "" : "from ") + row.details[index].name +
         (rest != 0 ? fmt::format(" ({} more)", formatCount(rest)) : "");
}

Cost hiddenCost(const Ranking& ranking, RankBy by) {
  return holdsNestedTime(by) ? Cost{.runs = ranking.hidden.runs, .self = ranking.hidden.self}
                             : ranking.hidden;
}

std::string describeHidden(const Ranking& ranking) {
  return fmt::format("({} more)", formatCount(ranking.hiddenCount));
}

} // namespace passtrace
