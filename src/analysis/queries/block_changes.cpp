#include "analysis/queries/block_changes.h"

#include "ir/lines.h"
#include "ir/text_match.h"
#include "support/text.h"

#include <algorithm>
#include <map>

namespace passtrace {
namespace {

using ir::BasicBlock;
using ir::noLine;

/// One side of a diff.
struct BlockText {
  BlockText(const IrText& lines, Level level)
      : text(lines), blocks(ir::readBlocks(lines, level)), blockOfLine(lines.size(), noLine),
        bodies(blocks.size()) {
    for (uint32_t block = 0; block < blocks.size(); ++block)
      for (uint32_t line = blocks[block].first; line < blocks[block].end; ++line) {
        blockOfLine[line] = block;
        // A label's comment lists the block's predecessors, which are no part of it.
        const std::string_view words = trim(text[line].text);
        if (!words.empty() && !words.starts_with("; predecessors:") &&
            (line != blocks[block].first || blocks[block].name.empty()))
          bodies[block].push_back(line);
      }
  }

  LineId idOf(uint32_t block) const {
    return blocks[block].name.empty() ? LineId::None : text[blocks[block].first].id;
  }

  const IrText& text;
  std::vector<BasicBlock> blocks;
  std::vector<uint32_t> blockOfLine;
  std::vector<std::vector<uint32_t>> bodies;
};

class BlockMatcher {
public:
  explicit BlockMatcher(const UnitDiff& diff)
      : level_(diff.level), old_(diff.before, level_), new_(diff.after, level_),
        oldLineOf_(diff.after.size(), noLine), oldOf_(new_.blocks.size(), noLine),
        newOf_(old_.blocks.size(), noLine) {
    for (const ir::DiffLine& line : diff.lines)
      if (line.kind == ir::DiffLine::Same)
        oldLineOf_[line.after] = line.before;
  }

  BlockChanges match() && {
    BlockChanges changes;
    if (!old_.blocks.empty() && !new_.blocks.empty()) {
      changes.byIdentity = hasIdentity();
      changes.byIdentity ? pairByIdentity() : pairByText();
    }
    for (uint32_t block = 0; block < new_.blocks.size(); ++block)
      changes.states.push_back(stateOf(block));
    for (uint32_t block = 0; block < old_.blocks.size(); ++block)
      if (newOf_[block] == noLine)
        changes.removed.push_back(old_.blocks[block].name);
    changes.blocks = std::move(new_.blocks);
    return changes;
  }

private:
  /// Identity does not carry over from one unit to the next.
  bool hasIdentity() const {
    const IrLine& before = old_.text[old_.blocks[0].first];
    const IrLine& after = new_.text[new_.blocks[0].first];
    return before.id != LineId::None && after.id != LineId::None && before.unit == after.unit;
  }

  bool pair(uint32_t old, uint32_t block) {
    if (newOf_[old] != noLine || oldOf_[block] != noLine)
      return false;
    newOf_[old] = block;
    oldOf_[block] = old;
    return true;
  }

  void pairByIdentity() {
    std::unordered_map<LineId, uint32_t> byId;
    for (uint32_t old = 0; old < old_.blocks.size(); ++old)
      byId.emplace(old_.idOf(old), old);
    for (uint32_t block = 0; block < new_.blocks.size(); ++block)
      if (const auto old = byId.find(new_.idOf(block)); old != byId.end())
        pair(old->second, block);
  }

  void pairByText() {
    pairByName(/*numbersCount=*/false);
    pair(0, 0);
    pairByLines();
    pairByName(/*numbersCount=*/level_ == Level::Mir);
    pairByBranches();
    pairExits();
  }

  /// Only LLVM IR has names that last. Few passes renumber machine blocks.
  void pairByName(bool numbersCount) {
    std::unordered_map<std::string_view, uint32_t> byName;
    for (uint32_t old = 0; old < old_.blocks.size(); ++old)
      if (const std::string_view name = old_.blocks[old].name;
          numbersCount || (level_ == Level::Llvm && !parseUnsigned(name)))
        byName.emplace(name, old);
    for (uint32_t block = 0; block < new_.blocks.size(); ++block)
      if (const auto old = byName.find(new_.blocks[block].name); old != byName.end())
        pair(old->second, block);
  }

  /// One branch is much like another, so those that end a block do not count. A block that is split
  /// lives on in its first part.
  void pairByLines() {
    std::map<std::pair<uint32_t, uint32_t>, size_t> scores;
    for (uint32_t block = 0; block < new_.blocks.size(); ++block)
      for (const uint32_t line : new_.bodies[block]) {
        const uint32_t oldLine = oldLineOf_[line];
        const uint32_t old = oldLine != noLine ? old_.blockOfLine[oldLine] : noLine;
        if (old == noLine || old_.bodies[old].empty() ||
            (oldLine == old_.bodies[old].back() && !old_.blocks[old].successors.empty()))
          continue;
        const bool startsBoth = oldLine == old_.bodies[old][0] && line == new_.bodies[block][0];
        scores[{old, block}] += startsBoth ? old_.bodies[old].size() : 1;
      }
    std::vector<std::pair<std::pair<uint32_t, uint32_t>, size_t>> ranked(scores.begin(),
                                                                         scores.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& it) { return it.second; });
    for (const auto& [blocks, score] : ranked)
      pair(blocks.first, blocks.second);
  }

  /// Blocks that are left are the same if paired blocks branch to them alike.
  void pairByBranches() {
    std::vector<uint32_t> paired;
    for (uint32_t block = 0; block < oldOf_.size(); ++block)
      if (oldOf_[block] != noLine)
        paired.push_back(block);
    for (size_t i = 0; i < paired.size(); ++i) {
      const std::vector<uint32_t>& now = new_.blocks[paired[i]].successors;
      const std::vector<uint32_t>& then = old_.blocks[oldOf_[paired[i]]].successors;
      if (now.size() != then.size())
        continue;
      for (size_t k = 0; k < now.size(); ++k)
        if (pair(then[k], now[k]))
          paired.push_back(now[k]);
    }
  }

  /// The diff misses a block that moved. Those that leave the function alike are paired in order.
  void pairExits() {
    const auto exitOf = [&](const BlockText& side, uint32_t block) {
      return side.blocks[block].successors.empty() && !side.bodies[block].empty()
                 ? ir::opcodeOf(side.text[side.bodies[block].back()].text, level_)
                 : std::string_view();
    };
    std::multimap<std::string_view, uint32_t> exits;
    for (uint32_t old = 0; old < newOf_.size(); ++old)
      if (newOf_[old] == noLine && !exitOf(old_, old).empty())
        exits.emplace(exitOf(old_, old), old);
    for (uint32_t block = 0; block < oldOf_.size(); ++block)
      if (const auto [old, end] = exits.equal_range(exitOf(new_, block));
          old != end && pair(old->second, block))
        exits.erase(old);
  }

  BlockState stateOf(uint32_t block) const {
    if (oldOf_[block] == noLine)
      return BlockState::Added;
    const bool isSame = std::ranges::equal(new_.bodies[block], old_.bodies[oldOf_[block]], {},
                                           [&](uint32_t line) { return oldLineOf_[line]; });
    return isSame ? BlockState::Same : BlockState::Changed;
  }

  Level level_;
  BlockText old_;
  BlockText new_;
  std::vector<uint32_t> oldLineOf_;
  std::vector<uint32_t> oldOf_;
  std::vector<uint32_t> newOf_;
};

} // namespace

std::string_view nameOf(BlockState state) {
  return state == BlockState::Same ? "same" : state == BlockState::Added ? "added" : "changed";
}

BlockChanges blockChangesOf(const UnitDiff& diff) {
  return BlockMatcher(diff).match();
}

void writeFields(Json& json, const BlockChanges& changes) {
  json.key("blocks").beginArray();
  for (size_t i = 0; i < changes.blocks.size(); ++i)
    json.beginObject()
        .field("name", changes.blocks[i].name)
        .field("state", nameOf(changes.states[i]))
        .endObject();
  json.endArray()
      .field("removed_blocks", changes.removed)
      .field("blocks_matched_by", changes.byIdentity ? "identity" : "text");
}

} // namespace passtrace
