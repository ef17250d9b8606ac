#pragma once

// A file of rules, one on each line: `KIND [ARGUMENT] in FUNCTION`.

#include <filesystem>
#include <string>
#include <vector>

namespace passtrace {

enum class RuleKind : uint8_t {
  Vectorised,
  MinVectorised,
  Inlined,
  NoBoundsChecks,
  MaxSpills,
  MaxBytes,
  MaxInstructions,
};

struct Rule {
  RuleKind kind{};
  /// `no-spills`, and the whole rule as it was written.
  std::string_view name;
  std::string text;
  size_t line = 0;
  /// A callee, a FILE:LINE, or empty.
  std::string argument;
  uint64_t number = 0;
  std::string function;
};

/// Throws an Error that names the line, and for a file with no rule.
std::vector<Rule> readRules(const std::filesystem::path& path);

/// Without what ThinLTO or `-funique-internal-linkage-names` adds to a local name.
std::string_view sourceSymbol(std::string_view symbol);

/// Whether a rule that says `wanted` means this symbol. That may be a glob, or a template without
/// its arguments, but not just a part of the name.
bool namesFunction(const std::string& wanted, std::string_view symbol);

} // namespace passtrace
