#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

namespace passtrace::view {

/// Where a file is that a compile in `directory` named.
inline std::string sourcePath(const std::filesystem::path& directory, std::string_view file) {
  return (directory / file).lexically_normal();
}

/// The only files outside the recording that the viewer reads: those that its IR and decisions
/// name as their source. Any thread may use it.
class SourceFiles {
public:
  /// The page asks for the file by this same path.
  void allow(const std::string& path, uint64_t compiledUnixNs);

  std::vector<std::string> allowed() const;
  /// Throws an Error for a file that is not allowed, cannot be read or is not source text.
  std::string answer(const std::string& path) const;

private:
  mutable std::mutex lock_;
  /// With the start of the first compile that named it.
  std::map<std::string, uint64_t> compiledUnixNs_;
};

} // namespace passtrace::view
