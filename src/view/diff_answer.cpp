#include "analysis/queries/block_changes.h"
#include "ir/align.h"
#include "ir/debug_info.h"
#include "ir/line_traits.h"
#include "view/answers.h"

#include <algorithm>
#include <utility>

namespace passtrace::view {
namespace {

/// Puts each removed line of a run of changes beside the added line that it most likely became.
void appendRun(std::string& marks, std::span<const IrLine> removed, std::span<const IrLine> added,
               Level level) {
  const auto keysOf = [&](std::span<const IrLine> lines) {
    std::vector<uint64_t> keys;
    for (const IrLine& line : lines)
      keys.push_back(line.id != LineId::None ? static_cast<uint64_t>(line.id)
                                             : ir::traitsOf(line.text, level).opcode);
    return keys;
  };
  std::vector<ir::Match> pairs;
  if (!removed.empty() && !added.empty())
    pairs = ir::alignSequences(keysOf(removed), keysOf(added));
  ir::Match next;
  const auto fillUpTo = [&](size_t before, size_t after) {
    const size_t both = std::min(before - next.before, after - next.after);
    marks.append(both, '~').append(before - next.before - both, '-');
    marks.append(after - next.after - both, '+');
  };
  for (const ir::Match pair : pairs) {
    fillUpTo(pair.before, pair.after);
    marks += '~';
    next = {pair.before + 1, pair.after + 1};
  }
  fillUpTo(removed.size(), added.size());
}

std::string marksOf(const UnitDiff& diff) {
  std::string marks;
  ir::Match next;
  const auto changeUpTo = [&](size_t before, size_t after) {
    appendRun(marks, std::span(diff.before).subspan(next.before, before - next.before),
              std::span(diff.after).subspan(next.after, after - next.after), diff.level);
  };
  for (const ir::DiffLine& line : diff.lines)
    if (line.kind == ir::DiffLine::Same) {
      changeUpTo(line.before, line.after);
      marks += '=';
      next = {line.before + 1, line.after + 1};
    }
  changeUpTo(diff.before.size(), diff.after.size());
  return marks;
}

bool isEmpty(const UnitDiff& diff) {
  return ir::hunksOf(diff.lines, 0).empty();
}

/// Returns whether it had any.
bool removeDebugInfo(IrText& text, Level level) {
  bool found = std::erase_if(text, [&](const IrLine& line) {
                 return ir::isDebugLine(line.text, level);
               }) != 0;
  std::string buffer;
  for (IrLine& line : text)
    if (const std::string_view bare = ir::withoutDebugInfo(line.text, level, buffer);
        bare.size() != line.text.size()) {
      line.text = bare;
      found = true;
    }
  return found;
}

/// Each is its name, the lines before it that are in no block, its own lines, and how far on each
/// successor is. Few of those differ from version to version, so they compress well.
void writeBlocks(Json& json, const BlockChanges& changes) {
  json.key("blocks").beginArray();
  const std::vector<ir::BasicBlock>& blocks = changes.blocks;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const ir::BasicBlock& block = blocks[i];
    json.beginArray().value(block.name).value(block.first - (i == 0 ? 0 : blocks[i - 1].end));
    json.value(block.end - block.first);
    for (const uint32_t successor : block.successors)
      json.value(int64_t{successor} - static_cast<int64_t>(i));
    json.endArray();
  }
  std::string states;
  for (const BlockState state : changes.states)
    states += nameOf(state)[0];
  json.endArray()
      .field("block_states", states)
      .field("removed_blocks", changes.removed.size())
      .field("blocks_by_identity", changes.byIdentity);
}

void writeSide(Json& json, const Version* version, const IrText& text) {
  if (version == nullptr || version->unit == UnitId::None) {
    json.value(std::nullopt);
    return;
  }
  json.beginObject()
      .field("version", version->name)
      .field("moment", static_cast<uint32_t>(version->moment));
  json.key("lines").beginArray();
  for (const IrLine& line : text)
    json.value(line.text);
  // As steps from the line before, which are nearly all 1 and so compress well.
  json.endArray().key("index_steps").beginArray();
  int64_t last = 0;
  for (const IrLine& line : text)
    json.value(line.index - std::exchange(last, line.index));
  json.endArray().endObject();
}

} // namespace

DiffAnswer diffAnswer(IrStore& store, const Version* before, const Version& version,
                      DebugInfo debugInfo) {
  const Process& process = store.process();
  const UnitAt from = before != nullptr ? UnitAt{before->unit, before->moment} : UnitAt{};
  const UnitAt to{version.unit, version.moment};
  bool hidSome = false;
  const UnitDiff diff = diffUnit(store, from, to, [&](IrText& text) {
    if (debugInfo == DebugInfo::Hide && !text.empty())
      hidSome |= removeDebugInfo(text, process.unit(text.front().unit).level);
  });
  Json json;
  json.beginObject().field("marks", marksOf(diff)).field("hides_debug_info", hidSome);
  if (before != nullptr && isEmpty(diff))
    json.field("note", hidSome && !isEmpty(diffUnit(store, from, to))
                           ? "only debug information changed"
                           : unseenChangeNote);
  writeSide(json.key("before"), before, diff.before);
  writeSide(json.key("after"), &version, diff.after);
  writeBlocks(json, blockChangesOf(diff));
  return {json.endObject().take(), hidSome};
}

} // namespace passtrace::view
