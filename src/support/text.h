#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace passtrace {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// Like `split` at newlines, except that a final newline does not start another line.
std::vector<std::string_view> splitLines(std::string_view text);
std::optional<uint64_t> parseUnsigned(std::string_view text);

/// Replaces each byte that is not part of well-formed UTF-8 with U+FFFD.
std::string validUtf8(std::string_view text);
/// Makes a name safe for one line of a terminal: control characters become `\xNN`.
std::string printable(std::string_view text);
/// One word for a POSIX shell.
std::string shellQuote(std::string_view word);
std::string shellJoin(std::span<const std::string> words);

/// Up to `limit` candidates that are closest to `wanted`, best first.
std::vector<std::string> nearestMatches(std::string_view wanted,
                                        std::span<const std::string> candidates, size_t limit = 5);

/// "1.25 s", "340 us".
std::string formatDuration(uint64_t nanoseconds);
/// "12.3 MB", "-512 B". Units are powers of 1,000.
std::string formatBytes(int64_t bytes);
/// "1,204".
std::string formatCount(uint64_t count);
/// "1 step", "1,204 steps", "2 passes".
std::string plural(uint64_t count, std::string_view noun);

} // namespace passtrace
