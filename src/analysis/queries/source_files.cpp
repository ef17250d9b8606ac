#include "analysis/queries/source_files.h"

#include "format/source_units.h"
#include "support/text.h"

#include <algorithm>
#include <filesystem>

namespace passtrace {
namespace {

/// The length of the folders that all of the paths begin with.
size_t commonFolderSize(std::span<const FileName> files, std::span<const size_t> chosen) {
  std::string_view common = files[chosen.front()].path;
  for (const size_t i : chosen)
    common = {common.begin(), std::ranges::mismatch(common, files[i].path).in1};
  return common.rfind('/') + 1;
}

std::vector<std::vector<size_t>> namesakesIn(std::span<const std::string> names) {
  std::map<std::string_view, std::vector<size_t>> byName;
  for (size_t i = 0; i < names.size(); ++i)
    byName[names[i]].push_back(i);
  std::vector<std::vector<size_t>> groups;
  for (auto& [name, group] : byName)
    if (group.size() > 1)
      groups.push_back(std::move(group));
  return groups;
}

} // namespace

bool FileName::matches(std::string_view text) const {
  return contains(written, text) || (contains(text, "/") && contains(path, text));
}

FileName fileNameIn(const Process& process, std::string_view written) {
  if (written.empty())
    return {};
  return {std::string(written),
          (std::filesystem::path(process.directory) / written).lexically_normal()};
}

bool isInFile(const Process& process, UnitId unit, std::string_view text) {
  return text.empty() || fileNameIn(process, process.fileOf(unit)).matches(text);
}

std::vector<std::string> distinctNames(std::span<const FileName> files) {
  std::vector<std::string> names;
  for (const FileName& file : files)
    names.push_back(file.written);
  for (const std::vector<size_t>& group : namesakesIn(names)) {
    const size_t common = commonFolderSize(files, group);
    for (const size_t i : group)
      names[i] = files[i].path.substr(common);
  }
  for (const std::vector<size_t>& group : namesakesIn(names))
    for (const size_t i : group)
      names[i] = files[i].path;
  return names;
}

std::string_view originalSymbol(std::string_view symbol) {
  return symbol.substr(0, symbol.find(".llvm."));
}

SourceFiles::SourceFiles(const Process& process) : process_(process) {
  for (const Unit& part : process.units) {
    const bool isFile = part.kind == format::unit_kind::source;
    if (!part.isPart || (!isFile && part.kind != format::unit_kind::instance))
      continue;
    Definition& definition = definitions_[originalSymbol(process.unit(part.parent).name)];
    (isFile ? definition.file : definition.instance) = part.name;
  }
}

SourceFiles::Definition SourceFiles::definitionOf(UnitId unit) const {
  if (empty())
    return {};
  // By symbol, which a function shares with its machine function.
  const auto found = definitions_.find(originalSymbol(process_.unit(process_.ownerOf(unit)).name));
  return found != definitions_.end() ? found->second : Definition{};
}

std::string_view SourceFiles::fileOf(UnitId unit) const {
  const std::string_view file = definitionOf(unit).file;
  return file.empty() ? process_.fileOf(unit) : file;
}

std::string_view SourceFiles::instanceOf(UnitId unit) const {
  return definitionOf(unit).instance;
}

} // namespace passtrace
