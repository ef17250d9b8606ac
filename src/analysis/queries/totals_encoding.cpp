#include "analysis/queries/totals_encoding.h"

namespace passtrace {
namespace {

template <typename T, typename Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

auto storedFields(MaybeConst<MemoryUse> auto& use) {
  return std::tie(use.allocations, use.bytes, use.growth, use.peak);
}
auto storedFields(MaybeConst<Cost> auto& cost) {
  return std::tie(cost.runs, cost.time, cost.self, cost.memory, cost.waited, cost.changed,
                  cost.codeSize, cost.frontend, cost.added, cost.removed, cost.copies, cost.atLeast,
                  cost.partialTime, cost.partialMemory);
}
auto storedFields(MaybeConst<Caveat> auto& caveat) {
  return std::tie(caveat.name, caveat.explanation, caveat.count);
}
auto storedFields(MaybeConst<BlowUp> auto& blowUp) {
  return std::tie(blowUp.pass, blowUp.unit, blowUp.file, blowUp.level, blowUp.step, blowUp.runs,
                  blowUp.from, blowUp.to, blowUp.added, blowUp.laterTime, blowUp.slowestLater);
}
auto storedFields(MaybeConst<ProcessSummary> auto& summary) {
  return std::tie(summary.tool, summary.clock, summary.target, summary.steps, summary.versions,
                  summary.cost, summary.recorderTime, summary.hasProblems, summary.caveats,
                  summary.blowUps);
}
auto storedFields(MaybeConst<FileName> auto& file) {
  return std::tie(file.written, file.path);
}
auto storedFields(MaybeConst<Share> auto& share) {
  return std::tie(share.name, share.file, share.isSymbol, share.cost);
}
auto storedFields(MaybeConst<ShareDetail> auto& detail) {
  return std::tie(detail.kind, detail.share, detail.text, detail.runs, detail.time);
}
auto storedFields(MaybeConst<Shares> auto& shares) {
  return std::tie(shares.files, shares.texts, shares.rows, shares.details);
}

template <typename T> void store(std::string& out, const T& value) {
  if constexpr (std::convertible_to<T, std::string_view>) {
    format::appendVarint(out, value.size());
    out += value;
  } else if constexpr (format::detail::isList<T>) {
    format::appendVarint(out, value.size());
    for (const auto& item : value)
      store(out, item);
  } else if constexpr (std::same_as<T, std::optional<uint64_t>>) {
    format::appendVarint(out, value ? *value + 1 : 0);
  } else if constexpr (std::same_as<T, std::optional<MemoryUse>>) {
    store(out, value.has_value());
    if (value)
      store(out, *value);
  } else if constexpr (std::is_class_v<T>) {
    std::apply([&](const auto&... field) { (store(out, field), ...); }, storedFields(value));
  } else if constexpr (std::is_signed_v<T>) {
    format::appendVarint(out, format::zigzag(value));
  } else {
    format::appendVarint(out, static_cast<uint64_t>(value));
  }
}

template <typename T> void restore(format::Cursor& in, T& value) {
  if constexpr (std::convertible_to<T, std::string_view>) {
    value = in.bytes(in.varint());
  } else if constexpr (format::detail::isList<T>) {
    const uint64_t size = in.varint();
    value.clear();
    // The size is only a claim.
    value.reserve(std::min<uint64_t>(size, 1 << 16));
    while (value.size() < size)
      restore(in, value.emplace_back());
  } else if constexpr (std::same_as<T, std::optional<uint64_t>>) {
    if (const uint64_t number = in.varint())
      value = number - 1;
  } else if constexpr (std::same_as<T, std::optional<MemoryUse>>) {
    if (in.varint() != 0)
      restore(in, value.emplace());
  } else if constexpr (std::is_class_v<T>) {
    std::apply([&](auto&... field) { (restore(in, field), ...); }, storedFields(value));
  } else if constexpr (std::is_signed_v<T>) {
    value = format::unzigzag(in.varint());
  } else {
    value = static_cast<T>(in.varint());
  }
}

} // namespace

void encodeTotals(std::string& out, const ProcessSummary& summary) {
  store(out, summary);
}

void encodeTotals(std::string& out, const Shares& shares) {
  store(out, shares);
}

void decodeTotals(format::Cursor& in, ProcessSummary& summary) {
  restore(in, summary);
}

void decodeTotals(format::Cursor& in, Shares& shares) {
  restore(in, shares);
  const auto isWild = [&](const ShareDetail& detail) {
    return detail.share >= shares.rows.size() || detail.text >= shares.texts.size() ||
           detail.kind > ShareDetail::Instance;
  };
  if (std::ranges::any_of(shares.details, isWild) ||
      std::ranges::any_of(shares.rows,
                          [&](const Share& row) { return row.file >= shares.files.size(); }))
    throw format::Malformed("a total refers to nothing");
}

} // namespace passtrace
