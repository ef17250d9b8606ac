#pragma once

#include "replay/origins/origin.h"

#include <filesystem>
#include <map>

namespace passtrace {

/// A program or library of the compiler's, and what it says of some addresses in it.
struct CodeFile {
  /// For each address, the functions that were inlined there and then the one that holds it.
  std::map<uint64_t, std::vector<CompilerFrame>> frames;
  /// It names only the functions that it exports.
  bool isStripped = false;
  /// Why its debug information could not be read, or empty.
  std::string problem;
};

/// A name as people who work on the compiler write it, without `llvm::` or `mlir::`.
std::string withoutCommonNamespaces(std::string name);

/// Fills in `code.frames` from the file at `content`, which was loaded as `path`. A function is
/// named only if its symbol's extent holds the address.
void nameAddresses(CodeFile& code, const std::string& path, const std::filesystem::path& content,
                   const std::string& symbolizer);

/// Says where the names of a stripped file's other functions are to be had.
std::string adviseOnSymbols(const std::string& path);

} // namespace passtrace
