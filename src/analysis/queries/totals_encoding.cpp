#include "analysis/queries/totals_encoding.h"

#include <ranges>
#include <utility>

namespace passtrace {
namespace {

template <typename T, typename Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

auto storedFields(MaybeConst<Caveat> auto& caveat) {
  return std::tie(caveat.name, caveat.explanation, caveat.count);
}
auto storedFields(MaybeConst<FileName> auto& file) {
  return std::tie(file.written, file.path);
}
auto storedFields(MaybeConst<BlowUp> auto& blowUp) {
  return std::tie(blowUp.pass, blowUp.unit, blowUp.file, blowUp.level, blowUp.step, blowUp.runs,
                  blowUp.from, blowUp.to, blowUp.added, blowUp.laterTime, blowUp.slowestLater);
}
auto storedFields(MaybeConst<ProcessSummary> auto& summary) {
  return std::tie(summary.tool, summary.clock, summary.steps, summary.versions, summary.cost,
                  summary.recorderTime, summary.hasProblems, summary.hasGpuKernels, summary.caveats,
                  summary.blowUps);
}

// A build has millions of costs, so each starts with bits that say which values follow.
constexpr std::array optionalCosts{&Cost::time,    &Cost::self,     &Cost::waited,
                                   &Cost::changed, &Cost::codeSize, &Cost::frontend,
                                   &Cost::added,   &Cost::removed,  &Cost::copies};
constexpr std::array costFlags{&Cost::atLeast, &Cost::partialTime, &Cost::partialMemory};

/// Most rows have nothing nested in them, and one place. Their times are then stored as 0.
std::optional<uint64_t> against(std::optional<uint64_t> time, const Cost& whole) {
  return time ? std::optional(*time ^ whole.time.value_or(0)) : std::nullopt;
}

void store(std::string& out, Cost cost) {
  cost.self = against(cost.self, cost);
  uint64_t bits = 0;
  for (const auto flag : costFlags | std::views::reverse)
    bits = bits << 1 | (cost.*flag ? 1 : 0);
  for (const auto value : optionalCosts | std::views::reverse)
    bits = bits << 1 | (cost.*value ? 1 : 0);
  format::appendVarint(out, bits << 1 | (cost.memory ? 1 : 0));
  format::appendVarint(out, cost.runs);
  if (const std::optional<MemoryUse>& use = cost.memory)
    for (const uint64_t number : {use->allocations, use->bytes, use->peak,
                                  format::zigzag(static_cast<int64_t>(use->peak - use->growth))})
      format::appendVarint(out, number);
  for (const auto value : optionalCosts)
    if (cost.*value)
      format::appendVarint(out, *(cost.*value));
}

[[gnu::always_inline]] inline void restore(format::Cursor& in, Cost& cost) {
  uint64_t bits = in.varint();
  cost.runs = in.varint();
  if ((bits & 1) != 0) {
    MemoryUse& use = cost.memory.emplace();
    use.allocations = in.varint();
    use.bytes = in.varint();
    use.peak = in.varint();
    use.growth = static_cast<int64_t>(use.peak - format::unzigzag(in.varint()));
  }
  for (const auto value : optionalCosts)
    if (((bits >>= 1) & 1) != 0)
      cost.*value = in.varint();
  for (const auto flag : costFlags)
    cost.*flag = ((bits >>= 1) & 1) != 0;
  cost.self = against(cost.self, cost);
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
  } else if constexpr (std::is_class_v<T>) {
    std::apply([&](const auto&... field) { (store(out, field), ...); }, storedFields(value));
  } else {
    format::appendVarint(out, static_cast<uint64_t>(value));
  }
}

template <typename T> inline void restore(format::Cursor& in, T& value) {
  if constexpr (std::convertible_to<T, std::string_view>) {
    value = in.bytes(in.varint());
  } else if constexpr (format::detail::isList<T>) {
    const uint64_t size = in.varint();
    value.clear();
    while (value.size() < size)
      restore(in, value.emplace_back());
  } else if constexpr (std::same_as<T, std::optional<uint64_t>>) {
    if (const uint64_t number = in.varint())
      value = number - 1;
  } else if constexpr (std::is_class_v<T>) {
    std::apply([&](auto&... field) { (restore(in, field), ...); }, storedFields(value));
  } else {
    value = static_cast<T>(in.varint());
  }
}

} // namespace

void encodeTotals(std::string& out, const ProcessSummary& summary) {
  store(out, summary);
}

void encodeTotals(std::string& out, const Shares& shares) {
  store(out, shares.files);
  store(out, shares.texts);
  store(out, shares.rows.size());
  // Names compress better, and are quicker to decompress, apart from the numbers.
  for (const Share& row : shares.rows)
    store(out, row.name);
  for (const Share& row : shares.rows) {
    store(out, uint64_t{row.file} << 1 | (row.isSymbol ? 1 : 0));
    store(out, row.cost);
  }
  int64_t previous = 0;
  for (const ShareDetail& detail : shares.details) {
    store(out, format::zigzag(detail.share - std::exchange(previous, detail.share)));
    store(out, uint64_t{detail.text} << 2 | detail.kind);
    store(out, detail.runs);
    store(out, against(detail.time, shares.rows[detail.share].cost));
  }
}

void decodeTotals(format::Cursor& in, ProcessSummary& summary) {
  restore(in, summary);
}

void decodeTotals(format::Cursor& in, Shares& shares) {
  const auto below = [](uint64_t number, size_t limit) {
    if (number >= limit)
      throw format::Malformed("a total refers to nothing");
    return static_cast<uint32_t>(number);
  };
  restore(in, shares.files);
  restore(in, shares.texts);
  // A row takes at least four bytes.
  const uint64_t count = in.varint();
  shares.rows.reserve(below(count, in.remaining() / 4 + 1));
  while (shares.rows.size() < count)
    shares.rows.emplace_back().name = in.bytes(in.varint());
  for (Share& row : shares.rows) {
    const uint64_t file = in.varint();
    row.file = below(file >> 1, shares.files.size());
    row.isSymbol = (file & 1) != 0;
    restore(in, row.cost);
  }
  shares.details.reserve(in.remaining() / 4);
  for (uint64_t share = 0; !in.atEnd();) {
    ShareDetail& detail = shares.details.emplace_back();
    detail.share = below(share += format::unzigzag(in.varint()), shares.rows.size());
    const uint64_t text = in.varint();
    detail.text = below(text >> 2, shares.texts.size());
    detail.kind = static_cast<ShareDetail::Kind>(below(text & 3, ShareDetail::Instance + 1));
    detail.runs = in.varint();
    restore(in, detail.time);
    detail.time = against(detail.time, shares.rows[detail.share].cost);
  }
}

} // namespace passtrace
