#pragma once

#include "capture/probes/portable/host/host.h"

#include <array>
#include <csetjmp>

namespace passtrace::portable {

/// An llvm::raw_ostream of the host's own, which prints into our memory. One thread uses it.
class HostStream {
public:
  /// Throws an Error if the host's streams are not as we know them.
  explicit HostStream(const Host& host);
  HostStream(const HostStream&) = delete;
  HostStream& operator=(const HostStream&) = delete;
  ~HostStream();

  /// The most that one print may give.
  static constexpr size_t budget = size_t{256} << 20;

  /// Gives `printer` the stream's address, and returns what it wrote, which lasts until the next
  /// print. Past the budget, or with no memory left, it jumps out of the printer and throws an
  /// Error; so `printer` itself must own nothing.
  template <typename Printer> std::string_view print(const Printer& printer) {
    start();
    if (setjmp(escape_) != 0) // NOLINT(cert-err52-cpp): hosts are built without exceptions.
      giveUp();
    printer(address());
    return finish();
  }
  /// How much the print that is under way has written.
  size_t size() const { return text_.size() + object_[cursorWord_] - object_[startWord_]; }
  Address address() { return reinterpret_cast<Address>(object_.data()); }

private:
  void start();
  std::string_view finish();
  [[noreturn]] void giveUp();
  static void receive(HostStream* self, const char* bytes, size_t size);
  static uint64_t position(const HostStream* self);

  /// First, so that the host's `this` is ours.
  std::array<Address, 32> object_{};
  std::array<Address, 34> vtable_{};
  const Host& host_;
  /// Which words of the object point at the buffer's start and at its next free byte.
  size_t startWord_ = 0;
  size_t cursorWord_ = 0;
  std::array<char, 4096> buffer_;
  std::string text_;
  std::jmp_buf escape_;
};

} // namespace passtrace::portable
