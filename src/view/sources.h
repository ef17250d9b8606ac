#pragma once

#include "analysis/blame/source_text.h"
#include "model/recording.h"
#include "view/lazy.h"

#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace passtrace::view {

enum class SourceExtent : uint8_t { WholeFile, NamedLines };

/// The text with all other lines empty, so that these keep their numbers.
std::string keepLines(std::string_view text, const std::set<uint64_t>& lines);

/// The only files outside the recording that the viewer reads: those that its IR and decisions
/// name as their source. Any thread may use it.
class SourceFiles {
public:
  /// The page asks for the file by this same path.
  void allow(const SourceMention& mention);

  std::vector<std::string> allowed() const;
  /// Throws an Error for a file that is not allowed, cannot be read, is not source text, or may be
  /// another file of the same name.
  std::string answer(const Recording& recording, const std::string& path, SourceExtent extent);

private:
  struct File {
    std::set<uint64_t> lines;
    std::string checksum;
    /// Of the first compile that named it.
    uint64_t compiledUnixNs = UINT64_MAX;
  };

  SourceText read(const Recording& recording, const std::string& path, const File& file);

  Lazy<bool> isAnonymized_;
  mutable std::mutex lock_;
  std::map<std::string, File> files_;
};

} // namespace passtrace::view
