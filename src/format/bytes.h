#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace passtrace::format {

constexpr size_t maxVarintSize = 10;

inline char* putVarint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline void appendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

constexpr uint64_t zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

constexpr int64_t unzigzag(uint64_t value) {
  return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
}

/// Bytes that passed their checksum, or had none, and still make no sense.
class Malformed : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// All reading of records goes through this, which checks the bounds and throws Malformed.
class Cursor {
public:
  explicit Cursor(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  bool atEnd() const { return next_ == end_; }
  size_t remaining() const { return end_ - next_; }

  [[gnu::always_inline]] uint64_t varint() {
    if (!atEnd() && static_cast<uint8_t>(*next_) < 0x80)
      return static_cast<uint8_t>(*next_++);
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !atEnd(); shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      value |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80)
        return value;
    }
    reject("a number is cut short or too long");
  }

  std::string_view bytes(uint64_t size) {
    if (size > remaining())
      reject("a length runs past the end of its record");
    next_ += size;
    return {next_ - size, size};
  }

  /// The bytes before the next `stop`, which is left unread, or all that remain.
  std::string_view until(char stop) {
    const std::string_view rest(next_, remaining());
    return bytes(rest.substr(0, rest.find(stop)).size());
  }

private:
  [[noreturn, gnu::noinline]] static void reject(const char* cause) { throw Malformed(cause); }

  const char* next_;
  const char* end_;
};

} // namespace passtrace::format
