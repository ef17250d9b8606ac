#pragma once

#include "format/gpu_records.h"

#include <string>

namespace passtrace::gpu {

/// A machine instruction that the back end makes of an access, in the kernel without markers.
struct EmittedInstruction {
  /// As in the disassembly: "ds_read2_b32".
  std::string name;
  /// From the address that the site traces.
  int32_t offset = 0;
  /// For each lane and part.
  uint32_t bytes = 0;
  /// 2 for `ds_read2` and `ds_write2`, which the LDS serves as two accesses.
  uint32_t parts = 1;
  /// No published rule covers it, or it may not run just when its site does.
  bool isAssumed = false;

  bool operator==(const EmittedInstruction&) const = default;
};

constexpr uint32_t mostInstructionBytes = 64;

/// One of a site's instructions. They all precede its access record.
struct EmittedRecord {
  using Kind = GpuRecordKind<20>;
  uint32_t site = 0;
  std::string_view name;
  int64_t offset = 0;
  uint32_t bytes = 0;
  uint32_t parts = 0;
  bool isAssumed = false;
  /// "LLVM 22.1.8"
  std::string_view backEnd;
  auto fields() { return std::tie(site, name, offset, bytes, parts, isAssumed, backEnd); }
};

} // namespace passtrace::gpu
