#include "capture/recorder/rust_sources.h"

#include "capture/recorder/replay_watch.h"
#include "capture/recorder/rust_symbols.h"
#include "format/source_units.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#include <cerrno>
#include <filesystem>
#include <set>

namespace passtrace::recorder {
namespace {

using Items = std::set<std::string, std::less<>>;

/// The names that follow `fn`, `struct` and `enum`. Empty if there is no such file.
std::optional<Items> itemsIn(const std::filesystem::path& file) try {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored))
    return std::nullopt;
  const std::string text = readFile(file);
  Items items;
  for (const std::string_view keyword : {"fn ", "struct ", "enum "})
    for (size_t at = 0; (at = text.find(keyword, at)) != std::string::npos;) {
      at += keyword.size();
      items.insert(text.substr(at, text.find_first_of(" <({;\r\n", at) - at));
    }
  return items;
} catch (const Error&) {
  return std::nullopt;
}

/// The files of the crate that rustc is compiling, by Rust's rules for modules.
class CrateFiles {
public:
  CrateFiles() {
    std::string_view previous;
    for (const char* argument : processArguments()) {
      const std::string_view word = argument != nullptr ? argument : "";
      if (previous == "--crate-name" || word.starts_with("--crate-name="))
        crate_ = word.substr(word.find('=') + 1);
      else if (word.ends_with(".rs") && !word.starts_with('-'))
        root_ = word;
      previous = word;
    }
    if (crate_.empty())
      std::ranges::replace_copy(root_.stem().native(), std::back_inserter(crate_), '-', '_');
  }

  /// Empty for a function of another crate, or one that a macro or `#[path]` has put elsewhere.
  std::string fileOf(std::string_view symbol) {
    const std::scoped_lock guard(lock_);
    for (const RustHome& home : homesOf(symbol)) {
      if (home.path.empty() || home.path.front() != crate_)
        continue;
      const std::string file = fileOfModule(std::span(home.path).subspan(1));
      const std::optional<Items>& items = itemsOf(file);
      if (items &&
          std::ranges::any_of(home.items, [&](auto item) { return items->contains(item); }))
        return file;
    }
    return {};
  }

private:
  std::string fileOfModule(std::span<const std::string_view> path) {
    std::string file = root_;
    std::string folder = file.substr(0, file.rfind('/') + 1);
    for (const std::string_view module : path) {
      folder += module;
      for (const char* ending : {".rs", "/mod.rs"})
        if (itemsOf(folder + ending))
          file = folder + ending;
      folder += '/';
    }
    return file;
  }

  const std::optional<Items>& itemsOf(const std::string& file) {
    const auto [entry, isNew] = items_.try_emplace(file);
    if (isNew)
      entry->second = itemsIn(file);
    return entry->second;
  }

  std::string crate_;
  std::filesystem::path root_;
  std::mutex lock_;
  std::map<std::string, std::optional<Items>> items_;
};

std::string fileIn(const RustDebugInfo& debug) {
  static const std::string& here = *[] {
    std::error_code ignored;
    return new std::string(std::filesystem::current_path(ignored));
  }();
  return debug.directory == here ? std::string(debug.file)
                                 : (std::filesystem::path(debug.directory) / debug.file).string();
}

} // namespace

bool isRustc() {
  static const bool is = std::string_view(program_invocation_short_name) == "rustc";
  return is;
}

void describeRustFunction(format::Stream& stream, UnitId function, std::string_view symbol,
                          RustDebugInfo debug) {
  // Never destroyed: rustc's threads may outlive `main`.
  static CrateFiles& crate = *new CrateFiles;
  const auto addPart = [&](std::string_view kind, std::string_view name) {
    stream.defineUnit({.parent = function,
                       .kind = kind,
                       .name = name,
                       .level = Level::Llvm,
                       .flags = format::UnitRecord::Part});
  };
  if (const std::string file = debug.file.empty() ? crate.fileOf(symbol) : fileIn(debug);
      !file.empty())
    addPart(format::unit_kind::source, file);
  if (contains(debug.name, "<"))
    addPart(format::unit_kind::instance, debug.name);
}

} // namespace passtrace::recorder
