#include "view/sources.h"

#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::view {

std::string keepLines(std::string_view text, const std::set<uint64_t>& lines) {
  const std::vector<std::string_view> all = splitLines(text);
  std::string kept;
  for (uint64_t line = 1; !lines.empty() && line <= std::min<uint64_t>(all.size(), *lines.rbegin());
       ++line)
    kept.append(lines.contains(line) ? all[line - 1] : "").push_back('\n');
  return kept;
}

void SourceFiles::allow(const SourceMention& mention) {
  const std::scoped_lock guard(lock_);
  File& file = files_[mention.path];
  file.lines.insert(mention.line);
  file.compiledUnixNs = std::min(file.compiledUnixNs, mention.compiledUnixNs);
  if (file.checksum.empty())
    file.checksum = mention.checksum;
}

std::vector<std::string> SourceFiles::allowed() const {
  const std::scoped_lock guard(lock_);
  std::vector<std::string> paths;
  paths.reserve(files_.size());
  for (const auto& [path, file] : files_)
    paths.push_back(path);
  return paths;
}

SourceText SourceFiles::read(const Recording& recording, const std::string& path,
                             const File& file) try {
  return readSource(
      {.path = path, .checksum = file.checksum, .compiledUnixNs = file.compiledUnixNs});
} catch (const Error&) {
  // Only a whole process tells, which is slow to load.
  if (isAnonymized_.get([&] {
        return std::ranges::count(recording.load(0).caveats, "anonymized", &Caveat::name) != 0;
      }))
    fail("this recording is anonymized, so its paths name no real files");
  throw;
}

std::string SourceFiles::answer(const Recording& recording, const std::string& path,
                                SourceExtent extent) {
  std::unique_lock guard(lock_);
  const auto entry = files_.find(path);
  if (entry == files_.end())
    fail("{} is not a source file of this recording", printable(path));
  const File file = entry->second;
  guard.unlock();

  const auto [text, changed] = read(recording, path, file);
  const bool isPartial = extent == SourceExtent::NamedLines;
  return Json()
      .beginObject()
      .field("text", isPartial ? keepLines(text, file.lines) : text)
      .field("partial", isPartial)
      .field("changed_since", changed)
      .endObject()
      .take();
}

} // namespace passtrace::view
