#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The file formats in which GPU code travels. Each reader throws an Error on damaged input.
namespace passtrace::gpu {

struct ElfSection {
  std::string_view name;
  std::string_view content;
};

bool isElf(std::string_view bytes);
std::vector<ElfSection> elfSections(std::string_view bytes);

/// The files in an archive, or in a run of clang's offload bundles or LLVM's offload binaries.
struct Members {
  std::vector<std::string_view> stored;
  std::vector<std::string> decompressed;
};

bool isContainer(std::string_view bytes);
Members containerMembers(std::string_view bytes);

} // namespace passtrace::gpu
