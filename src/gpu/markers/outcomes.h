#pragma once

#include <string>
#include <string_view>

/// What became of the modules under `gpu instrument`. Each compiler appends a line to a file for
/// each module, so that the command can say why nothing was instrumented.
namespace passtrace::gpu {

namespace outcome {
constexpr const char* variable = "PASSTRACE_GPU_OUTCOMES";
/// Any other line is a reason why a module was not.
constexpr std::string_view instrumented = "instrumented";
/// The start of the reason for a module that is not for AMDGPU. Its triple follows.
constexpr std::string_view otherTarget = "target ";
/// Triton was imported. It says no more of a kernel that it finds in its cache.
constexpr std::string_view triton = "triton";
} // namespace outcome

/// Does nothing unless `gpu instrument` is listening.
void noteOutcome(const std::string& line);

} // namespace passtrace::gpu
