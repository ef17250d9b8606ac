#pragma once

#include "gpu/simulate/run/npy.h"
#include "gpu/simulate/translate/kernel_module.h"

namespace passtrace::gpu {

struct BoundArguments {
  std::vector<std::vector<uint8_t>> bytes;

  struct Buffer {
    /// An index into Program::globals.
    size_t allocation = 0;
    ArrayLayout layout;
  };
  /// By position. Empty for what is no buffer.
  std::vector<std::optional<Buffer>> buffers;
};

/// Makes each SPEC into an argument, adding buffers to the program. The kernel's last buffers
/// need no SPEC if `hiddenBytes` has their sizes.
BoundArguments bindArguments(const std::vector<Parameter>& parameters,
                             std::vector<std::string> specs, std::span<const uint64_t> hiddenBytes,
                             Program& program);

struct Save {
  BoundArguments::Buffer buffer;
  std::string path;
};

/// Reads `ARG=FILE`, where ARG is a position or a parameter's name.
Save parseSave(std::string_view text, const std::vector<Parameter>& parameters,
               const BoundArguments& arguments);

/// Fills in what the runtime tells a kernel about its launch.
void describeLaunch(const Launch& launch, uint64_t dynamicLdsBytes, Program& program);

} // namespace passtrace::gpu
