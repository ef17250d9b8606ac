#pragma once

// What the fuzz targets share. Each defines `runOn`, and docs/testing.md says how to run them.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace passtrace::fuzz {

/// Gets one input, and an empty folder. Error and Malformed are refusals, and any other
/// exception is a finding.
void runOn(std::string_view input, const std::filesystem::path& folder);

/// Whether the action came to its end without a refusal.
bool attempt(const std::function<void()>& action);

/// Ends the run with a finding unless the condition holds.
void require(bool condition, std::string_view what);

struct File {
  /// A relative path that stays within its folder.
  std::string name;
  std::string_view content;
};

/// One input stands for several files, each after a line `#--- NAME` as for LLVM's `split-file`.
/// The line break before such a line belongs to neither file.
std::vector<File> splitFiles(std::string_view input);
void writeFiles(const std::vector<File>& files, const std::filesystem::path& folder);

} // namespace passtrace::fuzz
