#pragma once

#include "ir/locations.h"
#include "ir/text.h"

namespace passtrace {

/// What a line is recognised by in a copy, or at another level.
struct LineFacts {
  /// Without the names of values.
  uint64_t shape = 0;
  /// As LLVM IR spells it, also for MLIR's LLVM dialect.
  uint64_t opcode = 0;
  /// For a comparison, or else 0.
  uint64_t predicate = 0;
  /// For MIR: the opcode of LLVM IR that it most likely comes from. For that IR: the one it counts
  /// as.
  uint64_t likelySource = 0;
  /// Its own location, and then each call that it was inlined through. None for line 0.
  std::vector<uint64_t> locations;
  /// The values that it uses and defines: ids, or else hashes of their names.
  std::vector<uint64_t> uses;
  std::vector<uint64_t> defines;
  bool isInstruction = false;
  bool isVector = false;
  bool isPhi = false;
  bool isBranch = false;
  /// A branch with no condition.
  bool isJump = false;

  uint64_t location() const { return locations.empty() ? 0 : locations[0]; }
  /// With the calls. 0 if it has none.
  uint64_t inlinedLocation() const;
};

LineFacts factsOf(std::string_view text, Level level, const ir::SourceLocations& locations = {});

/// Whether stored lines of this level say what they are.
bool hasRoles(Level level);
bool isInstruction(const IrLine& line, Level level);

/// On one line, without indentation or debug information.
std::string bareText(std::string_view text, Level level);

} // namespace passtrace
