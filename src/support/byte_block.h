#pragma once

// Pieces of IR text are a few bytes long, too short for memchr and memcpy to pay for their calls.

#include <bit>
#include <cstdint>
#include <cstring>

namespace passtrace {

/// Bytes that are compared all at once.
using ByteBlock = unsigned char __attribute__((vector_size(16)));

inline ByteBlock blockAt(const char* bytes) {
  ByteBlock block;
  std::memcpy(&block, bytes, sizeof(block));
  return block;
}

/// Copies a whole block, and returns it. Both sides must have room for one.
inline ByteBlock copyBlock(const char* from, char* to) {
  const ByteBlock block = blockAt(from);
  std::memcpy(to, &block, sizeof(block));
  return block;
}

/// The first byte for which a comparison of blocks held, or the size of a block.
template <typename Comparison> size_t firstTrue(Comparison held) {
#ifdef __SSE2__
  using Bytes = char __attribute__((vector_size(16)));
  return std::countr_zero(__builtin_ia32_pmovmskb128(reinterpret_cast<Bytes>(held)) | 0x10000U);
#else
  uint64_t halves[2];
  std::memcpy(halves, &held, sizeof(halves));
  return (halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1])) / 8;
#endif
}

} // namespace passtrace
