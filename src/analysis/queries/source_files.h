#pragma once

// Which file a unit belongs to, and how files are told apart across a build.

#include "model/process.h"

#include <span>
#include <unordered_map>

namespace passtrace {

struct FileName {
  /// As the compiler was given it.
  std::string written;
  /// From the root, where the process's directory is known.
  std::string path;

  /// Whether `text` is a part of the name, or has a slash and is a part of the path.
  bool matches(std::string_view text) const;
};

FileName fileNameIn(const Process& process, std::string_view written);

/// Whether the unit is in a compile that `--file TEXT` chooses.
bool isInFile(const Process& process, UnitId unit, std::string_view text);

/// Each file as it was written, or with as many folders as tell it from others of that name.
std::vector<std::string> distinctNames(std::span<const FileName> files);

/// Without the suffix that ThinLTO gives a local symbol when it exports it.
std::string_view originalSymbol(std::string_view symbol);

/// Where a process's Rust functions are defined. Their modules are named after no file.
class SourceFiles {
public:
  explicit SourceFiles(const Process& process);

  bool empty() const { return definitions_.empty(); }
  /// The file that defines a unit if that is known, or else `Process::fileOf`.
  std::string_view fileOf(UnitId unit) const;
  /// The function's name with its type arguments, from debug info. Empty without that.
  std::string_view instanceOf(UnitId unit) const;

private:
  struct Definition {
    std::string_view file;
    std::string_view instance;
  };
  Definition definitionOf(UnitId unit) const;

  const Process& process_;
  std::unordered_map<std::string_view, Definition> definitions_;
};

} // namespace passtrace
