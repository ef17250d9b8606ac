#pragma once

#include "gpu/markers/address_block.h"
#include "gpu/markers/emitted.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace passtrace::gpu {

constexpr std::string_view tableSection = ".sqtt_funcmap";

enum class EntryKind { Kernel, Function, UserScope, Point };

/// "kernel", "function", "scope" or "point".
std::string_view kindName(EntryKind kind);

struct SourceLine {
  std::string file;
  /// 0 for code that the optimiser could not give one line.
  uint32_t line = 0;

  bool operator==(const SourceLine&) const = default;
};

struct MarkerEntry {
  EntryKind kind = EntryKind::Point;
  /// 0 for a kernel.
  uint32_t id = 0;
  std::string name;
  /// The site, then the calls through which it was inlined. Empty without debug info.
  std::vector<SourceLine> location;
  /// Raw words that follow the marker in the same wave.
  uint32_t payloadWords = 0;
  /// Set for address blocks and LDS sites.
  std::optional<Access> access;
  BlockForm form = BlockForm::None;

  // AMD's pass records none of the rest.

  /// The symbol of the function that holds the site.
  std::string function;
  uint32_t column = 0;
  /// For a compact block, the id of the same site's full block.
  uint32_t fullId = 0;
  /// For a memory group, its size. For an access, how many were merged into it, if several were.
  uint32_t operations = 0;
  /// What the back end makes of an access. Empty if that is not known.
  std::vector<EmittedInstruction> instructions;

  bool operator==(const MarkerEntry&) const = default;
};

/// The order of a table's entries: kernels by name, then markers by id.
inline bool isListedBefore(const MarkerEntry& left, const MarkerEntry& right) {
  return left.id != right.id ? left.id < right.id : left.name < right.name;
}

/// What the marker ids of one code object mean.
struct MarkerTable {
  std::vector<MarkerEntry> entries;
  /// 0 where the table does not say.
  unsigned waveSize = 0;
  unsigned clockBits = 0;
  unsigned clockShift = 0;
  /// "gfx942", and the compiler's working directory. Empty where the table does not say.
  std::string target;
  std::string directory;
  /// The LLVM that chose the entries' instructions, and the compiler that the IR came from, if
  /// that has a back end of its own.
  std::string backEnd;
  std::string otherCompiler;
  /// Memory instructions that belong to no access of the IR.
  uint32_t untraced = 0;
  /// Lines that could not be read, and ids with two meanings.
  std::vector<std::string> problems;

  const MarkerEntry* find(uint32_t id) const;
  bool operator==(const MarkerTable&) const = default;
};

/// The section's text, without the final NUL. It has only the kinds of line that AMD's tools know.
/// Our further facts are `key=value` pairs on `R:` and `M:` lines, where those tools skip them.
std::string writeTable(const MarkerTable& table);

/// Reads one table, or several that a linker has joined.
MarkerTable parseTable(std::string_view text);

} // namespace passtrace::gpu
