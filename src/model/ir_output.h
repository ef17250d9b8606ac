#pragma once

#include "ir/text.h"
#include "model/line_buffer.h"
#include "support/byte_block.h"
#include "support/error.h"

#include <charconv>
#include <ranges>
#include <utility>

namespace passtrace {

/// Gathers what `IrPrinter` writes into lines, indents embedded units, and keeps the text within
/// its limit. It is all inline, as it runs for each piece of each line.
class IrOutput {
public:
  /// The stored line that is being printed.
  struct Origin {
    UnitId unit{};
    LineId id{};
    LineRole role{};
    uint32_t index = 0;
  };

  IrText text;
  Origin origin;
  /// An entry of `text` holds many lines, and nothing about them.
  bool joinsLines = false;
  /// A newline in a stored line ends a line of `text`.
  bool splitsLines = true;

  void write(std::string_view piece) {
    spend(piece.size() + pieceCost);
    for (size_t end = 0; splitsLines && (end = piece.find('\n')) != std::string_view::npos;) {
      buffer_.append(piece.substr(0, end));
      endLine();
      piece.remove_prefix(end + 1);
    }
    buffer_.append(piece);
  }

  /// Writes up to one block of a fragment's body, and stops at an escape or a newline. Returns how
  /// many bytes that was.
  size_t writePlainStart(std::string_view body) {
    const ByteBlock block = copyBlock(&body.front(), buffer_.room(sizeof(ByteBlock)));
    const size_t plain = std::min(firstTrue((block == 0) | (block == '\n')), body.size());
    buffer_.advance(plain);
    spend(plain + (plain == sizeof(ByteBlock) ? 0 : pieceCost));
    return plain;
  }

  void writeByte(char byte) {
    *buffer_.room(1) = byte;
    buffer_.advance(1);
  }

  void writeNumber(uint32_t number) {
    constexpr size_t mostDigits = 10;
    char* const digits = buffer_.room(mostDigits);
    const size_t size = std::to_chars(digits, digits + mostDigits, number).ptr - digits;
    buffer_.advance(size);
    spend(size + pieceCost);
  }

  void writeHex(std::string_view bytes) {
    spend(2 * bytes.size());
    char* next = buffer_.room(2 * bytes.size());
    for (const unsigned char byte : bytes) {
      *next++ = "0123456789ABCDEF"[byte >> 4];
      *next++ = "0123456789ABCDEF"[byte & 15];
    }
    buffer_.advance(2 * bytes.size());
  }

  void padTo(uint64_t column) {
    const size_t width = buffer_.line().size() - (buffer_.line().rfind('\n') + 1);
    const uint64_t spaces = column > width ? std::min(column - width, maxTextSize) : 1;
    spend(spaces);
    std::fill_n(buffer_.room(spaces), spaces, ' ');
    buffer_.advance(spaces);
  }

  void restartLine(std::string_view start = "") {
    buffer_.clearLine();
    buffer_.append(start);
  }

  void endLine() {
    spend(lineCost);
    // A blank line before a label, say, is no part of it.
    const bool isBlank = buffer_.line().empty() && splitsLines;
    for (Indent& indent : std::views::reverse(indents_)) {
      spend(indent.text.size());
      if (indent.isForFirstLine || !buffer_.line().empty())
        buffer_.prependToLine(indent.text);
      if (std::exchange(indent.isForFirstLine, false))
        std::ranges::fill(indent.text, ' ');
    }
    buffer_.endLine();
    if (!joinsLines)
      text.push_back({buffer_.takeWhole(), origin.unit, isBlank ? LineId::None : origin.id,
                      isBlank ? LineRole::Other : origin.role, origin.index});
    else if (buffer_.wholeSize() >= joinedEntrySize)
      endEntry();
  }

  /// The next line starts a new entry of `text`.
  void endEntry() {
    if (buffer_.wholeSize() != 0)
      text.push_back({buffer_.takeWhole()});
  }

  /// Ends the line, and keeps it out of `text`.
  std::string takeLine() {
    buffer_.endLine();
    return buffer_.takeWhole();
  }

  /// What the line has so far goes before the first line that `print` writes, and as many spaces
  /// before the others.
  template <typename Print> void indented(const Print& print) {
    const bool isIndented = !buffer_.line().empty();
    if (isIndented)
      indents_.push_back({std::string(buffer_.line())});
    buffer_.clearLine();
    const Origin outer = origin;
    print();
    if (isIndented)
      indents_.pop_back();
    buffer_.clearLine();
    origin = outer;
  }

private:
  static constexpr uint64_t maxTextSize = uint64_t{1} << 30;
  /// What each piece and each line count as, so that endless empty ones reach the limit too.
  static constexpr uint64_t pieceCost = 4;
  static constexpr uint64_t lineCost = sizeof(IrLine);
  static constexpr size_t joinedEntrySize = size_t{64} << 10;

  struct Indent {
    std::string text;
    bool isForFirstLine = true;
  };

  [[noreturn, gnu::noinline]] static void failTooLarge() {
    fail("this IR expands past the limit of 1 GiB; choose one unit with --unit");
  }

  void spend(uint64_t bytes) {
    spent_ += bytes;
    if (spent_ > maxTextSize)
      failTooLarge();
  }

  LineBuffer buffer_;
  /// Outermost first.
  std::vector<Indent> indents_;
  uint64_t spent_ = 0;
};

} // namespace passtrace
