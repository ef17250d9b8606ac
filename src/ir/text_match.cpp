#include "ir/text_match.h"

#include "ir/align.h"
#include "ir/equality.h"
#include "support/key_numbers.h"

#include <array>

namespace passtrace::ir {
namespace {

/// Lines are paired by each of these in turn, within the gaps that the ones before left.
enum Key : uint8_t { Computation, Shape, Opcode };

/// One version, with each use traced to the line that defines it.
class Text {
public:
  explicit Text(std::span<const LineTraits* const> lines) : lines(lines) {
    // A use before any definition, as in a phi, refers to the first one.
    KeyNumbers names(lines.size());
    std::vector<uint32_t> definers;
    for (uint32_t i = 0; i < lines.size(); ++i)
      for (const LineTraits::Value& value : lines[i]->values)
        if (value.defined && names.add(value.name) == definers.size())
          definers.push_back(i);
    firstValue_.reserve(lines.size());
    for (std::vector<uint64_t>& some : keys)
      some.reserve(lines.size());
    for (uint32_t i = 0; i < lines.size(); ++i) {
      firstValue_.push_back(definers_.size());
      uint64_t computation = lines[i]->shape;
      for (const LineTraits::Value& value : lines[i]->values) {
        const uint32_t name = value.defined ? KeyNumbers::absent : names.find(value.name);
        const uint32_t definer = name != KeyNumbers::absent ? definers[name] : noLine;
        definers_.push_back(definer);
        if (definer < i)
          computation = mixHash(computation, keys[Computation][definer]);
      }
      for (const LineTraits::Value& value : lines[i]->values)
        if (value.defined)
          definers[names.find(value.name)] = i;
      keys[Computation].push_back(computation);
      keys[Shape].push_back(lines[i]->shape);
      keys[Opcode].push_back(lines[i]->opcode);
    }
  }

  std::vector<uint64_t> keysOf(Key key, std::span<const uint32_t> chosen) const {
    std::vector<uint64_t> some;
    some.reserve(chosen.size());
    for (const uint32_t line : chosen)
      some.push_back(keys[key][line]);
    return some;
  }

  uint32_t definerOf(uint32_t line, size_t value) const {
    return definers_[firstValue_[line] + value];
  }

  std::span<const LineTraits* const> lines;
  std::array<std::vector<uint64_t>, 3> keys;
  /// The line of the other side that each is paired with.
  std::vector<uint32_t> partner = std::vector<uint32_t>(lines.size(), noLine);

private:
  std::vector<uint32_t> firstValue_;
  std::vector<uint32_t> definers_;
};

/// Lines that are still to be paired, by index.
struct Unpaired {
  std::vector<uint32_t> before;
  std::vector<uint32_t> after;
};

class Matcher {
public:
  Matcher(std::span<const LineTraits* const> before, std::span<const LineTraits* const> after,
          std::span<const KnownMatch> known)
      : before_(before), after_(after) {
    // With keys of their own, they also anchor the lines between them.
    for (const auto [line, previous] : known)
      for (const Key key : {Computation, Shape, Opcode}) {
        after_.keys[key][line] = mixHash(line, noLine);
        if (previous != noLine)
          before_.keys[key][previous] = after_.keys[key][line];
      }
  }

  std::vector<LineMatch> match() {
    std::vector<Unpaired> gaps{{unpaired(before_), unpaired(after_)}};
    for (const Key key : {Computation, Shape, Opcode}) {
      std::vector<Unpaired> remaining;
      for (Unpaired& gap : gaps)
        pairInOrder(std::move(gap), key, remaining);
      gaps = std::move(remaining);
      if (key == Computation)
        pairMoved();
    }
    std::vector<LineMatch> matches;
    matches.reserve(after_.lines.size());
    for (uint32_t i = 0; i < after_.lines.size(); ++i) {
      const uint32_t previous = after_.partner[i];
      matches.push_back({previous, previous != noLine && differ(previous, i)});
    }
    return matches;
  }

private:
  static std::vector<uint32_t> unpaired(const Text& side) {
    std::vector<uint32_t> lines;
    for (uint32_t i = 0; i < side.lines.size(); ++i)
      if (side.partner[i] == noLine)
        lines.push_back(i);
    return lines;
  }

  void pair(uint32_t before, uint32_t after) {
    before_.partner[before] = after;
    after_.partner[after] = before;
  }

  void pairInOrder(Unpaired gap, Key key, std::vector<Unpaired>& remaining) {
    const auto keysOf = [key](const Text& side, std::vector<uint32_t>& lines) {
      std::erase_if(lines, [&](uint32_t line) { return side.partner[line] != noLine; });
      return side.keysOf(key, lines);
    };
    auto common = alignSequences(keysOf(before_, gap.before), keysOf(after_, gap.after));
    for (const auto [before, after] : common)
      pair(gap.before[before], gap.after[after]);
    common.push_back(
        {static_cast<uint32_t>(gap.before.size()), static_cast<uint32_t>(gap.after.size())});
    uint32_t nextBefore = 0;
    uint32_t nextAfter = 0;
    for (const auto [before, after] : common) {
      if (before > nextBefore && after > nextAfter)
        remaining.push_back({{gap.before.begin() + nextBefore, gap.before.begin() + before},
                             {gap.after.begin() + nextAfter, gap.after.begin() + after}});
      nextBefore = before + 1;
      nextAfter = after + 1;
    }
  }

  /// A computation that left one place and appeared in one other has moved.
  void pairMoved() {
    const std::vector<uint32_t> before = unpaired(before_);
    const std::vector<uint32_t> after = unpaired(after_);
    for (const Match match :
         uniqueMatches(before_.keysOf(Computation, before), after_.keysOf(Computation, after)))
      pair(before[match.before], after[match.after]);
  }

  bool differ(uint32_t before, uint32_t after) const {
    const LineTraits& old = *before_.lines[before];
    const LineTraits& now = *after_.lines[after];
    if (old.shape != now.shape || old.values.size() != now.values.size())
      return true;
    for (size_t i = 0; i < now.values.size(); ++i) {
      if (now.values[i].defined)
        continue;
      const uint32_t oldDefiner = before_.definerOf(before, i);
      const uint32_t definer = after_.definerOf(after, i);
      const bool same = oldDefiner == noLine || definer == noLine
                            ? old.values[i].name == now.values[i].name
                            : after_.partner[definer] == oldDefiner &&
                                  placeIn(*before_.lines[oldDefiner], old.values[i].name) ==
                                      placeIn(*after_.lines[definer], now.values[i].name);
      if (!same)
        return true;
    }
    return false;
  }

  static size_t placeIn(const LineTraits& definer, uint64_t name) {
    size_t place = 0;
    while (definer.values[place].name != name)
      ++place;
    return place;
  }

  Text before_;
  Text after_;
};

} // namespace

std::vector<LineMatch> matchByText(std::span<const LineTraits* const> before,
                                   std::span<const LineTraits* const> after,
                                   std::span<const KnownMatch> known) {
  return Matcher(before, after, known).match();
}

} // namespace passtrace::ir
