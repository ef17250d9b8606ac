#include "format/checksum.h"

// Inlined, so that recording loads one library fewer into the compiler.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace passtrace::format {

uint64_t hashBytes(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

} // namespace passtrace::format
