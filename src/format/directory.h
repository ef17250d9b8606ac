#pragma once

#include "support/error.h"

#include <filesystem>
#include <map>
#include <vector>

namespace passtrace::format {

struct DirectoryListing {
  /// Each process file, with its tails.
  std::map<std::filesystem::path, std::vector<std::filesystem::path>> processes;
  std::vector<std::filesystem::path> runs;
  /// Tails whose process file is gone.
  std::vector<std::filesystem::path> orphans;
  /// Whatever is not ours.
  std::vector<std::filesystem::path> others;

  bool isRecording() const { return !processes.empty() || !runs.empty(); }
};

DirectoryListing listRecording(const std::filesystem::path& directory);

/// Going on would destroy something that is not a recording.
class WouldDestroy : public Error {
public:
  using Error::Error;
};

/// Makes `directory` a new, empty recording and returns its absolute path. A recording that was
/// there becomes `.old`, unless a `record` is still writing it: then the two share it.
std::filesystem::path startRecording(const std::filesystem::path& directory);

/// Moves the records that a dead process left in its tails into its file.
void sealProcess(const std::filesystem::path& process,
                 const std::vector<std::filesystem::path>& tails);

} // namespace passtrace::format
