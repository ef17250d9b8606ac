#include "support/files.h"

#include "support/error.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace passtrace {
namespace fs = std::filesystem;

std::string readFile(const fs::path& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string content;
  std::array<char, 1 << 16> block;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0)
    content.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0)
    fail("cannot read {}: {}", path.string(), std::strerror(errno));
  return content;
}

void writeFile(const fs::path& path, std::string_view content) {
  FILE* file = std::fopen(path.c_str(), "wbe");
  const bool written =
      file != nullptr &&
      (content.empty() || std::fwrite(content.data(), content.size(), 1, file) == 1);
  if (file == nullptr || std::fclose(file) != 0 || !written)
    fail("cannot write {}: {}", path.string(), std::strerror(errno));
}

void createDirectories(const fs::path& path) {
  std::error_code problem;
  fs::create_directories(path, problem);
  if (problem)
    fail("cannot create {}: {}", path.string(), problem.message());
}

fs::path libraryDirectory() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / PASSTRACE_LIBRARY_SUBDIR;
}

TemporaryDirectory::TemporaryDirectory() {
  std::string name = fs::absolute(fs::temp_directory_path() / "passtrace-XXXXXX");
  if (mkdtemp(name.data()) == nullptr)
    fail("cannot create {}: {}; set TMPDIR to a writable folder", name, std::strerror(errno));
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace passtrace
