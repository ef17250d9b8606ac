#pragma once

#include <string>
#include <string_view>

/// Rewrites the IR text of an LLVM that is newer than ours, as Triton's and IREE's are. Lines keep
/// their numbers, and the text of our own LLVM keeps its meaning.
namespace passtrace::gpu {

struct OlderIr {
  std::string text;
  /// "gfx942", if the triple named a GPU.
  std::string target;
};

/// What `llvm.amdgcn.make.buffer.rsrc` with a size of 32 bits is renamed to start with.
constexpr std::string_view narrowDescriptorPrefix = "passtrace.make.buffer.rsrc";

/// Rewrites the triple, floating-point literals, byte types, fast-math flags of conversions from
/// integers, and asynchronous loads to LDS.
OlderIr rewriteNewerIr(std::string_view text);

/// Removes the function attribute or field of debug info at which the parser stopped, wherever it
/// occurs. False if it stopped at anything else. Lines count from 1, and columns from 0.
bool removeUnknownWord(std::string& text, int line, int column, std::string_view complaint);

} // namespace passtrace::gpu
