#include "queries/text_diff.h"

#include "queries/align.h"

#include <algorithm>
#include <bit>

namespace passtrace {
namespace {

/// A map that is sized once. A node for each entry would cost more than all the rest of a diff.
class FlatMap {
public:
  explicit FlatMap(size_t mostKeys) : slots_(std::bit_ceil(2 * mostKeys + 1)) {}

  /// Empty until it is assigned.
  std::optional<uint64_t>& operator[](uint64_t key) {
    size_t place = key * 0x9E3779B97F4A7C15U >> 32;
    while (slots_[place &= slots_.size() - 1].value && slots_[place].key != key)
      ++place;
    slots_[place].key = key;
    return slots_[place].value;
  }

private:
  struct Slot {
    uint64_t key = 0;
    std::optional<uint64_t> value;
  };
  std::vector<Slot> slots_;
};

std::vector<LineShape> shapesOf(const IrText& text, ShapeOptions options) {
  std::vector<LineShape> shapes;
  shapes.reserve(text.size());
  for (const IrLine& line : text)
    shapes.push_back(shapeOf(line.text, options));
  return shapes;
}

/// The lines that are the same instruction on both sides, moved or not.
std::vector<Match> matchByIdentity(const IrText& before, const IrText& after) {
  const auto keyOf = [](const IrLine& line) {
    return static_cast<uint64_t>(line.unit) << 32 | static_cast<uint64_t>(line.id);
  };
  // An instruction that prints as several lines is known by its first.
  constexpr uint64_t taken = UINT64_MAX;
  FlatMap places(after.size());
  for (uint32_t i = after.size(); i-- > 0;)
    if (after[i].id != LineId::None)
      places[keyOf(after[i])] = i;
  std::vector<Match> matches;
  for (uint32_t i = 0; i < before.size(); ++i)
    if (std::optional<uint64_t>& place = places[keyOf(before[i])]; place && place != taken) {
      matches.push_back({i, static_cast<uint32_t>(*place)});
      place = taken;
    }
  return matches;
}

/// Pairs lines by identity where that keeps their order, and by shape in between.
std::vector<Match> alignLines(std::span<const LineShape> before, std::span<const LineShape> after,
                              std::span<const Match> identical) {
  const auto keysOf = [](std::span<const LineShape> shapes) {
    std::vector<uint64_t> keys;
    for (const LineShape& shape : shapes)
      keys.push_back(shape.hash);
    return keys;
  };
  std::vector<uint64_t> beforeKeys = keysOf(before);
  std::vector<uint64_t> afterKeys = keysOf(after);
  // A line that moved must not pair with a look-alike.
  for (const Match match : identical)
    beforeKeys[match.before] = afterKeys[match.after] = match.before;

  std::vector<Match> aligned;
  Match from;
  const auto fillUpTo = [&](Match to) {
    for (const Match match :
         alignSequences(std::span(beforeKeys).subspan(from.before, to.before - from.before),
                        std::span(afterKeys).subspan(from.after, to.after - from.after)))
      aligned.push_back({from.before + match.before, from.after + match.after});
  };
  for (const Match anchor : longestInOrder(identical)) {
    fillUpTo(anchor);
    aligned.push_back(anchor);
    from = {anchor.before + 1, anchor.after + 1};
  }
  fillUpTo({static_cast<uint32_t>(before.size()), static_cast<uint32_t>(after.size())});
  return aligned;
}

/// The names in a function's first line, as its definitions. Empty for any other text.
LineShape parametersOf(const IrText& text, ShapeOptions options) {
  options.metadataNumbers = false;
  for (const IrLine& line : text) {
    LineShape shape = shapeOf(line.text, options);
    if (shape.names.empty())
      continue;
    if (shape.defined != 0 || !line.text.ends_with('{'))
      break;
    shape.defined = shape.names.size();
    return shape;
  }
  return {};
}

/// Which old name became which new one.
class Renumbering {
public:
  Renumbering(std::span<const LineShape> before, std::span<const LineShape> after)
      : forward_(countNames(before)), backward_(countNames(after)) {}

  /// Regions may reuse a name, so a later definition can replace an earlier one.
  void define(const LineShape& before, const LineShape& after, bool replace) {
    for (size_t i = 0; i < std::min(before.defined, after.defined); ++i)
      if (replace || !forward_[before.names[i]]) {
        forward_[before.names[i]] = after.names[i];
        backward_[after.names[i]] = before.names[i];
      }
  }

  /// Names whose definitions were not paired are paired by their first use.
  bool explains(const LineShape& before, const LineShape& after) {
    if (before.hash != after.hash || before.names.size() != after.names.size())
      return false;
    for (size_t i = 0; i < before.names.size(); ++i) {
      std::optional<uint64_t>& known = forward_[before.names[i]];
      if (!known && !backward_[after.names[i]]) {
        known = after.names[i];
        backward_[after.names[i]] = before.names[i];
      }
      if (known != after.names[i])
        return false;
    }
    return true;
  }

private:
  static size_t countNames(std::span<const LineShape> shapes) {
    size_t count = 0;
    for (const LineShape& shape : shapes)
      count += shape.names.size();
    return count;
  }

  FlatMap forward_;
  FlatMap backward_;
};

} // namespace

std::vector<DiffLine> diffTexts(const IrText& before, const IrText& after, DiffOptions options) {
  const std::vector<LineShape> beforeShapes = shapesOf(before, options.shapes);
  const std::vector<LineShape> afterShapes = shapesOf(after, options.shapes);
  const std::vector<Match> identical =
      options.useIdentity ? matchByIdentity(before, after) : std::vector<Match>();
  const std::vector<Match> aligned = alignLines(beforeShapes, afterShapes, identical);

  Renumbering renumbering(beforeShapes, afterShapes);
  // Parameters pair by place even if their line changed, or their first use could hide a swap.
  const LineShape beforeParameters = parametersOf(before, options.shapes);
  const LineShape afterParameters = parametersOf(after, options.shapes);
  if (beforeParameters.defined == afterParameters.defined)
    renumbering.define(beforeParameters, afterParameters, false);
  // Phis and branches name values ahead of their definitions.
  for (const std::vector<Match>* matches : {&identical, &aligned})
    for (const Match match : *matches)
      renumbering.define(beforeShapes[match.before], afterShapes[match.after], false);

  std::vector<DiffLine> lines;
  Match next;
  const auto changeUpTo = [&](Match end) {
    for (; next.before < end.before; ++next.before)
      lines.push_back({DiffLine::Removed, next.before, next.after});
    for (; next.after < end.after; ++next.after)
      lines.push_back({DiffLine::Added, next.before, next.after});
  };
  for (const Match match : aligned) {
    renumbering.define(beforeShapes[match.before], afterShapes[match.after], true);
    if (!renumbering.explains(beforeShapes[match.before], afterShapes[match.after]))
      continue;
    changeUpTo(match);
    lines.push_back({DiffLine::Same, next.before++, next.after++});
  }
  changeUpTo({static_cast<uint32_t>(before.size()), static_cast<uint32_t>(after.size())});
  return lines;
}

std::vector<std::span<const DiffLine>> hunksOf(std::span<const DiffLine> lines, size_t context) {
  context = std::min(context, lines.size());
  std::vector<std::span<const DiffLine>> hunks;
  size_t start = 0;
  size_t end = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].kind == DiffLine::Same)
      continue;
    const size_t from = i - std::min(i, context);
    if (hunks.empty() || from > end) {
      hunks.emplace_back();
      start = from;
    }
    end = std::min(lines.size(), i + context + 1);
    hunks.back() = lines.subspan(start, end - start);
  }
  return hunks;
}

} // namespace passtrace
