#pragma once

#include <filesystem>
#include <string_view>

namespace passtrace {

/// A whole regular file, mapped for reading. Throws an Error that names the file and the cause.
class MappedFile {
public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

private:
  std::string_view bytes_;
};

} // namespace passtrace
