#pragma once

#include <cstdint>

namespace passtrace::gpu {

/// One word that a wave sent to the thread trace.
struct TraceRecord {
  uint64_t time;
  uint32_t value;
};

} // namespace passtrace::gpu
