#include "support/mapped_file.h"

#include "support/error.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace passtrace {

MappedFile::MappedFile(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  const char* problem = nullptr;
  if (file < 0 || fstat(file, &status) != 0) {
    problem = std::strerror(errno);
  } else if (!S_ISREG(status.st_mode)) {
    problem = "not a regular file";
  } else if (status.st_size > 0) {
    const void* mapping = mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED)
      problem = std::strerror(errno);
    else
      bytes_ = {static_cast<const char*>(mapping), static_cast<size_t>(status.st_size)};
  }
  if (file >= 0)
    close(file);
  if (problem != nullptr)
    fail("cannot read {}: {}", path.string(), problem);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty())
    munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

} // namespace passtrace
