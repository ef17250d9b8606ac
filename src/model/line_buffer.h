#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

namespace passtrace {

/// Whole lines, and then the line that is being written. Appending to it takes no call.
class LineBuffer {
public:
  /// Where the next bytes go. At least `size` fit.
  char* room(size_t size) {
    if (bytes_.size() - end_ < size) [[unlikely]]
      bytes_.resize(std::max(end_ + size, 2 * bytes_.size()));
    return bytes_.data() + end_;
  }
  void advance(size_t size) { end_ += size; }
  void append(std::string_view text) { advance(text.copy(room(text.size()), text.size())); }

  std::string_view line() const { return {bytes_.data() + lineStart_, end_ - lineStart_}; }
  void clearLine() { end_ = lineStart_; }
  void prependToLine(std::string_view text) {
    room(text.size());
    char* const start = bytes_.data() + lineStart_;
    std::memmove(start + text.size(), start, end_ - lineStart_);
    advance(text.copy(start, text.size()));
  }
  void endLine() {
    *room(1) = '\n';
    lineStart_ = ++end_;
  }

  /// The bytes of the whole lines.
  size_t wholeSize() const { return lineStart_; }
  /// Takes them out, and drops the last newline. There must be some.
  std::string takeWhole() {
    std::string whole(bytes_.data(), lineStart_ - 1);
    if (end_ > lineStart_)
      std::memmove(bytes_.data(), bytes_.data() + lineStart_, end_ - lineStart_);
    end_ -= lineStart_;
    lineStart_ = 0;
    return whole;
  }

private:
  std::string bytes_;
  size_t lineStart_ = 0;
  size_t end_ = 0;
};

} // namespace passtrace
