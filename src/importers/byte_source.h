#pragma once

#include <memory>
#include <string>

namespace passtrace::importers {

class ByteSource {
public:
  virtual ~ByteSource() = default;
  /// Reads at least one byte, or none at the end. Throws an Error that names the file.
  virtual size_t read(char* out, size_t size) = 0;
  /// Whether compressed data ended too early.
  virtual bool wasCut() const { return false; }
};

/// Opens a file, or standard input for "-". It undoes gzip and zstd, turns UTF-16 into UTF-8, and
/// drops a byte order mark.
std::unique_ptr<ByteSource> openBytes(const std::string& path);

} // namespace passtrace::importers
