#include "importers/import.h"

#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace passtrace::importers {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> filesBelow(const fs::path& folder) {
  std::vector<fs::path> files;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
      if (entry.is_regular_file())
        files.push_back(entry.path());
  } catch (const fs::filesystem_error& problem) {
    fail("cannot read {}: {}", folder.string(), problem.code().message());
  }
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

[[noreturn]] void refuse(std::string_view what) {
  std::string expected;
  for (const Importer& importer : registeredImporters())
    (expected += "\n  ") += importer.description;
  fail("{} is in no format that can be imported. Expected one of:{}", what, expected);
}

} // namespace

std::vector<fs::path> importPaths(std::span<const std::string> paths, ImportJob& job) {
  const std::vector<Importer>& importers = registeredImporters();
  std::vector<std::vector<Source>> sources(importers.size());
  std::vector<fs::path> passedOver;
  const auto add = [&](const fs::path& path, const fs::path& root) {
    auto input = std::make_unique<Input>(path);
    const bool packed = path.extension() == ".gz" || path.extension() == ".zst";
    const std::string name = packed ? path.stem() : path.filename();
    const auto importer = std::ranges::find_if(
        importers, [&](const Importer& each) { return each.recognises(name, input->head()); });
    if (importer == importers.end() && root.empty())
      refuse(input->name());
    if (path != "-" && fs::is_regular_file(path))
      input.reset();
    if (importer == importers.end())
      passedOver.push_back(path);
    else
      sources[importer - importers.begin()].emplace_back(path, root, std::move(input));
  };
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (path == "-" || !fs::is_directory(path, ignored))
      add(path, {});
    else
      for (const fs::path& file : filesBelow(path))
        add(file, path);
  }
  for (size_t i = 0; i < importers.size(); ++i)
    if (!sources[i].empty())
      importers[i].import(sources[i], job);
  if (job.processCount() == 0)
    refuse("what is in " + paths.front());
  return passedOver;
}

} // namespace passtrace::importers
