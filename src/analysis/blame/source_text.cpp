#include "analysis/blame/source_text.h"

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "support/text_file.h"

#include <nettle/nettle-meta.h>

#include <cerrno>
#include <cstring>
#include <sys/stat.h>

namespace passtrace {
namespace {

constexpr int64_t maxSourceBytes = 64'000'000;

/// The kind of hash shows by its length.
bool hasChecksum(const std::string& path, std::string_view checksum) {
  const std::string bytes = readFile(path);
  for (const nettle_hash* hash : {&nettle_md5, &nettle_sha1, &nettle_sha256}) {
    if (checksum.size() != 2 * hash->digest_size)
      continue;
    std::vector<std::max_align_t> context(hash->context_size / sizeof(std::max_align_t) + 1);
    std::vector<uint8_t> digest(hash->digest_size);
    hash->init(context.data());
    hash->update(context.data(), bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data()));
    hash->digest(context.data(), digest.size(), digest.data());
    std::string digits;
    for (const uint8_t byte : digest)
      digits += fmt::format("{:02x}", byte);
    return digits == checksum;
  }
  return false;
}

} // namespace

SourceText readSource(const SourceMention& file) {
  const std::string& path = file.path;
  if (!path.starts_with('/') && file.checksum.empty())
    fail("the imported log gives neither a folder nor a checksum for {}; record the compile, or "
         "give the compiler an absolute path",
         printable(path));
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    fail("cannot read {}: {}", printable(path), std::strerror(errno));
  // Files of the kernel's, such as those in /proc, claim to be empty.
  if (!S_ISREG(status.st_mode) || status.st_size == 0 || status.st_size > maxSourceBytes)
    fail("{} is not a regular file of 1 byte to {}", printable(path), formatBytes(maxSourceBytes));
  std::string text = readText(path);
  if (text.find('\0') != std::string::npos)
    fail("{} is not text", printable(path));
  const uint64_t modified = status.st_mtim.tv_sec * 1'000'000'000ULL + status.st_mtim.tv_nsec;
  const bool isImported = file.compiledUnixNs == 0;
  const bool changed = file.checksum.empty() ? !isImported && modified > file.compiledUnixNs
                                             : !hasChecksum(path, file.checksum);
  if (changed && isImported)
    fail("{} is not the file that was compiled: its checksum differs", printable(path));
  return {std::move(text), changed};
}

std::optional<std::string> sourceLineOf(const SourceMention& mention) try {
  const SourceText source = readSource(mention);
  const std::vector<std::string_view> lines = splitLines(source.text);
  if (source.changedSince || mention.line - 1 >= lines.size())
    return std::nullopt;
  return std::string(trim(lines[mention.line - 1]));
} catch (const Error&) {
  return std::nullopt;
}

} // namespace passtrace
