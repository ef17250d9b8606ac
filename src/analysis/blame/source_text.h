#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace passtrace {

/// Where a file is that a compile in `directory` named. It stays relative if that is not known.
inline std::string sourcePath(const std::filesystem::path& directory, std::string_view file) {
  return (directory / file).lexically_normal();
}

/// A place in a source file, as the IR or a decision names it.
struct SourceMention {
  std::string path;
  uint64_t line = 0;
  /// The file's MD5, SHA-1 or SHA-256 in hexadecimal, from the debug information, or empty.
  std::string checksum;
  /// When the compile started, or 0 for an imported one.
  uint64_t compiledUnixNs = 0;
};

struct SourceText {
  std::string text;
  bool changedSince = false;
};

/// Throws an Error for a file that cannot be read, is not source text, or may be another file than
/// the one that was compiled.
SourceText readSource(const SourceMention& file);

/// The line without its indentation, if the file is still the one that was compiled.
std::optional<std::string> sourceLineOf(const SourceMention& mention);

} // namespace passtrace
