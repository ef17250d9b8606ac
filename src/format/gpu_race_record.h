#pragma once

#include "format/gpu_records.h"

namespace passtrace::gpu {

enum class RaceKind : uint8_t { ReadWrite, WriteWrite, Unwritten };

/// What `gpu run` found wrong with a workgroup's use of LDS.
struct RaceRecord {
  using Kind = GpuRecordKind<10>;
  struct Party {
    Operation operation{};
    uint32_t wave = 0;
    /// The access, then the calls through which it was inlined.
    std::vector<std::string_view> files;
    std::vector<uint32_t> lines;
    uint32_t column = 0;
  };

  RaceKind kind{};
  std::string_view variable;
  uint32_t offset = 0;
  std::vector<uint32_t> workgroup;
  /// A write and the access that races with it, or only a read of what nothing wrote.
  Party first;
  Party second;
  auto fields() {
    return std::tie(kind, variable, offset, workgroup, first.operation, first.wave, first.files,
                    first.lines, first.column, second.operation, second.wave, second.files,
                    second.lines, second.column);
  }
};

} // namespace passtrace::gpu
