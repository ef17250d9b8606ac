#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace passtrace {

/// Each throws an Error that names the file and the cause.
std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, std::string_view content);
void createDirectories(const std::filesystem::path& path);

/// The folder of our plugins and helper programs, found from the running command.
std::filesystem::path libraryDirectory();

/// A new folder under TMPDIR that is removed, with its content, at the end of the scope.
class TemporaryDirectory {
public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

} // namespace passtrace
