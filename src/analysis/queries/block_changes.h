#pragma once

#include "analysis/queries/step_diff.h"
#include "ir/blocks.h"

namespace passtrace {

enum class BlockState : uint8_t { Same, Changed, Added };
std::string_view nameOf(BlockState state);

/// What became of a function's basic blocks. It refers to the diff's text.
struct BlockChanges {
  /// Those of the new text, and the state of each.
  std::vector<ir::BasicBlock> blocks;
  std::vector<BlockState> states;
  /// The names that blocks had which are gone.
  std::vector<std::string_view> removed;
  /// The compiler's probe told which block is which. Otherwise their names and lines did.
  bool byIdentity = false;
};

BlockChanges blockChangesOf(const UnitDiff& diff);

/// Adds `blocks`, `removed_blocks` and `blocks_matched_by` to an open object.
void writeFields(Json& json, const BlockChanges& changes);

} // namespace passtrace
