// A marker table, and each kind of file that can hold one.

#include "fuzz/harness.h"
#include "gpu/markers/table_file.h"
#include "support/files.h"

namespace passtrace::fuzz {

void runOn(std::string_view input, const std::filesystem::path& folder) {
  const std::string text = gpu::writeTable(gpu::parseTable(input));
  require(gpu::parseTable(text).problems.empty(), "a table that we wrote cannot be read");
  // Bitcode goes to llvm-dis, which is slow to start and is not ours.
  if (input.find("BC\xc0\xde") != std::string_view::npos)
    return;
  writeFile(folder / "input", input);
  gpu::readTables(folder / "input");
}

} // namespace passtrace::fuzz
