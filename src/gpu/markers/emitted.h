#pragma once

#include "format/gpu_emitted_record.h"

#include <optional>
#include <span>

namespace passtrace::gpu {

bool isPossible(const EmittedInstruction& instruction);

/// "ds_read_b128", "2 x ds_read2_b32 + ds_read_b32", or "nothing".
std::string describeInstructions(std::span<const EmittedInstruction> instructions);

/// As the marker table has them: NAME/OFFSET/BYTES/PARTS/ASSUMED for each, with commas between.
std::string writeInstructions(std::span<const EmittedInstruction> instructions);
std::optional<std::vector<EmittedInstruction>> parseInstructions(std::string_view text);

} // namespace passtrace::gpu
