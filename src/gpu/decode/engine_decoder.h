#pragma once

#include "gpu/decode/clocks.h"
#include "gpu/decode/code_objects.h"
#include "gpu/decode/dispatch_writer.h"
#include "gpu/decode/marker_log.h"

namespace passtrace::gpu {

struct EngineJob {
  std::string_view dispatch;
  const DispatchFiles& files;
  uint32_t number = 0;
  /// No record may be earlier than this.
  uint64_t firstTime = 0;
  uint64_t timeOffset = 0;
  std::optional<uint64_t> workgroupWaves;
  KernelCodebooks& codebooks;
  DispatchWriter& writer;
  MarkerLog* log = nullptr;
};

/// Gives each record of one shader engine to its wave, and each wave to the writer.
void decodeEngine(const EngineJob& job);

} // namespace passtrace::gpu
