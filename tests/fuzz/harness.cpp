#include "fuzz/harness.h"

#include "format/bytes.h"
#include "fuzz/text_mutations.h"
#include "support/error.h"
#include "support/files.h"

#include <algorithm>

namespace passtrace::fuzz {
namespace fs = std::filesystem;
namespace {

std::string safeName(std::string_view name) {
  std::string safe;
  for (const char letter : name.substr(0, 200))
    if (letter != '\0' &&
        ((letter != '/' && letter != '.') || !(safe.empty() || safe.back() == '/')))
      safe += letter;
  return safe.empty() ? "input" : safe;
}

} // namespace

bool attempt(const std::function<void()>& action) try {
  action();
  return true;
} catch (const Error&) {
  return false;
} catch (const format::Malformed&) {
  return false;
}

void require(bool condition, std::string_view what) {
  if (condition)
    return;
  fmt::print(stderr, "finding: {}\n", what);
  std::abort();
}

std::vector<File> splitFiles(std::string_view input) {
  constexpr std::string_view separator = "\n#--- ";
  std::vector<File> files;
  for (std::string_view name;;) {
    const size_t end = input.find(separator);
    if (end != 0 || !files.empty() || !name.empty())
      files.push_back({safeName(name), input.substr(0, end)});
    if (end == std::string_view::npos)
      return files;
    input.remove_prefix(end + separator.size());
    name = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(name.size() + 1, input.size()));
  }
}

void writeFiles(const std::vector<File>& files, const fs::path& folder) {
  for (const auto& [name, content] : files) {
    createDirectories((folder / name).parent_path());
    writeFile(folder / name, content);
  }
}

} // namespace passtrace::fuzz

#pragma GCC visibility push(default)

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t maxSize);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t maxSize, unsigned seed) {
  if (seed % 2 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  std::string text(data, size);
  passtrace::fuzz::mutateText(text, seed);
  return text.copy(data, maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const passtrace::TemporaryDirectory folder;
  passtrace::fuzz::attempt([&] { passtrace::fuzz::runOn({data, size}, folder.path()); });
  return 0;
}

#pragma GCC visibility pop
